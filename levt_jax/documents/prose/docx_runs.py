"""The paragraphs of one WordprocessingML part as tokens, and tokens as runs again.

Word cuts text into runs wherever it was edited or spell-checked. Only a change of formatting that readers can
see makes a pair of tokens, and the formatting that most of a paragraph has makes none.
"""

import collections
import dataclasses
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from xml.etree.ElementTree import Element

from levt_jax.documents.prose.figures import PageOutline
from levt_jax.documents.prose.rewrites import Copier, span_of
from levt_jax.documents.prose.tokens import ORDINAL_SUFFIX, Role, Token
from levt_jax.documents.xml_source import XmlSource, escape, tag_name, with_attributes
from levt_jax.errors import LevtError
from levt_jax.text.safe_xml import MAX_DEPTH, local_name
from levt_jax.text.spans import Span

MAX_GROWTH = 50

Look = frozenset[tuple]
"""The properties of a run that readers can see."""

_CONTAINERS = re.compile("hyperlink|ins|moveTo|smartTag|customXml|sdt|sdtContent|fldSimple|dir|bdo")
_DELETIONS = {"del", "moveFrom"}
_RANGE_EDGE = re.compile(r"(\w+)(Start|End)")
_DROPPED = {"proofErr", "lastRenderedPageBreak", "softHyphen"}
"""Word works the first two out anew, and the last is of no use in other words."""

_ROLES = {
    **dict.fromkeys(("tab", "ptab", "oMathPara"), Role.BREAK),
    **dict.fromkeys(("br", "cr"), Role.NEWLINE),
    **dict.fromkeys(("sym", "oMath", "object", "ruby", "pgNum"), Role.VALUE),
}
_UNSEEN_PROPERTIES = {"lang", "noProof", "webHidden", "kern", "spacing", "bCs", "iCs", "szCs", "rPrChange"}
_AFTER_LANGUAGE = {"eastAsianLayout", "specVanish", "oMath", "rPrChange"}
_CODE_STYLE = re.compile(r"Code|^code|Verbatim|Preformatted|SourceText")
_HEADING_STYLE = re.compile(r"(?i)heading|title|berschrift|titre|^toc")
_SYMBOL_FONT = re.compile(r"Symbol|W(?:ing|eb)dings.*")
_TEXT_FIELDS = re.compile(r"\s*(?:HYPERLINK|REF|TOC)\b", re.IGNORECASE)
"""Fields whose result is text. Word computes that of the others, such as a page number or a citation."""
_COMPUTED_CONTROLS = {"date", "dropDownList", "comboBox", "citation", "checkbox"}


@dataclasses.dataclass
class _OpenField:
    """A field that has begun. Only the start of its instruction is kept, which says what kind it is."""

    instruction: str = ""
    has_result: bool = False


class WordPart:
    """Reads paragraphs in the file's order, since a field may span several. Spans count from `offset`."""

    def __init__(self, xml: XmlSource, name: str, offset: int, language: str) -> None:
        self._name = name
        self._xml = xml
        self._offset = offset
        self._language = language
        self._namespace = xml.root.tag.removesuffix(local_name(xml.root.tag))
        self._fields: list[_OpenField] = []
        self._runs: dict[Token, Element] = {}

    def paragraphs(self) -> Iterator[Element]:
        return self._xml.root.iter(f"{self._namespace}p")

    def outline(self) -> PageOutline:
        headings = (one for one in self.paragraphs() if _HEADING_STYLE.search(self._value(one, "pStyle")))
        row, cell = f"{self._namespace}tr", f"{self._namespace}tc"
        tables = [
            [list(map(self.span, cells.iterfind(cell))) for cells in table.iterfind(row)]
            for table in self._xml.root.iter(f"{self._namespace}tbl")
        ]
        return PageOutline(list(map(self.span, headings)), tables)

    def span(self, element: Element) -> Span:
        start, end = self._xml.places[element].span
        return start + self._offset, end + self._offset

    def tokens(self, paragraph: Element) -> list[Token]:
        """Its content, within a pair for its main formatting."""
        is_code = _CODE_STYLE.search(self._value(paragraph, "pStyle"))
        tokens = list(self._content(paragraph, keeps_text=bool(is_code)))
        self._check_growth(paragraph, tokens)
        return self._with_formatting(_without_empty_bookmarks(tokens))

    def written(self, tokens: Sequence[Token], copy: Copier) -> str:
        """New text gets the formatting of the pair around it, and the target language."""
        pieces, models = [], []
        for token in tokens:
            run = self._runs.get(token)
            if token.name == "formatting" and run is not None:
                models.append(run)
            elif token.name == "formatting":
                models.pop()
            elif not token.span:
                pieces.append(self._new_run(models[-1], token.text))
            elif run is not None:
                pieces += [self._run_start(run), copy(token.span), self._xml.end_tag(run)]
            else:
                pieces.append(copy(token.span))
        return "".join(pieces)

    def _check_growth(self, paragraph: Element, tokens: Sequence[Token]) -> None:
        """Each token may be written as a run of its own, with a copy of another's formatting."""
        runs = {self._runs[token] for token in tokens if token in self._runs}
        longest = max(map(len, map(self._run_start, runs)), default=0)
        start, end = self.span(paragraph)
        if longest * len(tokens) > MAX_GROWTH * (end - start):
            raise LevtError(
                f"{self._name}: a paragraph's formatting would grow over {MAX_GROWTH}-fold. Clear it."
            )

    def _run_start(self, run: Element) -> str:
        """Its start tag and its properties."""
        return self._xml.start_tag(run) + (self._xml.markup(run[0]) if _properties(run) else "")

    def _content(self, parent: Element, *, keeps_text: bool) -> Iterator[Token]:
        for child in parent:
            name, span = local_name(child.tag), self.span(child)
            if name in _DROPPED or name == "pPr":
                continue
            if child.tag == f"{self._namespace}r":
                yield from self._run(child, keeps_text=keeps_text)
            elif _CONTAINERS.fullmatch(name) and len(child):
                start, end = (edge + self._offset for edge in self._xml.content_span(child))
                yield Token(Role.OPEN, (span[0], start), name=name)
                yield from self._content(child, keeps_text=keeps_text or self._is_computed(child))
                yield Token(Role.CLOSE, (end, span[1]), name=name)
            elif edge := _RANGE_EDGE.fullmatch(name):
                role = Role.OPEN if edge[2] == "Start" else Role.CLOSE
                yield Token(role, span, name=f"{edge[1]} {self._attribute(child, 'id')}")
            elif name in _DELETIONS and child.find(f".//{self._namespace}fldChar") is None:
                yield Token(Role.LOOSE, span)
            else:
                yield Token(_ROLES.get(name, Role.MARK), span)

    def _run(self, run: Element, *, keeps_text: bool) -> Iterator[Token]:
        is_code = _CODE_STYLE.search(self._value(run, "rStyle"))
        is_symbol = _SYMBOL_FONT.fullmatch(self._value(run, "rFonts", "ascii"))
        for child in run:
            name = local_name(child.tag)
            text = (child.text or "") if name == "t" else "-" if name == "noBreakHyphen" else ""
            if name in _DROPPED or name == "rPr" or (name == "t" and not text):
                continue
            role = self._role(child, is_text=bool(text), keeps_text=keeps_text or bool(is_code or is_symbol))
            token = Token(role, self.span(child), text, name)
            self._runs[token] = run
            yield token

    def _role(self, element: Element, *, is_text: bool, keeps_text: bool) -> Role:
        """That of something in a run. A field is a pair, whose instruction clings to its start."""
        name, fields = local_name(element.tag), self._fields
        if name == "fldChar":
            return self._field_edge(self._attribute(element, "fldCharType"))
        if fields and not fields[-1].has_result:
            instruction = fields[-1].instruction + (element.text or "")
            fields[-1].instruction = instruction.lstrip()[:20]
        if not all(field.has_result for field in fields):
            return Role.MARK
        if is_text:
            is_computed = not all(_TEXT_FIELDS.match(field.instruction) for field in fields)
            return Role.VALUE if keeps_text or is_computed else Role.TEXT
        if name == "br" and self._attribute(element, "type") in ("page", "column"):
            return Role.BREAK
        if any(local_name(inner.tag) == "anchor" for inner in element.iter()):
            return Role.LOOSE  # A floating picture or text box.
        return _ROLES.get(name, Role.MARK)

    def _field_edge(self, kind: str) -> Role:
        if kind == "begin":
            self._fields.append(_OpenField())
            if len(self._fields) > MAX_DEPTH:
                raise LevtError(f"{self._name}: fields are nested more than {MAX_DEPTH} deep.")
            return Role.OPEN
        if kind == "separate" and self._fields:
            self._fields[-1].has_result = True
            return Role.MARK
        del self._fields[-1:]
        return Role.CLOSE

    def _is_computed(self, container: Element) -> bool:
        if local_name(container.tag) == "fldSimple":
            return not _TEXT_FIELDS.match(self._attribute(container, "instr"))
        settings = container.iterfind(f"{self._namespace}sdtPr/*")
        return any(local_name(setting.tag) in _COMPUTED_CONTROLS for setting in settings)

    def _with_formatting(self, tokens: list[Token]) -> list[Token]:
        """With a pair around all, and one around each row of words that look different from most."""
        looks = {
            token: self._look(self._runs[token])
            for token in tokens
            if token.role is Role.TEXT and token.text.strip()
        }
        if not looks:
            return []
        for number, suffix in itertools.pairwise(list(looks)):
            is_raised = self._value(self._runs[suffix], "vertAlign") == "superscript"
            if is_raised and number.text[-1].isdigit() and ORDINAL_SUFFIX.fullmatch(suffix.text.rstrip()):
                looks[suffix] = looks[number]
        main = current = _main_look(tokens, looks)
        result = [self._formatting(next(token for token, look in looks.items() if look == main))]
        for token in tokens:
            stays = token.role in (Role.TEXT, Role.LOOSE)
            look = looks.get(token, current if stays else main)
            if look != current and current != main:
                result.append(self._formatting(None))
            if look != current and look != main:
                result.append(self._formatting(token))
            current = look
            result.append(token)
        return result + [self._formatting(None) for _ in range(1 + (current != main))]

    def _formatting(self, model: Token | None) -> Token:
        """The start of text that looks like `model`, or else the end of such text."""
        token = Token(Role.OPEN if model else Role.CLOSE, None, name="formatting")
        if model:
            self._runs[token] = self._runs[model]
        return token

    def _look(self, run: Element) -> Look:
        """The run's properties, as far as they show in Latin text."""
        look = set()
        for setting in _properties(run):
            name, values = local_name(setting.tag), sorted(setting.items())
            if name == "rFonts":
                values = [item for item in values if local_name(item[0]).startswith("ascii")]
            if name not in _UNSEEN_PROPERTIES and (values or name != "rFonts"):
                look.add((name, *values))
        return frozenset(look)

    def _new_run(self, model: Element, text: str) -> str:
        xml = self._xml
        prefix = tag_name(xml.start_tag(model)).removesuffix("r")
        before, language, after = [], f"<{prefix}lang/>", []
        for setting in _properties(model):
            name = setting.tag.removeprefix(self._namespace)
            if name == "lang":
                language = xml.markup(setting)
            elif name in _AFTER_LANGUAGE or name == setting.tag:
                after.append(xml.markup(setting))
            else:
                before.append(xml.markup(setting))
        language = with_attributes(language, {f"{prefix}val": self._language})
        properties = f"<{prefix}rPr>{''.join([*before, language, *after])}</{prefix}rPr>"
        content = f'<{prefix}t xml:space="preserve">{escape(text, " ")}</{prefix}t>'
        return xml.start_tag(model) + properties + content + xml.end_tag(model)

    def _attribute(self, element: Element, name: str) -> str:
        return element.get(self._namespace + name, "")

    def _value(self, element: Element, setting: str, attribute: str = "val") -> str:
        """An attribute of one of the element's properties, or nothing."""
        properties = element.find(f"{self._namespace}{local_name(element.tag)}Pr")
        found = None if properties is None else properties.find(self._namespace + setting)
        return "" if found is None else self._attribute(found, attribute)


def _properties(run: Element) -> list[Element]:
    return list(run[0]) if local_name(run[0].tag) == "rPr" else []


def _main_look(tokens: Sequence[Token], looks: Mapping[Token, Look]) -> Look:
    """That of most characters."""
    lengths: collections.Counter[Look] = collections.Counter()
    open_links = 0  # A link has a pair anyway, so its look costs no tag.
    for token in tokens:
        if token.name in ("hyperlink", "fldChar"):
            open_links += (token.role is Role.OPEN) - (token.role is Role.CLOSE)
        if token in looks:
            lengths[looks[token]] += 0 if open_links > 0 else len(token.text)
    return max(lengths, key=lambda look: (lengths[look], -len(look)))


def _without_empty_bookmarks(tokens: list[Token]) -> list[Token]:
    """Word leaves one wherever the last edit was made, even inside a word. It becomes one loose token."""
    result: list[Token] = []
    for token in tokens:
        last = result[-1] if result else token
        if token.name.startswith("bookmark") and last is not token and last.name == token.name:
            result[-1] = Token(Role.LOOSE, span_of([last, token]))
        else:
            result.append(token)
    return result
