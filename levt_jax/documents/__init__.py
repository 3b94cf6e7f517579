"""Files of text to translate: streams of lines, PO and XLIFF documents, and the review page."""

from levt_jax.documents.filling import FilledDocument, declared_target, translate_document
from levt_jax.documents.formats import is_document

__all__ = ["FilledDocument", "declared_target", "is_document", "translate_document"]
