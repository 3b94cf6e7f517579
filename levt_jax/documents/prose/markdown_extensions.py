"""The syntax that MkDocs, Docusaurus, Jekyll, Hugo, Obsidian and Pandoc add to Markdown, as masks."""

import re
from collections.abc import Iterator

from levt_jax.documents.prose.templates import Mask, MaskedText, template_masks
from levt_jax.documents.prose.tokens import Role
from levt_jax.documents.units import Edit, edited

_MARGIN = r"^[ \t>]*+"
_LINE_END = r"(?=[ \t\r]*+$)"
_ATTRIBUTE_LIST = r"\{(?::|\ ?(?:[\#.][\w-]|[\w-]++=))[^{}\n`]*+\}"

# MDX's JavaScript. A sentence may begin with these words too, so all of the line must be code.
_IMPORT = r"""import\ (?:\w++,\ )?(?:\w++|\*\ as\ \w++|\{[\w\ ,]*+\})\ from\ ["']
    (?:[^\s"']++["'];|(?=[^\s"']*?[./]|[^\sA-Z"']++["'])[^\s"']++["'])(?:\ *+//.*+)?"""
_EXPORT = r"export\ (?:const\ [\w{}:,\ ]++=|(?:default\ )?function\ ?\w*+\ ?\(|default\ (?:[({\[]|\w++;)).*+"

_ADMONITION = re.compile(
    rf"""{_MARGIN} (?P<sign>!!![ ]|\?\?\?[ +]|===[ !+])
    (?P<marker>[\w\ -]*+"(?=.*(?P<end>"){_LINE_END}) | \ ?[\w-]++(?:\ inline(?:\ end)?)?)""",
    re.VERBOSE | re.MULTILINE,
)
_CALLOUT = re.compile(
    rf"""{_MARGIN} (?P<marker> :{{3,}}+[ \t]*+[\w-]++\[(?=.*(?P<end>\])) | :{{3,}}+[ \t]*+[\w-]++(?!\S)
    | \[![\w-]++\](?![(\[])[+-]? )""",
    re.VERBOSE | re.MULTILINE,
)
_WORDLESS_LINES = re.compile(
    rf"""{_MARGIN} (
        (?: \$\$[ \t\r]*+\n(?:(?!\$\$)[^`])*+\$\$
          | :::\ [\w.]++\r?\n[ \t]++(?:options|handler):.*+(?:\n[ \t].*+)*+
          | :{{3,}}+[ \t]*+(?:\{{.*+|[\w.-]*+) | \[\[?_?TOC_?\]?\] | \*\[[^\]\n]++\]:.*+ | --8<--.*+
          | {_ATTRIBUTE_LIST} | \{{\{{[<%](?:(?!\{{\{{|\}}\}})[^`])*+\}}\}}
          | {_IMPORT} | {_EXPORT}
        ) {_LINE_END}
      | :(?=[ \t]) )""",
    re.VERBOSE | re.MULTILINE,
)
"""Formulas, directives, abbreviations, snippets, shortcodes, imports, and the colon of a definition."""

_VALUES = re.compile(
    r"\[\[[^\[\]\n`]++\]\](?![(\[])|\\\((?=[^\n`()]*?(?:[\^_=]|\\\w))(?:(?!\\[()])[^\n`])*+\\\)"
    r"|(?<![\]\\])\[-?@[^\[\]\n`]++\](?![(\[:])|(?<![\w/])@(?:fig|tbl|sec|eq|lst)-[\w-]++|\\@ref\([\w:-]++\)"
)
"""Wiki links, formulas, and the citations and cross-references of Pandoc, Quarto and R Markdown."""

_FOOTNOTE = r"\[\^[^\s\[\]\\`]++\]"
_MARKS = re.compile(rf"(?<!\\)(?:{_ATTRIBUTE_LIST}|{_FOOTNOTE}(?![:(])|(?<=\S){_FOOTNOTE}(?=:))")


class MaskedMarkdown(MaskedText):
    """Markdown in which a CommonMark parser finds the same blocks as the site generator would.

    Attributes:
        markers: Where those masks start after which the rest of the line is a title.
    """

    def __init__(self, text: str) -> None:
        text = re.sub(r"\r(?!\n)", "\n", text)
        admonitions = list(_ADMONITION.finditer(text))
        titled = [*admonitions, *_CALLOUT.finditer(text)]
        self.markers = {found.start("marker") for found in titled}
        # An admonition's content is indented by four, which makes it code unless it lies in a list's item.
        items = [Edit(found.span("sign"), "-   ") for found in admonitions]
        super().__init__(edited(text, items), _masks(text, titled))


def _masks(text: str, titled: list[re.Match[str]]) -> Iterator[Mask]:
    yield from ((found.span(1), Role.BREAK) for found in _WORDLESS_LINES.finditer(text))
    yield from (
        (found.span(part), Role.BREAK) for found in titled for part in ("marker", "end") if found[part]
    )
    yield from template_masks(text)
    yield from ((found.span(), Role.VALUE) for found in _VALUES.finditer(text))
    yield from ((found.span(), Role.MARK) for found in _MARKS.finditer(text))
