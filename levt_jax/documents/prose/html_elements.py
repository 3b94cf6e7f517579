"""What HTML's elements mean for a translation, and which of them are open at a place."""

# ruff: noqa: SIM905

import collections
import functools
import html
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from babel import Locale, UnknownLocaleError

from levt_jax.documents.prose.tokens import Role
from levt_jax.text import languages

MAX_OPEN_ELEMENTS = 1000

RAW_TEXT = tuple("iframe noembed noframes script style textarea title xmp".split())
"""Their content holds no tags."""

_VERBATIM = {*RAW_TEXT, *"code kbd listing math pre samp svg tt var".split()} - {"title"}
_VOID = set("area base br col embed frame hr img input link meta param source track wbr".split())
_ENDING_A_PARAGRAPH = set(
    """address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure
    footer form h1 h2 h3 h4 h5 h6 header hgroup hr li listing main menu nav ol p pre search section summary
    table ul xmp""".split()
)
_BLOCKS = _ENDING_A_PARAGRAPH | set(
    """area audio base body canvas caption col colgroup datalist frame frameset head html iframe legend link
    meta noframes noscript object optgroup option rp rt script select style tbody td template textarea tfoot
    th thead title tr video""".split()
)
_ROLES = {"br": Role.NEWLINE, "wbr": Role.LOOSE} | dict.fromkeys(_BLOCKS, Role.BREAK)

_IMPLIED_ENDS = {
    starting: (ended.split(), barriers.split())
    for names, ended, barriers in (
        ("li", "li", "ul ol menu table"),
        ("dd dt", "dd dt", "dl table"),
        ("td th", "td th caption", "table"),
        ("tr", "tr caption", "table"),
        ("tbody tfoot thead", "tbody tfoot thead tr caption", "table"),
        ("option", "option", "select"),
        ("optgroup", "optgroup option", "select"),
        ("rp rt", "rp rt", "ruby"),
        ("a", "a", "table"),
        ("body", "head", ""),
    )
    for starting in names.split()
}
"""For a start tag, the open elements that it ends unless one of the barriers was opened after them."""

_TEXT_ATTRIBUTES = {"alt", "title", "placeholder", "aria-label", "aria-description", "aria-placeholder"}
_TEXT_METADATA = set(
    """description keywords og:title og:description og:image:alt twitter:title twitter:description
    twitter:image:alt""".split()
)

# These fonts draw the word `login` as a picture.
_ICON_ELEMENTS = {"mat-icon", "md-icon", "v-icon"}
_ICON_CLASS = re.compile(r"(?<![\w-])(?:material-(?:icons|symbols)|google-(?:symbols|material-icons))(?!\w)")
_LONGEST_LANGUAGE_NAME = 60


class ElementState(NamedTuple):
    """What an element passes on to its content.

    Attributes:
        translates: False under `translate="no"`, `class="notranslate"` or another language.
        verbatim: It is code or the like. Unlike its content, its attributes are still for people.
        is_icon: Its text names a picture.
        offers: The language that a link or an option leads to. It is empty if that names none, and None
            outside such elements.
    """

    name: str
    translates: bool
    verbatim: bool
    is_icon: bool = False
    offers: str | None = None


class OpenElements:
    """The elements around a place, as far as a browser's rules for missing end tags decide them."""

    def __init__(self, source: str) -> None:
        self._languages = {"", languages.primary(source)}
        self._stack = [ElementState("", translates=True, verbatim=False)]
        self._depths: dict[str, list[int]] = collections.defaultdict(list)

    def __len__(self) -> int:
        return len(self._stack) - 1

    @property
    def keep_text(self) -> bool:
        """Whether text at this place stays as it is."""
        return self._stack[-1].verbatim or not self._stack[-1].translates

    def role_of_text(self, text: str) -> Role:
        """`TEXT` if this text is to be translated at this place."""
        element = self._stack[-1]
        if element.is_icon:
            return Role.MARK
        is_offered = element.offers is not None and _is_own_name(text, element.offers)
        # An option may send its text to a program.
        is_figures = element.name in ("option", "time") and text.strip() and not any(map(str.isalpha, text))
        return Role.VALUE if self.keep_text or is_offered or is_figures else Role.TEXT

    def start(self, name: str, attributes: Mapping[str, str], *, is_empty: bool) -> ElementState:
        if name in _ENDING_A_PARAGRAPH:
            self._end_any(["p"], ["button", "object", "table", "template"])
        if name in _IMPLIED_ENDS:
            self._end_any(*_IMPLIED_ENDS[name])
        language = languages.primary(attributes["lang"]) if attributes.get("lang") else ""
        if name in ("html", "body"):  # Editors and themes write a language here whatever the page is in.
            self._languages.add(language)
        parent, choice = self._stack[-1], attributes.get("translate", "inherit").lower()
        is_excluded = (
            choice == "no"
            or "notranslate" in attributes.get("class", "").split()
            or language not in self._languages
        )
        translates = choice in ("yes", "") or (parent.translates and not is_excluded)
        is_icon = name in _ICON_ELEMENTS or bool(_ICON_CLASS.search(attributes.get("class", "")))
        offers = parent.offers
        if name in ("a", "option"):
            # Any other value may be a word, as in `<option value="no">No</option>`.
            english = "en" if re.match(r"en(?![a-z])", attributes.get("value", "")) else ""
            offers = attributes.get("hreflang") or attributes.get("lang") or english
        verbatim = parent.verbatim or name in _VERBATIM
        state = ElementState(name, translates, verbatim, parent.is_icon or is_icon, offers)
        if not is_empty and name not in _VOID:
            self._depths[name].append(len(self._stack))
            self._stack.append(state)
        return state

    def end(self, name: str) -> None:
        self._end_any([name], ["table"])

    def keep_open(self, count: int) -> None:
        """Ends all but the outermost `count` elements."""
        while len(self) > count:
            self._depths[self._stack.pop().name].pop()

    def _end_any(self, names: Iterable[str], barriers: Iterable[str]) -> None:
        barrier = max(self._innermost(barriers), default=0)
        outermost = min(
            (depth for depth in self._innermost(names) if depth >= barrier), default=len(self._stack)
        )
        self.keep_open(outermost - 1)

    def _innermost(self, names: Iterable[str]) -> list[int]:
        """The depth of the innermost open element of each name."""
        return [self._depths[name][-1] for name in names if self._depths.get(name)]


def _is_own_name(text: str, offered: str) -> bool:
    """Whether it is what a language calls itself, as a menu of languages shows it: `Français (Canada)`.

    `English` and a code such as `FR` count only where they lead to that language.
    """
    if len(text := text.strip()) > _LONGEST_LANGUAGE_NAME:
        return False
    name = re.sub(r"\A\W+|\W*[(（].*|\W+\Z", "", html.unescape(text)).casefold()
    if offered and (language := languages.identify(offered)):
        codes = language, languages.primary(language)
        return name in codes or name in _own_names(codes[1])
    language = languages.identify(name)
    return bool(language) and language != "en" and name in _own_names(languages.primary(name))


@functools.cache
def _own_names(language: str) -> set[str]:
    try:
        names = Locale.parse(language).languages
    except (UnknownLocaleError, ValueError):
        return set()
    return {name.casefold() for code, name in names.items() if code.partition("_")[0] == language}


def role_of(name: str, half: Role) -> Role:
    """The role of an element's tag. `half` is its role if the element lies within a line."""
    return _ROLES.get(name, Role.MARK if name in _VOID else half)


def is_text_attribute(attribute: str, element: str, attributes: Mapping[str, str]) -> bool:
    """Whether people read its value."""
    if attribute == "value":
        return element == "input" and attributes.get("type", "").lower() in ("button", "reset", "submit")
    if attribute == "content":
        name = attributes.get("name") or attributes.get("property", "")
        return element == "meta" and name.lower() in _TEXT_METADATA
    if attribute == "label":
        return element in ("optgroup", "option", "track")
    return attribute in _TEXT_ATTRIBUTES and element not in ("link", "style")
