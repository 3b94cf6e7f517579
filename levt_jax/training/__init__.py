"""Imitation of the edit oracle."""
