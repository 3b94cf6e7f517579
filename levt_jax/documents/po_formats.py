"""The format strings of a catalogue, such as `c-format`, as `msgfmt --check` reads them."""

import re
from collections import Counter
from collections.abc import Sequence

from levt_jax.text.icu_java import has_java_choice

# Stricter than protected spans, which must spare prose: under a format flag even `% o` is a directive.
_BRACE_DIRECTIVE = re.compile(r"\{\{|\}\}|\{[^{}]*+\}|[{}]")
_PERCENT_DIRECTIVE = re.compile(
    r"%(?:\([^()]*+\))?[-+ #'\d*$.]*+(?:[hlLqjzt]*[a-zA-Z]|<\w++>|\{\w++\}|%|(?<!\d).)?"
)
_DIRECTIVES = {
    **dict.fromkeys(("python-brace", "perl-brace", "csharp", "java", "rust", "c++"), _BRACE_DIRECTIVE),
    **dict.fromkeys(("lisp", "scheme"), re.compile(r"~[\d,:@]*+.?")),
    **dict.fromkeys(("qt", "qt-plural", "kde"), re.compile(r"%L?(?:\d++|n)")),
    "sh": re.compile(r"\$(?:\w++|\{\w++\})"),
}
_NAMED_DIRECTIVE = re.compile(r"%[({%]|%\d+\$|%L?\d+\Z|\{[^:!}]|[$}]")

# In Java's MessageFormat an apostrophe is written twice, and a single one quotes what follows, braces too.
_JAVA_PART = re.compile(r"(?P<exact>''|'[{}][^']*+'|\{[^{}]*+\})|'")
_JAVA_QUOTED = re.compile(r"(\{[^{}]*+\})|'[^']*+'?")


def as_read(text: str, flags: Sequence[str]) -> str:
    """A source text with Java's doubled apostrophes as a reader sees them, where that can be undone."""
    if has_java_choice(text):  # Its quoting is undone along with its branches.
        return text
    plain = text.replace("''", "'")
    return plain if _is_java(flags) and not re.search("'[{}]", text.replace("''", "")) else text


def as_written(translation: str, source: str, flags: Sequence[str]) -> str:
    """The translation of `as_read(source)`, with each apostrophe that is meant as one doubled for Java."""
    if not _is_java(flags) or has_java_choice(source):
        return translation
    if as_read(source, flags) == source and re.search("'[{}]", source):
        return _JAVA_PART.sub(lambda part: part["exact"] or "''", translation)
    return re.sub(r"(\{[^{}]*+\})|'", lambda part: part[1] or "''", translation)


def _is_java(flags: Sequence[str]) -> bool:
    return "java-format" in flags or "possible-java-format" in flags


def can_stand_for(singular: str, plural: str, flags: Sequence[str], *, is_shared: bool) -> bool:
    """Whether the singular works with the plural's arguments, against which msgfmt checks every form."""
    ordered, named = directives(singular, flags)
    plural_ordered, plural_named = directives(plural, flags)
    if is_shared:
        return ordered == plural_ordered and named.keys() == plural_named.keys()
    if "python-format" not in flags:  # Python's % refuses arguments that are left over.
        plural_ordered = plural_ordered[: len(ordered)]
    return ordered == plural_ordered and named.keys() <= plural_named.keys()


def directives(text: str, flags: Sequence[str]) -> tuple[list[str], Counter[str]]:
    """A format string's directives: those that take arguments in order, and those that name theirs."""
    if has_java_choice(text):  # An argument beside the choice moves into each of its branches.
        return [], Counter(set(re.findall(r"\{\d++", text)))
    found = []
    if _is_java(flags):
        text = _JAVA_QUOTED.sub(r"\1", text)
    for flag in flags:
        if flag.endswith("-format") and not flag.startswith("no-"):
            language = flag.removeprefix("possible-").removesuffix("-format")
            found += _DIRECTIVES.get(language, _PERCENT_DIRECTIVE).findall(text)
    named = Counter(filter(_NAMED_DIRECTIVE.match, found))
    return [directive for directive in found if directive not in named], named
