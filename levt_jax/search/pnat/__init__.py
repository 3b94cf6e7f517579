"""The search of a PNAT model: one pass that writes every word, and then the terms over their slots."""
