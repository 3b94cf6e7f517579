"""Searching a model for lines that keep the key words and meet the form."""
