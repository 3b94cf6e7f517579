"""App strings: files that give each of a program's texts a key.

A format's module parses its files into the tree of `entries`. All else is shared: `plural_forms` gives the
tree the target's plural categories, `merging` copies missing entries into an existing translation, and
`syntax` makes units of the result. Qt's and Xcode's catalogues are bilingual, and are filled as PO is.
"""
