"""Auditing the existing translations of whole files, and mending their terms. Nothing here imports JAX."""
