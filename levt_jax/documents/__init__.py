"""Files of text to translate: streams of lines, documents of every format, folders, and the review page."""

from levt_jax.documents.filling import FilledDocument
from levt_jax.documents.formats import is_document
from levt_jax.documents.preparing import declared_target, translate_document

__all__ = ["FilledDocument", "declared_target", "is_document", "translate_document"]
