"""Tags inside a glossary's phrase. The phrase becomes one term, so they move to its edges.

<b>coffee</b> shop   ->   <b>coffee shop</b>
"""

from collections.abc import Sequence

import regex

from levt_jax.text.protected import Protected
from levt_jax.text.spans import Span, between, starting_in
from levt_jax.translation.options import Options

_BLOCK = regex.compile(r"(?i)</?(?:p|div|h[1-6]|[uod]l|li|d[dt]|t[dhr]|table|title|label|button|option)\b")
"""The words on the two sides of such a tag are not one phrase."""


def with_tags_outside_terms(
    line: str, found: Sequence[Protected], options: Options
) -> tuple[str, dict[Span, Span]]:
    """The changed line, which is as long as before, and for each phrase in it the place where it was."""
    tags = {
        one.span: one.kind
        for one in found
        if one.kind in ("open", "close") and not _BLOCK.match(line, one.span[0])
    }
    if options.glossary is None or options.mode == "none" or not tags:
        return line, {}
    untagged, spans, places = list(line), list(tags), {}
    for start, end in spans:
        untagged[start:end] = " " * (end - start)
    others = [one.span for one in found if one.span not in tags]
    for match in options.glossary.find("".join(untagged), skip=others, lemmas=options.inflect is not False):
        inner, (start, end) = spans[starting_in(spans, match.span)], match.span
        words = "".join(line[slice(*gap)] for gap in between(inner, match.span))
        opening, closing = ([span for span in inner if tags[span] == kind] for kind in ("open", "close"))
        stay_apart = words.split() == "".join(untagged[start:end]).split()
        if inner and stay_apart and opening + closing == inner and not match.doubt:
            before, after = ("".join(line[slice(*span)] for span in own) for own in (opening, closing))
            line = line[:start] + before + words + after + line[end:]
            places[start + len(before), end - len(after)] = match.span
    return line, places
