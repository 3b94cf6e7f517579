"""Searches for a model that writes from left to right: greedy, and beam search with locks."""
