"""The search of a Levenshtein model: a first canvas, then rounds of deleting, inserting and filling."""
