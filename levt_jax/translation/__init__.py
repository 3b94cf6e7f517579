"""From lines and terms to arrays, and from canvases back to text."""
