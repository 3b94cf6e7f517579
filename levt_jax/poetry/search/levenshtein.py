"""Verse from a Levenshtein model: a draft with its terms, a rhyme word pinned last, and more edits."""

import dataclasses
import functools
import math
from collections.abc import Callable, Iterator, Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from levt_jax.edits.canvas import PADDING, PLACEHOLDER, Canvas
from levt_jax.engines.batches import padded
from levt_jax.engines.jit import JitModel
from levt_jax.errors import LevtError
from levt_jax.poetry.search.demands import choose_endings
from levt_jax.poetry.search.endings import Ending, EndingTable
from levt_jax.poetry.search.line_beam import LineHypothesis
from levt_jax.poetry.search.objective import LineObjective, Penalties
from levt_jax.poetry.search.passages import Passage, PassageLine, PassageResult, source_width, styled_like
from levt_jax.poetry.search.prefixes import Pieces, PrefixSearch, run
from levt_jax.poetry.search.rhyme_dictionary import LazyRhymes
from levt_jax.poetry.search.templates import LineTemplate, Templates
from levt_jax.poetry.sounds.forms import Demand, Metre
from levt_jax.poetry.sounds.pronunciation import Speech
from levt_jax.requests import Constraint, Translation
from levt_jax.search.edit.policy import Policy
from levt_jax.search.edit.refine import until_done
from levt_jax.search.edit.rounds import begin
from levt_jax.search.edit.rules import Rules
from levt_jax.search.edit.settings import Settings, Tiling
from levt_jax.search.edit.start import RowContext
from levt_jax.storage.bundle import Bundle
from levt_jax.text.tokenizer import FREE

_WORD_PIECES = 4
"""The most pieces that a new last word may have. One canvas for each count makes a batch."""

_SETTINGS = Settings(max_rounds=2)


class LevenshteinVerse:
    """Translates passages with a Levenshtein model, which keeps rhymes and terms but counts no syllables."""

    def __init__(
        self, bundle: Bundle, translate: Callable[..., list[Translation]], speech: Speech, rhymes: LazyRhymes
    ) -> None:
        if bundle.manifest.model.proofreader_layers:
            raise LevtError(
                "A model with a proofreader fills no placeholders, so it cannot choose rhymes. "
                "Use the autoregressive model that it was made from, such as en-de."
            )
        self._model, self._tokenizer = JitModel(bundle), bundle.tokenizer
        self._translate, self._speech, self._rhymes = translate, speech, rhymes

    def write(self, passage: Passage, penalties: Penalties, bias: np.ndarray) -> PassageResult:
        """Translates a passage. `bias` is ignored, since `Poet` refuses a register for such a model."""
        lines, form = passage
        if not form.chosen:  # A key word that is forced in may cost the sense.
            lines = [line._replace(terms=[]) for line in lines]
        texts = self._drafts(lines, penalties)
        uncounted = {
            Demand("syllables", (line,)): "a Levenshtein model cannot count them" for line in form.counted
        }
        if not form.groups:
            return PassageResult(texts, uncounted)
        objectives = [
            line.objective(self._speech.words(text), Metre(), penalties)
            for line, text in zip(lines, texts, strict=True)
        ]
        tables = list(map(self._endings, range(len(lines)), lines, texts, objectives))

        def endings_of(line: int, counted: bool) -> PrefixSearch[EndingTable]:
            yield from ()
            return tables[line]

        draft_scores = [own.penalty(text, own.draft) for own, text in zip(objectives, texts, strict=True)]
        rhyme_only = dataclasses.replace(form, metre=Metre())
        search = choose_endings(rhyme_only, draft_scores, endings_of, self._rhymes(), penalties.tolerance)
        chosen = run(search, lambda prefixes: [])  # Every score is exact, so nothing is asked.
        texts = list(map(self._refined, lines, chosen.endings, tables, objectives))
        return PassageResult(texts, uncounted | chosen.reasons, chosen.forced)

    def _drafts(self, lines: Sequence[PassageLine], penalties: Penalties) -> list[str]:
        """A line is translated again, with hard terms, if it lacks some."""
        drafts = [one.text for one in self._translate([line.text for line in lines], protect=False)]
        for number, line in enumerate(lines):
            words = self._speech.words(drafts[number])
            if missing := line.objective(words, Metre(), penalties).missing(words):
                terms = [[Constraint(target=term.forms) for term in missing]]
                (result,) = self._translate([line.text], terms=terms, protect=False)
                drafts[number] = styled_like(drafts[number], result.text) or drafts[number]
        return drafts

    def _endings(self, number: int, line: PassageLine, text: str, objective: LineObjective) -> EndingTable:
        pieces = tuple(self._tokenizer.encode_term(text)) if text else ()
        draft = LineHypothesis(pieces, (0.0,) * (len(pieces) + 1), self._tokenizer.decode(pieces)[0])
        maker = Templates(draft, self._speech, self._tokenizer)
        templates = [maker.plain()] if maker.phrases.chunks else []
        rhymes, drafts = self._rhymes(), [(text, 0.0)]
        rows = [self._word_costs(line, one) for one in templates]
        costs = np.reshape(rows, (len(templates), len(rhymes.words)))
        return EndingTable(number, drafts, templates, costs, objective, rhymes, self._speech, exact=True)

    def _word_costs(self, line: PassageLine, template: LineTemplate) -> Float[np.ndarray, " words"]:
        """The cost of each rhyme word in a template's gap, given a placeholder for each of its pieces."""
        rows = [
            (*template.before, *[PLACEHOLDER] * count, *self._closing(template))
            for count in range(1, _WORD_PIECES + 1)
        ]
        source, canvas = self._arrays(line, rows, [[] for _ in rows])
        table = np.asarray(self._model.apply(placeholder_costs, source, canvas, static=(_WORD_PIECES,)))
        costs = np.full(len(self._rhymes().words), np.inf)
        for count, (words, pieces) in self._by_length.items():
            costs[words] = table[count - 1, np.arange(count), pieces].sum(axis=1)
        return costs

    def _refined(
        self, line: PassageLine, ending: Ending, table: EndingTable, objective: LineObjective
    ) -> str:
        """The line after editing around its pinned word, unless that gains a content word or loses one."""
        if ending.cell is None:
            return ending.text
        template, word = table.templates[ending.cell[0]], self._rhymes().pieces[ending.cell[1]]
        pinned = (*word, *self._closing(template))
        marks = [FREE] * len(template.before) + [0] * len(pinned)
        source, canvas = self._arrays(line, [(*template.before, *pinned)], [marks])
        tokens, terms, _ = jax.device_get(self._model.apply(refine_pinned, source, canvas, _SETTINGS))
        before = self._tokenizer.decode(tokens[0, 1 : np.argmax(terms[0] != FREE)].tolist())[0]
        text = template._replace(text=before.strip()).line(self._rhymes().words[ending.cell[1]].text)
        new, old = (objective.penalty(own, self._speech.words(own)) for own in (text, ending.text))
        return text if new <= old else ending.text

    def _closing(self, template: LineTemplate) -> Iterator[int]:
        return (piece for piece in template.after if piece != self._tokenizer.symbols.end)

    def _arrays(
        self, line: PassageLine, rows: Sequence[Pieces], marks: Sequence[list[int]]
    ) -> tuple[np.ndarray, Canvas]:
        symbols, width = self._tokenizer.symbols, source_width([line.tokens])
        source = padded([line.tokens] * len(rows), (len(rows), width), symbols.pad)
        lengths = np.array([len(row) + 2 for row in rows], np.int32)
        shape = len(rows), 2 * width * math.ceil(lengths.max() / (2 * width))
        tokens = padded([(symbols.begin, *row, symbols.end) for row in rows], shape, PADDING)
        terms = padded([(FREE, *own) for own in marks], shape, FREE)
        return source, Canvas(*jax.device_put((tokens, terms, lengths)))

    @functools.cached_property
    def _by_length(self) -> dict[int, tuple[np.ndarray, np.ndarray]]:
        """For each number of pieces, the rhyme words that have so many, and their pieces."""
        spelt = self._rhymes().pieces
        lengths = np.array([len(pieces) for pieces in spelt])
        words = {count: np.flatnonzero(lengths == count) for count in range(1, _WORD_PIECES + 1)}
        return {
            count: (own, np.array([spelt[word] for word in own], int).reshape(-1, count))
            for count, own in words.items()
        }


def placeholder_costs(
    policy: Policy, source: Int[Array, "batch source"], canvas: Canvas, count: int
) -> Float[Array, "batch count vocab"]:
    """The cost of each piece at the first `count` placeholders of each row."""
    *_, states = policy.read(policy.read_source(source), canvas.tokens, canvas.lengths)
    places = jnp.argsort(canvas.tokens != PLACEHOLDER, axis=1)[:, :count]
    return -jax.nn.log_softmax(policy.word_logits(jnp.take_along_axis(states, places[..., None], axis=1)))


def refine_pinned(
    policy: Policy, source: Int[Array, "batch source"], canvas: Canvas, settings: Settings
) -> Canvas:
    """Edits canvases that end with a term. The end symbol joins that term, so no insertion parts them.

    <s> a b [c d] </s>  ->  <s> a b [c d </s>]
    """
    batch, capacity = canvas.tokens.shape
    rows, end = jnp.arange(batch), canvas.lengths - 1
    canvas = canvas._replace(terms=canvas.terms.at[rows, end].set(canvas.terms[rows, end - 1]))
    none, fixed = jnp.zeros((batch, 0), int), jnp.zeros((batch, 1), bool)
    given = RowContext(policy.read_source(source), none, none.astype(float), fixed, source)
    rules, one_tile = Rules.of(policy, settings), Tiling(((capacity, batch * capacity),), 16, source.size)
    progress = begin(
        canvas, jnp.full(batch, capacity), jnp.full(batch, settings.max_rounds), canvas.lengths > 0
    )
    return until_done(policy, given, progress, rules, one_tile, source.shape[1]).canvas
