"""Parallel text on its way to training batches."""
