"""Translations that files already hold: reading them from any format, and rewriting single ones."""
