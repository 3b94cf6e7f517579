"""The words of a German text, and as much of its clauses as it takes to pair a verb with its particle."""

# ruff: noqa: SIM905

import unicodedata
from collections.abc import Iterator

import regex

from levt_jax.text.german_lexicon import lemma
from levt_jax.text.german_verbs import PARTICLES, conjugation
from levt_jax.text.spans import Span

REACH = 40
"""The most words between two that belong together. It keeps the work on a long line linear."""

CONJUNCTIONS = frozenset("und oder aber sowie bzw sondern denn".split())

_WORD = regex.compile(r"[\p{L}\p{N}\p{M}_]+")
_TAG = regex.compile(r"</?\w[^<>]{0,200}>")
_SENTENCE_BREAK = regex.compile(r"[;!?\n]|[.:…]\W{0,8}\s")
_ABBREVIATION = regex.compile(r"\w|\d+|bzw|ca|ggf|evtl|inkl|max|min|Nr|Abb|Dr|vgl|sog|bspw")
_CLOSES = regex.compile(r"""["'“”‘’«»‹›*]*(?:[,;:.!?…)\]]|\s*$|\s*\n|\s+(?:[–—(…]|-\s|\.\.\.))""")
_OPENS = regex.compile(
    r"""(?:^\W*(?:\w{1,2}\)\s*)?|[.!?:…]\W*\s|[\n\t|•>→/]\s*|\s[–—-]\s|(?:\s|^)[„"‚'»«“(\[*]+)\Z""",
    regex.REVERSE,
)
_PAIRED_WITH = frozenset("zu nach ohne für mehrere mehr zwei andere derselbe dieselbe dasselbe".split())
"""After `und` or `oder` these show a set phrase: `ab und zu`, `mit oder ohne`, `ein oder zwei`."""
_NO_VERBS = frozenset("sein seine seinen meine meinen eine einen bitte".split())


def opens_sentence(text: str, position: int) -> bool:
    """Whether a sentence, a quotation or a label starts here, so that any word would have a capital."""
    return bool(_OPENS.match(text[max(0, position - 16) : position]))


class Clauses:
    """A text as a list of words. Its methods take and return indices into that list."""

    def __init__(self, text: str) -> None:
        self.text = text
        # The letters of a tag are no words, and must not part a particle from its full stop.
        self._bare = _TAG.sub(lambda tag: "*" * len(tag[0]), text) if "<" in text else text
        self.spans: list[Span] = [word.span() for word in _WORD.finditer(self._bare)]
        self.words = [text[start:end] for start, end in self.spans]
        if not unicodedata.is_normalized("NFC", text):
            self.words = [unicodedata.normalize("NFC", word) for word in self.words]

    def word(self, index: int) -> str:
        """Empty beyond either end."""
        return self.words[index] if 0 <= index < len(self.words) else ""

    def gap(self, index: int) -> str:
        """What stands between this word and the next."""
        start = self.spans[index][1] if index >= 0 else 0
        return self._bare[start : self.spans[index + 1][0] if index + 1 < len(self.spans) else None]

    def opens(self, index: int) -> bool:
        return opens_sentence(self.text, self.spans[index][0])

    def part(self, index: int, start: int, end: int) -> Span:
        """Where a stretch of a word is in the text, whose umlauts may be two characters each."""
        offset, stop = self.spans[index]
        written, word = self.text[offset:stop], self.words[index]
        if written != word:
            edges = [letter.start() for letter in regex.finditer(r"\X", written)] + [len(written)]
            start, end = (edges[min(edge, len(edges) - 1)] for edge in (start, end))
        return offset + start, offset + end

    def particles(self, verb: int) -> list[int]:
        """The particle that closes this verb's clause, if any. `schaltet es ein oder aus` has two."""
        for index in self._sentence_after(verb):
            if self.is_particle(index):
                if not self.share_clause(verb, index):
                    break
                has_second = self.word(index + 1) in CONJUNCTIONS and self.is_particle(index + 2)
                return [index, index + 2] if has_second else [index]
        return []

    def is_particle(self, index: int) -> bool:
        """Whether the word closes a clause as a particle does. A preposition has its noun after it."""
        if self.word(index) not in PARTICLES:
            return False
        gap, following = self.gap(index), self.word(index + 1)
        if following and gap == " ":
            if following in CONJUNCTIONS:
                return self.word(index + 2) not in _PAIRED_WITH
            return following in ("als", "wie", "von") and self.words[index] != "ein"
        is_set_phrase = self.words[index] in ("zu", "nach") and self.word(index - 1) == "und"
        return not is_set_phrase and bool(_CLOSES.match(gap + following[:1]))

    def share_clause(self, first: int, last: int) -> bool:
        """Whether no other clause has begun. A list, or a clause set between commas, does not count."""
        if last not in self._sentence_after(first):
            return False
        may_be_new = False
        for index in range(first + 1, last):
            may_be_new |= "," in self.gap(index - 1) or self.words[index] in CONJUNCTIONS
            if may_be_new and "," not in self.gap(index) and self.is_finite_verb(index):
                return False
        return True

    def _sentence_after(self, index: int) -> Iterator[int]:
        for before in range(index, min(index + REACH, len(self.words) - 1)):
            gap = self.gap(before)
            is_abbreviated = gap == ". " and _ABBREVIATION.fullmatch(self.words[before])
            if gap != " " and _SENTENCE_BREAK.search(gap) and not is_abbreviated:
                return
            yield before + 1

    def is_finite_verb(self, index: int) -> bool:
        word, following = self.word(index), self.word(index + 1)
        if word in _NO_VERBS or not word.islower():
            return False
        if word.endswith(("te", "ten")) and following.istitle() and following != "Sie":
            return False  # `verwendete Teile`
        verb = conjugation(lemma(word) or "")
        return bool(verb and word in verb.finite)
