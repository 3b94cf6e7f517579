"""Verse from a Levenshtein model: a draft with its terms, a new last word for the rhyme, and more edits."""

import functools
from collections.abc import Callable, Iterator, Sequence

import jax
import numpy as np
from jaxtyping import Float

from levt_jax.edits.canvas import FREE, PADDING, PLACEHOLDER, Canvas
from levt_jax.engines.jit import JitModel
from levt_jax.poetry.search.briefs import Brief, Prices
from levt_jax.poetry.search.endings import Ending, Endings
from levt_jax.poetry.search.line_beam import PartialLine
from levt_jax.poetry.search.passages import Line, Passage, WrittenVerse, cased_like, source_width
from levt_jax.poetry.search.pinning import placeholder_costs, refine_pinned
from levt_jax.poetry.search.prefixes import Pieces, Search, run
from levt_jax.poetry.search.rhyme_book import RhymeBook
from levt_jax.poetry.search.stanza import compose
from levt_jax.poetry.search.stems import Stem, stems_of
from levt_jax.poetry.sounds.forms import Demand, Metre
from levt_jax.poetry.sounds.pronunciation import Speech
from levt_jax.requests import Constraint, Translation
from levt_jax.search.edit.settings import Settings
from levt_jax.storage.bundle import Bundle

_WORD_PIECES = 4
"""The most that a new last word may have. One canvas for each count makes a batch."""

_SETTINGS = Settings(max_rounds=2)


class PinnedEngine:
    def __init__(
        self,
        bundle: Bundle,
        translate: Callable[..., list[Translation]],
        speech: Speech,
        book: Callable[[], RhymeBook],
    ) -> None:
        self._model, self._tokenizer = JitModel(bundle), bundle.tokenizer
        self._translate, self._speech, self._book = translate, speech, book

    def write(self, passage: Passage, prices: Prices, bias: np.ndarray) -> WrittenVerse:
        lines, form = passage
        texts = self._drafts(lines, prices)
        uncounted = {
            Demand("syllables", (line,)): "a Levenshtein model cannot count them" for line in form.counted
        }
        if not form.groups:
            return WrittenVerse(texts, uncounted)
        briefs = [
            line.brief(self._speech.words(text), Metre(), prices)
            for line, text in zip(lines, texts, strict=True)
        ]
        tables = [
            self._endings(number, *own) for number, own in enumerate(zip(lines, texts, briefs, strict=True))
        ]

        def endings_of(line: int, counted: bool) -> Search[Endings]:
            yield from ()
            return tables[line]

        draft_prices = [brief.price(brief.draft) for brief in briefs]
        search = compose(form.without_metre(), draft_prices, endings_of, self._book(), prices.bearable)
        stanza = run(search, lambda prefixes: [])  # Every price is exact, so nothing is asked.
        texts = list(map(self._mended, lines, stanza.endings, tables, briefs))
        return WrittenVerse(texts, uncounted | stanza.reasons, stanza.forced)

    def _drafts(self, lines: Sequence[Line], prices: Prices) -> list[str]:
        """A line is translated again, with hard terms, if it lacks some."""
        drafts = [one.text for one in self._translate([line.text for line in lines], protect=False)]
        for number, line in enumerate(lines):
            words = self._speech.words(drafts[number])
            if missing := line.brief(words, Metre(), prices).missing(words):
                terms = [[Constraint(target=term.forms) for term in missing]]
                (result,) = self._translate([line.text], terms=terms, protect=False)
                drafts[number] = cased_like(drafts[number], result.text) or drafts[number]
        return drafts

    def _endings(self, number: int, line: Line, text: str, brief: Brief) -> Endings:
        pieces = tuple(self._tokenizer.encode_term(text)) if text else ()
        draft = PartialLine(pieces, (0.0,) * (len(pieces) + 1), self._tokenizer.decode(pieces)[0])
        stems = [stem for stem in stems_of(draft, self._speech, self._tokenizer) if not stem.inversion]
        book = self._book()
        costs = np.reshape([self._word_costs(line, stem) for stem in stems], (len(stems), len(book.words)))
        return Endings(number, [(text, 0.0)], stems, costs, brief, book, self._speech, exact=True)

    def _word_costs(self, line: Line, stem: Stem) -> Float[np.ndarray, " words"]:
        """What the word head thinks of each word's pieces, given as many placeholders."""
        rows = [
            (*stem.before, *[PLACEHOLDER] * count, *self._closing(stem))
            for count in range(1, _WORD_PIECES + 1)
        ]
        source, canvas = self._arrays(line, rows, [[FREE] * len(row) for row in rows])
        table = np.asarray(self._model.apply(placeholder_costs, source, canvas, static=(_WORD_PIECES,)))
        costs = np.full(len(self._book().words), np.inf)
        for count, (words, pieces) in self._by_length.items():
            costs[words] = table[count - 1, np.arange(count), pieces].sum(axis=1)
        return costs

    def _mended(self, line: Line, ending: Ending, table: Endings, brief: Brief) -> str:
        """The line after editing around its pinned word, unless that gains a content word or loses one."""
        if ending.cell is None:
            return ending.text
        stem, word = table.stems[ending.cell[0]], self._book().pieces[ending.cell[1]]
        pinned = (*word, *self._closing(stem))
        marks = [FREE] * len(stem.before) + [0] * len(pinned)
        source, canvas = self._arrays(line, [(*stem.before, *pinned)], [marks])
        tokens, terms, _ = jax.device_get(self._model.apply(refine_pinned, source, canvas, _SETTINGS))
        before = self._tokenizer.decode(tokens[0, 1 : np.argmax(terms[0] != FREE)].tolist())[0]
        text = stem._replace(text=before.strip()).line(self._book().words[ending.cell[1]].text)
        new, old = map(self._speech.words, (text, ending.text))
        return text if brief.price(new) <= brief.price(old) else ending.text

    def _closing(self, stem: Stem) -> Iterator[int]:
        return (piece for piece in stem.after if piece != self._tokenizer.symbols.end)

    def _arrays(
        self, line: Line, rows: Sequence[Pieces], marks: Sequence[list[int]]
    ) -> tuple[np.ndarray, Canvas]:
        symbols, width = self._tokenizer.symbols, source_width([line.tokens])
        source = np.full((len(rows), width), symbols.pad, np.int32)
        source[:, : len(line.tokens)] = line.tokens
        capacity = 2 * width * -(-(max(map(len, rows)) + 2) // (2 * width))
        tokens, terms = (np.full((len(rows), capacity), fill, np.int32) for fill in (PADDING, FREE))
        for index, (row, own) in enumerate(zip(rows, marks, strict=True)):
            tokens[index, : len(row) + 2] = (symbols.begin, *row, symbols.end)
            terms[index, 1 : len(row) + 1] = own
        lengths = np.array([len(row) + 2 for row in rows], np.int32)
        return source, Canvas(*jax.device_put((tokens, terms, lengths)))

    @functools.cached_property
    def _by_length(self) -> dict[int, tuple[np.ndarray, np.ndarray]]:
        """The book's words of each number of pieces, and those pieces."""
        spelt = self._book().pieces
        lengths = np.array([len(pieces) for pieces in spelt])
        words = {count: np.flatnonzero(lengths == count) for count in range(1, _WORD_PIECES + 1)}
        return {
            count: (own, np.array([spelt[word] for word in own], int).reshape(-1, count))
            for count, own in words.items()
        }
