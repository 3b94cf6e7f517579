"""How much the server takes. Too large a thing is refused with 413, and too many with 429."""

from levt_jax.documents.formats import MAX_DOCUMENT_BYTES

MAX_TEXT_BYTES = 128 << 10
"""The body of a request with texts, as at DeepL."""
MAX_UPLOAD_BYTES = MAX_DOCUMENT_BYTES + MAX_TEXT_BYTES
"""The body of a request with a document or a glossary."""
MAX_TEXTS = 5_000
"""In one request."""
BODY_SECONDS = 120
"""The time that a request's body may take to arrive."""

MAX_REQUESTS = 64
"""Being answered at one time."""
MAX_LARGE_REQUESTS = 8
"""Of those, the ones with more than `LARGE_BYTES`. So they cannot take every place from the small ones."""
LARGE_BYTES = 16 << 10

MAX_GLOSSARIES = 1_000
MAX_TERMS = 200_000
"""Of one glossary, in one pair of languages."""
MAX_NAME_LENGTH = 1_000
MAX_DOCUMENTS = 100
"""Waiting to be translated or downloaded."""
KEPT_SECONDS = 24 * 3600
"""How long a finished document waits to be downloaded."""
MAX_STORED_BYTES = 2 << 30

DRAINING_SECONDS = 60
"""How long the requests in flight may take after SIGTERM."""
