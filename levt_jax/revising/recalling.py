"""Starting a line from its match in a translation memory."""

import dataclasses

from levt_jax.requests import Request
from levt_jax.revising.auditor import ABOUT_TERMS, Auditor
from levt_jax.translation.options import Options
from levt_jax.translation.surface import in_local_spelling


def with_match(request: Request, options: Options, source: str, target: str) -> Request:
    """The request with its match, if it has one and no draft of its own.

    An exact match that passes the checks is kept as it is, and one with only wrong terms is revised.
    Any other is just what the model starts from.
    """
    if options.memory is None or request.error or request.draft is not None:
        return request
    text = request.text.strip()
    if not (match := options.memory.lookup(text, request.context)):
        return request
    auditor = Auditor(source, target, options, request.forbid)
    stands = match.is_exact and all(
        one.kind in ABOUT_TERMS for one in auditor.findings(text, match.translation)
    )
    indent = request.text[: request.text.index(text)]
    draft = indent + in_local_spelling(text, target, match.translation)
    return dataclasses.replace(request, draft=draft, revise=stands, match=match)
