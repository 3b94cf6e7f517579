"""Decoding. It takes a policy, never a particular model."""
