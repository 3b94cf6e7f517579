"""Files of text to translate: streams of lines, PO and XLIFF documents, and the review page."""
