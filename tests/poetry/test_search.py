"""The verse searches, on a scripted model."""

import dataclasses
import functools
import itertools
import math
import zlib

import numpy as np
import pytest

from levt_jax.config import SearchConfig
from levt_jax.poetry.audit import audit
from levt_jax.poetry.key_words.selection import KeyTerm
from levt_jax.poetry.search.autoregressive import VerseSearch
from levt_jax.poetry.search.endings import EndingTable, estimated_costs, rhymed
from levt_jax.poetry.search.objective import LineObjective, Penalties
from levt_jax.poetry.search.passages import Passage, PassageLine, styled_like
from levt_jax.poetry.search.prefixes import Prediction, run
from levt_jax.poetry.search.rhyme_dictionary import RhymeDictionary
from levt_jax.poetry.search.templates import LineTemplate
from levt_jax.poetry.sounds.forms import Metre, VerseForm, genres, groups_of
from levt_jax.poetry.sounds.pronunciation import speech
from tests.poetry.scripted import WORDS, scripted, sounds, tokenizer  # noqa: F401


@functools.cache
def rhymes():
    return RhymeDictionary(
        [word for word in WORDS if speech("en").word(word).content], speech("en"), tokenizer()
    )


def write(lines, scheme="A", metre=None, terms=(), formal=None, penalties=None, firm=(), chosen=True):
    """Without a `formal` threshold every demand is firm."""
    genre = dataclasses.replace(genres()["none"], formal=formal or 0)
    firm = frozenset(firm if formal else ("rhyme", "syllables", "stress"))
    form = VerseForm(
        genre, list(range(len(lines))), groups_of(scheme, len(lines)), metre or Metre(), firm, chosen
    )
    passage = Passage([PassageLine("", [0] * 8, [], list(terms), list(terms)) for _ in lines], form)
    search = VerseSearch(tokenizer(), SearchConfig(), speech("en"), rhymes)
    texts, reasons, forced = run(search.write(passage, penalties or Penalties()), scripted(lines))
    return audit(texts, texts, form, [], reasons, forced, speech("en"))


def texts(verse):
    return verse.text.split("\n")


def test_a_class_is_chosen_for_its_lines_together():
    # The first line prefers `stone`, whose only rhyme would be nonsense in the second.
    verse = write([{"we see the stone.": 0.7, "we see the light.": 0.3}, {"the moon is white.": 1}], "AA")
    assert texts(verse) == ["we see the light.", "the moon is white."]
    assert [(line.rhyme, line.partners) for line in verse.lines] == [("aɪt", (2,)), ("aɪt", (1,))]


def test_a_word_does_not_rhyme_with_itself():
    verse = write([{"we see the light.": 1}, {"the moon is light.": 0.99, "the moon is bright.": 0.01}], "AA")
    assert texts(verse) == ["we see the light.", "the moon is bright."]


def test_phrases_change_places_before_a_meaningless_word_is_used():
    verse = write(
        [{"we see the rain.": 1}, {"the plain in the moon.": 0.999, "in the moon, the plain": 0.001}], "AA"
    )
    assert texts(verse)[1] == "in the moon, the plain." and not verse.lines[1].forced


def test_a_word_for_the_rhyme_alone_is_flagged_and_never_appended():
    verse = write([{"the moon.": 1}, {"the stone.": 1}], "AA")
    assert texts(verse) == ["the alone.", "the stone."]
    assert [line.forced for line in verse.lines] == [True, False]


def test_no_word_is_added_where_the_model_would_stop():
    lines = [
        {"we see the cold moon": 0.55, "we see the sky.": 0.4, "we see the sky grey stone.": 0.05},
        {"the day.": 1},
    ]
    assert texts(write(lines, "AA", penalties=Penalties(appended_word=0)))[0].startswith(
        "we see the sky grey"
    )
    assert "sky" not in texts(write(lines, "AA"))[0]


def test_neighbouring_rhymes_differ():
    second = {"the white.": 0.9, "the grey.": 0.1}
    verse = write(
        [{"the night.": 1}, second, {"the light.": 1}, {"the bright.": 0.9, "the day.": 0.1}], "ABAB"
    )
    assert [line.rhyme for line in verse.lines] == ["aɪt", "eɪ"] * 2


@pytest.mark.parametrize(
    ("count", "expected"),
    [(3, "the moon shines."), (5, "the silver moon shines."), (6, "the silver river shines.")],
)
def test_syllables_are_counted_on_whole_words(count, expected):
    line = {
        "the cold moon shines.": 0.7,
        "the moon shines.": 0.1,
        "the silver moon shines.": 0.1,
        "the silver river shines.": 0.1,
    }
    assert len(tokenizer().encode_term("silver river")) > 2
    assert texts(write([line], metre=Metre(count))) == [expected]


def test_stress_follows_its_pattern():
    line = {"winter falls again.": 0.95, "the winter falls again.": 0.05}
    verse = write([line], metre=Metre(stress="01"), penalties=Penalties(clash=40))
    assert texts(verse) == ["the winter falls again."] and not verse.given_up


def test_a_term_takes_the_form_that_the_model_prefers():
    term = KeyTerm(("garden", "plain"), frozenset({"garden", "plain"}), price=30)
    assert texts(write([{"the sky sleeps.": 0.999, "the plain sleeps.": 0.001}], terms=[term])) == [
        "the plain sleeps."
    ]


def test_a_key_word_is_forced_in_only_under_a_genre_that_was_named():
    term = KeyTerm(("plain",), frozenset({"plain"}), price=30)
    line = {"the sky sleeps.": 0.999, "the plain sleeps.": 0.001}
    assert texts(write([line], terms=[term], formal=1, chosen=False)) == ["the sky sleeps."]


def test_neither_a_count_nor_a_key_word_costs_a_line_its_negation():
    line = {"the moon is not white.": 0.9, "the moon is white.": 0.0999, "moon is not white.": 0.0001}
    assert texts(write([line], metre=Metre(4))) == ["moon is not white."]
    term = KeyTerm(("plain",), frozenset({"plain"}), price=30)
    (text,) = texts(write([{"the sky is not white.": 0.9, "the plain is white.": 0.1}], terms=[term]))
    assert "not" in text.split()


def test_a_line_that_is_cut_to_its_count_is_still_a_question():
    line = {"is the moon above the sea?": 0.99, "is the moon high.": 0.01}
    assert texts(write([line], metre=Metre(4))) == ["is the moon high?"]


@pytest.mark.parametrize(
    ("draft", "text", "expected"),
    [
        ("Il dit : « oui, merci. »", "il dit : « merci,", "Il dit : « merci. »"),
        ("Il dit : « oui. »", "Il dit oui.", "Il dit oui."),
        ("Tu viens.", "Tu arrives ?", "Tu arrives."),
        ("Tu viens.", "Tu arrives,", "Tu arrives,"),
        ("Viens-tu ? dit-il.", "Il dit, viens-tu ?", "Il dit, viens-tu ?"),
        ("Is it much?", "Is it 5%.", "Is it 5%?"),
        ("Tu viens ?", "", ""),
        ("", "Tu viens ?", "Tu viens ?"),
    ],
)
def test_a_line_closes_as_its_draft_does_where_that_bears_on_the_sense(draft, text, expected):
    assert styled_like(draft, text) == expected


def test_a_german_compound_keeps_its_parts():
    words = speech("de").words("Ich liebe die Winternacht nicht")
    kept = [
        KeyTerm((), frozenset({one}), compounds=True).kept_by(words) for one in ("winter", "nacht", "lie")
    ]
    assert [word and word.text for word in kept] == ["Winternacht", "Winternacht", None]


def test_the_costliest_demand_goes_first_and_only_within_the_threshold():
    lines = [{"the moon.": 1}, {"the river.": 1}, {"the sea.": 1}, {"the sky.": 1 - 1e-3, "the tree.": 1e-3}]
    verse = write(lines, "AABB", formal=0.5, penalties=Penalties(tolerance=0))
    assert texts(verse) == ["the moon.", "the river.", "the sea.", "the tree."]
    (concession,) = verse.given_up
    assert (concession.lines, concession.firm) == ((1, 2), False) and "nats" in concession.reason
    assert not write(lines, "AABB", formal=0.75).given_up


def test_form_that_nobody_asked_for_holds_only_where_it_is_harmless():
    lines = [{"the moon.": 1}, {"the river.": 1}, {"the sea.": 1}, {"the sky.": 0.7, "the tree.": 0.3}]
    verse = write(lines, "AABB", formal=1, chosen=False)
    assert texts(verse) == ["the moon.", "the river.", "the sea.", "the tree."] and not verse.warnings
    assert [(one.lines, "nobody asked" in one.reason) for one in verse.given_up] == [((1, 2), True)]
    assert texts(write([{"the cold moon shines.": 1}], metre=Metre(3), formal=1, chosen=False)) == [
        "the cold moon shines."
    ]


def test_the_genres_count_gives_way_to_a_rhyme_that_was_demanded():
    lines = [{"light.": 1}, {"moon.": 0.5, "the night.": 0.5}]
    verse = write(lines, "AA", Metre(1), formal=0.5, firm=["rhyme"])
    assert texts(verse) == ["light.", "the night."]
    assert [(one.demand, one.lines, one.firm) for one in verse.given_up] == [("syllables", (2,), False)]


def test_what_cannot_be_met_is_reported():
    verse = write([{"the moon.": 1}] * 6, "AAAAAA")  # No class of the dictionary has six words.
    assert [(one.demand, one.firm) for one in verse.given_up] == [("rhyme", True)]
    assert texts(verse) == ["the moon."] * 6
    (concession,) = write([{"the moon.": 1}], metre=Metre(30)).given_up
    assert concession.reason.startswith("2 syllables, not 30")


@pytest.mark.parametrize("seed", range(8))
def test_the_scores_of_a_rhyme_are_those_of_a_plain_reckoning(seed):
    english, pieces, penalties = speech("en"), tokenizer(), Penalties(related_weight=1, unrelated_weight=1)

    @functools.cache
    def predict(prefix):
        random = np.random.default_rng([seed, zlib.crc32(repr(prefix).encode())])
        costs = random.uniform(0, 12, pieces.target_size)
        return Prediction(costs, [])

    objective = LineObjective(english.words("the cold moon"), Metre(4), [], [], penalties)
    templates = [
        LineTemplate(text, "", tuple(pieces.encode_term(text)), (pieces.symbols.end,), 1.0, 0.0)
        for text in ("the cold", "in the old")
    ]

    def cost(line, template, word):
        whole = (*template.before, *pieces.encode_term(word.text), *template.after)
        return sum(
            predict((line, whole[:at])).costs[whole[at]] for at in range(len(template.before), len(whole))
        )

    def score(line, template, word):
        if word.text in template.text.split():
            return math.inf
        return (
            template.cost
            + cost(line, template, word)
            + objective.penalty(text := template.line(word.text), english.words(text))
        )

    def table(line, exact):
        firsts = estimated_costs(rhymes(), [predict((line, template.before)) for template in templates])
        costs = np.array([[cost(line, template, word) for word in rhymes().words] for template in templates])
        return EndingTable(
            line, [], templates, costs if exact else firsts, objective, rhymes(), english, exact=exact
        )

    pairs = [
        pair
        for pair in itertools.permutations(rhymes().words, 2)
        if pair[0].sound.rhyme == pair[1].sound.rhyme
    ]
    best = min(
        sum(min(score(line, template, word) for template in templates) for line, word in enumerate(pair))
        for pair in pairs
    )
    for exact in (True, False):
        found = run(rhymed([table(0, exact), table(1, exact)]), lambda prefixes: list(map(predict, prefixes)))
        for line, ending in enumerate(found):
            assert ending.score == pytest.approx(
                score(line, templates[ending.cell[0]], ending.last), abs=1e-3
            )
        assert not exact or sum(ending.score for ending in found) == pytest.approx(best, abs=1e-3)
