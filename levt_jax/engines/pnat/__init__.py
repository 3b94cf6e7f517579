"""Translating with a PNAT model, which writes every word at once."""
