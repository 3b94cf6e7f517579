"""Files of text to translate: streams of lines, PO and XLIFF documents, and the review page."""

from levt_jax.documents.filling import FilledDocument, is_document, translate_document

__all__ = ["FilledDocument", "is_document", "translate_document"]
