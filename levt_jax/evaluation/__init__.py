"""Comparing translation systems on a test set: quality, terms and speed."""
