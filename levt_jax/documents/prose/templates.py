"""What site generators read in a page before any parser of HTML or Markdown does.

It is masked with as many harmless characters, so the parser's offsets hold for the file itself:

    [Home]({{ "/" | url }})        [Home]({xxxxxxxxxxxxx})
"""

import re
from collections.abc import Iterable, Iterator

from levt_jax.documents.prose.tokens import Role
from levt_jax.documents.units import Edit, edited
from levt_jax.text.spans import Span, between, starting_in

Mask = tuple[Span, Role]

_FRONT_MATTER = re.compile(
    r"\s*+(---|\+\+\+)[ \t]*+(?=[\r\n])(?P<content>.*?[\r\n])(?:\1|\.\.\.)[ \t]*+(?![^\r\n])", re.DOTALL
)
# Slides begin with `---` too. After a blank line `# Title` is a heading, and `Note: ...` a sentence.
_YAML_START = re.compile(
    r"""\s*+\Z
    | (?:\r\n?|\n)(?![ \t]*+[\r\n]) (?:\s*+\#[^\r\n]*+)*+ \s*+ (?:\Z|\{|[^\s:]++(?:\ [^\s:]++){0,2}\ *+:\s)
    | (?:\s*+\#[^\r\n]*+)*+ \s*+ (?:[a-z_][\w.-]*+\ *+:\s|(?:[\w-]++:[^\r\n]*+(?:\r\n?|\n)){2})
    """,
    re.VERBOSE,
)

# No template crosses the end of code, which may hold half of one. None crosses its own opening either,
# which keeps the time linear.
_CODE_END = "</(?:code|pre|script|style|tt)>"
_CONTENT = rf"(?:(?!\{{[{{%]|\n[ \t\r]*+\n|{_CODE_END})[^`]){{0,10000}}?"
_CODE_BLOCKS = "highlight|comment|schema|javascript|stylesheet"
_TEMPLATE = re.compile(
    rf"""
    (?P<statement>
        \{{%-?\ *+(?P<block>{_CODE_BLOCKS})\b (?:(?!\{{%-?\ *+(?:{_CODE_BLOCKS})\b)[^`]){{0,100000}}?
        \{{%-?\ *+end(?P=block)\ *+-?%\}}
      | \{{\{{<\ *+highlight\b (?:(?!\{{\{{<)[^`])*+ \{{\{{<\ *+/highlight\ *+>\}}\}}
      | \{{%{_CONTENT}%\}} | \{{\#\ (?:(?!\{{\#|\#\}})[^`\n])*+\#\}}
      | \{{\{{[-~]?\ *+(?:[\#/^!]|(?:if|else|end|range|with|define|block)\b){_CONTENT}\}}\}}
      | <%(?![=-])(?:(?!<%|%>|{_CODE_END})[^`])*+%> | <\?php\b(?!\ ++echo\b)(?:(?!<\?|\?>)[^`])*+\?> )
    | \{{\{{\{{?{_CONTENT}\}}\}}\}}? | <%(?:(?!<%|%>|{_CODE_END})[^`])*+%>
    | <\?(?:=|php\b)(?:(?!<\?|\?>)[^`])*+\?>
    """,
    re.VERBOSE,
)


class MaskedText:
    """A text with its templates masked.

    Attributes:
        view: What a parser is to read. It is as long as the text.
    """

    def __init__(self, text: str, masks: Iterable[Mask]) -> None:
        """Of masks that overlap, the one that starts first counts, and else the one that is given first."""
        self._spans: list[Span] = []
        self._roles: list[Role] = []
        for span, role in sorted(masks, key=lambda mask: mask[0][0]):
            if not self._spans or span[0] >= self._spans[-1][1]:
                self._spans.append(span)
                self._roles.append(role)
        self.view = edited(text, [Edit(span, _filler(span[1] - span[0])) for span in self._spans])

    def holds_template(self, span: Span) -> bool:
        return bool(self._spans[starting_in(self._spans, span)])

    def divided(self, span: Span) -> Iterator[Mask]:
        """A span that the parser took for text, as the text and the templates in it."""
        inside = starting_in(self._spans, span)
        templates = zip(self._spans[inside], self._roles[inside], strict=True)
        for start, end in between(self._spans[inside], span):
            if start < end:
                yield (start, end), Role.TEXT
            if template := next(templates, None):
                yield template


def template_masks(text: str) -> Iterator[Mask]:
    """Liquid, Jinja, Handlebars, Go, ERB and PHP. An expression is a word, and a statement a break."""
    for found in _TEMPLATE.finditer(text):
        yield found.span(), Role.BREAK if found["statement"] else Role.VALUE


def without_front_matter(text: str) -> str:
    """The text with blank lines in place of the YAML or TOML at its start."""
    found = _FRONT_MATTER.match(text)
    if not found or (found[1] == "---" and not _YAML_START.match(found["content"])):
        return text
    return "\n" * found.end() + text[found.end() :]


def _filler(length: int) -> str:
    return "{" + "x" * (length - 2) + "}" if length > 1 else "}"
