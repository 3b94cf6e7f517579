"""Whether a translation has its source's placeholders and tags.

Translators rightly change some of what the model copies: an address, a path, a date's format, the word in
`<file>`. So only what a program would fill in or parse is compared.
"""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from levt_jax.checks.audit import Finding
from levt_jax.checks.prose import protected_in
from levt_jax.text.protected import Protected

_PLACEHOLDER = re.compile(
    r"""%% | %[<>](?!\w+>)
      | (?P<named>%[{<]\w+[}>] | %[A-Za-z_][\w.]++%(?![\w(]) | %[A-Z][A-Z\d_]{2,}+)
      | %(?:(?P<position>\d{1,4})\$|(?P<key>\([^()%]*+\)))?[-+\#0'_^]*+(?:\d++|\*)?(?:\.(?:\d++|\*))?
        (?P<conversion>(?:hh|ll|[hlLjztq])?[A-Za-z@](?<!L))
      | (?P<other>
            %L?\d++ | ~[as]\b | \$t?\([^()]++\) | \[\[[^\[\]]++\]\] | \$[A-Za-z_]\w*+
          | [$\#]?\{\{*+\ ?[-$]?[\w.\[\]-]*+(?=\ ?[}:,!|])(?:[^{}]*+\}++)? | ^(?::[a-z_]|@\w)\w++@?$ )""",
    re.VERBOSE,
)
_DATE_FIELD = re.compile(r"%[-_0]?[YyBbHIMTAZ](?![A-Za-z\d_])|%m[-/.]%|%[de][-/.]%m")
_TAG = re.compile(r"(?:<(/?)([\w:.-]+)|\[(/?)([a-z]+)(?==|\]\Z))")
_URL_ESCAPE = re.compile(r"%[\dA-F]{2}")
_LINE_BREAK_TAGS = ("<br>", "<nl>")


class _Placeholder(NamedTuple):
    """A place for a value.

    Attributes:
        identity: Equal for two that take the same argument in the same way, as `%s` and `%1$s` may.
    """

    text: str
    identity: str


def markup_findings(
    source: str, translation: str, other_forms: Sequence[str] = (), *, may_omit_count: bool = False
) -> list[Finding]:
    """At most one finding about placeholders, and one about tags.

    Args:
        other_forms: The sources of the message's other plural forms, whose placeholders it may use too.
        may_omit_count: It is a plural form that may say `one file` for `%d file`.
    """
    ours, theirs = protected_in(source), protected_in(translation)
    if [source[slice(*one.span)] for one in ours] == [translation[slice(*one.span)] for one in theirs]:
        return []
    found = []
    if fault := _placeholder_fault(source, translation, other_forms, may_omit_count):
        found.append(Finding("placeholder", fault))
    if fault := _tag_fault(source, translation):
        found.append(Finding("tag", fault))
    return found


def with_count_as_one(source: str, translation: str) -> str:
    """A plural form's source as its translation reads it: `1 file` for `%d file`, given `Eine Datei`."""
    kept = {one.identity for one in _placeholders(translation)}
    omitted = {one.text for one in _placeholders(source) if one.identity not in kept}
    omitted = {text for text in omitted if text not in translation}
    return source.replace(omitted.pop(), "1") if len(omitted) == 1 else source


def _placeholder_fault(
    source: str, translation: str, other_forms: Sequence[str], may_omit: bool
) -> str | None:
    if _DATE_FIELD.search(source) and _DATE_FIELD.search(translation):
        source, translation = source.replace("%", ""), translation.replace("%", "")
    ours, theirs = list(_placeholders(source)), list(_placeholders(translation))
    allowed = {one.identity for form in (source, *other_forms) for one in _placeholders(form)}
    kept = {one.identity for one in theirs}
    lost = [one.text for one in ours if one.identity not in kept]
    added = [one.text for one in theirs if one.identity not in allowed]
    # What one side protects, the other may hold in a way that looks like prose, as in `%s%ig`.
    gains = {text: translation.count(text) - source.count(text) for text in {*lost, *added}}
    misplaced = set(lost) & set(added)
    lost = [text for text in lost if text in misplaced or gains[text] < 0]
    added = [text for text in added if text in misplaced or gains[text] > 0]
    if lost and Counter(lost) == Counter(added):
        return f"the placeholders {', '.join(lost)} are filled in turn, but stand in another order"
    if lost and added:
        return f"the placeholder {lost[0]} became {added[0]}"
    if added:
        return f"the placeholder {added[0]} is not in the source"
    if len(set(lost)) > may_omit:
        return f"the placeholder {lost[0]} is missing"
    return None


def _placeholders(text: str) -> Iterator[_Placeholder]:
    """Those inside the protected spans, which may be longer: `/home/%s/notes`, `<a href="{url}">`."""
    turns = itertools.count(1)
    for protected in protected_in(text):
        span = text[slice(*protected.span)]
        for found in _PLACEHOLDER.finditer(_URL_ESCAPE.sub("", span) if "://" in span else span):
            if found.lastgroup:
                yield _Placeholder(found[0], _identity(found, turns))


def _identity(found: re.Match[str], turns: Iterator[int]) -> str:
    """One that names no argument takes the next of `turns`. How a value is laid out does not count."""
    text = found[0]
    if found["conversion"]:
        return f"%{found['position'] or found['key'] or next(turns)}${found['conversion']}"
    if text.startswith("~"):
        return f"{text}{next(turns)}"
    if text.startswith(("{}", "{:")):
        return f"{{{next(turns) - 1}"
    name = re.split(r"(?<=.)[}:,!|]", text)[0]
    # Templates and Fluent allow spaces, but to Python and .NET `{ name}` is not `{name}`.
    return name if re.match(r"\{ ?\w", name) else name.replace(" ", "")


def _tag_fault(source: str, translation: str) -> str | None:
    ours, theirs = (Counter(_tags(text, protected_in(text))) for text in (source, translation))
    lost = list(ours - theirs)
    added = [tag for tag in theirs - ours if tag not in _LINE_BREAK_TAGS]  # Longer words need more lines.
    if lost and added:
        return f"the tag {lost[0]} became {added[0]}"
    if lost:
        return f"the tag {lost[0]} is missing"
    if added:
        return f"the tag {added[0]} is not in the source"
    if _pair_count(translation) < _pair_count(source):
        return "its tags cross, or close before they open"
    return None


def _tags(text: str, protected: Sequence[Protected]) -> Iterator[str]:
    """Without their attributes. A word in angle brackets that nothing closes is no tag: `<name>`."""
    for one in protected:
        span = text[slice(*one.span)]
        tag = _TAG.match(span)
        if tag and (one.kind != "value" or span.endswith("/>") or "</" in span):
            yield f"<{tag[1]}{tag[2].lower()}>" if tag[2] else f"[{tag[3]}{tag[4]}]"


def _pair_count(text: str) -> int:
    return sum(one.kind == "open" and text[one.span[0]] == "<" for one in protected_in(text))
