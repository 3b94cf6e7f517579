"""The canvas, the edits that change it, and the oracle that knows the right ones."""
