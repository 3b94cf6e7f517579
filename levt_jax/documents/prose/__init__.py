"""Markdown, HTML and DOCX: running text with markup inside its sentences.

A reader turns each block of its file into `tokens`. `stretches` finds what the model is to read in them, and
puts the tokens in the translation's order. `rewrites` makes a document's units of that.
"""
