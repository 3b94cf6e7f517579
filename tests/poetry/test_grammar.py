"""The grammar of French, and what the search does with it."""

import functools

import pytest

from levt_jax.config import SearchConfig
from levt_jax.poetry.grammar import hunspell
from levt_jax.poetry.grammar.checker import grammar_of
from levt_jax.poetry.key_words.selection import KeyTerm
from levt_jax.poetry.search.arrangements import Phrases
from levt_jax.poetry.search.autoregressive import VerseSearch
from levt_jax.poetry.search.objective import Penalties
from levt_jax.poetry.search.passages import Passage, PassageLine
from levt_jax.poetry.search.prefixes import run
from levt_jax.poetry.search.rhyme_dictionary import RhymeDictionary
from levt_jax.poetry.sounds.forms import Metre, VerseForm, genres, groups_of
from levt_jax.poetry.sounds.pronunciation import speech
from levt_jax.text.sentencepieces import SentencePieces
from tests.poetry.scripted import scripted, sounds, unavailable  # noqa: F401

NOUNS = "lune dune mer rivière fleur fleurs rose roses ciel jardin nuit blanche blanc brune brun brille dort"


@pytest.fixture
def french():
    return grammar_of("fr") or unavailable("Needs Hunspell and its French dictionary.")


@pytest.mark.parametrize(
    "line",
    [
        "La neige tombe sur les toits de la ville endormie,",
        "Et je ne t'ai jamais dit que mon âme était lasse.",
        "Dans le vieux jardin dorment les roses blanches;",
        "Ne pleure pas, ô ma soeur, puisqu'il faut partir",
        "Celui qui chante oublie la peine la plus lourde.",
        "Où vas-tu, toi qui portes le ciel d’hiver?",
        "Elle-même a laissé les oiseaux s'envoler vers Paris",
        "Pour ne pas voir ces 12 étoiles, nous fermons les yeux.",
        "",
        "* * *",
        "Ce soir le vent souffle… et toi et moi sommes très las",
        "L'e\u0301te\u0301 est be\u0301ni",
    ],
)
def test_good_french_has_no_fault(french, line):
    assert french.faults(line) == []


@pytest.mark.parametrize(
    ("line", "faults"),
    [
        ("Il regarde son fenêtre", ["fenêtre"]),
        ("Sous la lune silencieux", ["silencieux"]),
        ("Je ne chanteras plus", ["chanteras"]),
        ("Les vagues est haute", ["est"]),
        ("Vous dormons encore", ["dormons"]),
        ("Elle est devenue cruel", ["cruel"]),
        ("Le arbre de le jardin", ["arbre", "jardin"]),
        ("Les fleurs sont fané", ["fané"]),
        ("Il marche parce, dit-on", ["parce"]),
        ("Nous avons chanter", ["chanter"]),
        ("La rivière bateau", ["bateau"]),
        ("Le vent souffle dans les", ["les"]),
        ("Un ciel glorbant", ["glorbant"]),
    ],
)
def test_a_fault_is_found_at_its_word(french, line, faults):
    assert french.faults(line) == faults


@pytest.mark.parametrize("start", ["", "La lune", "Je ne", "Dans le", "Le chemins sont", "Il pense à"])
def test_all_endings_at_once_have_the_faults_of_each_whole_line(french, start):
    words = [*NOUNS.split(), "l'amour", "d'argent", "dormir", "doucement", "chantes"]
    endings = [french.tokens(word) for word in words]
    for word, found in zip(words, french.faults_by_ending(start, endings, "une rose"), strict=True):
        assert int(found) == len(french.faults(f"{start} {word}")), word


def test_an_ending_in_another_role_has_half_a_fault(french):
    endings = [french.tokens(word) for word in ("brune", "dort", "brun")]
    assert french.faults_by_ending("La lune", endings, "La lune blanche") == [0, 0.5, 1]


def test_only_what_a_sentence_can_do_without_is_left_out_or_moved(french):
    phrases = Phrases("Mais la lune blanche ne brille pas sur la mer.", speech("fr"), french)
    places = range(len(phrases.chunks))
    shorter = {phrases.spelt([at for at in places if at not in own]) for own in phrases.omissions()}
    assert {"La lune ne brille pas sur la mer", "Mais la lune blanche ne brille pas"} <= shorter
    assert all("ne brille pas" in line for line in shorter)
    phrases = Phrases("Il regarde la lune sur la mer", speech("fr"), french)
    assert set(map(phrases.spelt, phrases.inversions())) == {
        "Sur la mer, il regarde la lune",
        "Il regarde sur la mer la lune",
    }


@pytest.mark.parametrize(
    ("line", "inverted"),
    [
        ("Qui es-tu ? Je chante dans la nuit.", "Qui es-tu ? Dans la nuit, je chante"),
        ("- Il chante dans la nuit", "- Dans la nuit, il chante"),
        ("Paris dort sous la pluie", "Sous la pluie, Paris dort"),
        ("L'Amour dort sous la pluie", "Sous la pluie, l'Amour dort"),
        ("Il dit 'je chante' au roi", None),
    ],
)
def test_an_inversion_keeps_marks_and_names(french, line, inverted):
    phrases = Phrases(line, speech("fr"), french)
    assert next(map(phrases.spelt, phrases.inversions()), None) == inverted


def test_a_dictionary_without_parts_of_speech_is_not_used(french, tmp_path, monkeypatch):
    monkeypatch.setattr(hunspell, "FOLDERS", [tmp_path])
    assert hunspell.find_french() is None
    (tmp_path / "fr.aff").write_text("SET UTF-8\n")
    (tmp_path / "fr.dic").write_text("1\nfleur\n")
    assert hunspell.find_french() is None


@functools.cache
def pieces():
    return SentencePieces.train([f"{NOUNS} la le les sur dans je vois des une . ,"] * 9, 330)


def write(lines, grammar, scheme="A", metre=None, terms=(), asked=True):
    form = VerseForm(
        genres()["none"],
        list(range(len(lines))),
        groups_of(scheme, len(lines)),
        metre or Metre(),
        frozenset(["rhyme", "syllables"] if asked else []),
        asked,
    )
    passage = Passage([PassageLine("", [0] * 16, [], list(terms), list(terms), grammar) for _ in lines], form)
    rhymes = functools.cache(lambda: RhymeDictionary(NOUNS.split(), speech("fr"), pieces()))
    search = VerseSearch(pieces(), SearchConfig(), speech("fr"), rhymes)
    return run(search.write(passage, Penalties()), scripted(lines, pieces()))


def test_a_rhyme_word_agrees_though_the_model_prefers_one_that_does_not(french):
    lines = [{"la lune.": 1}, {"le ciel brune.": 0.9, "la nuit brune.": 0.1}]
    assert write(lines, None, "AA").texts[1] == "le ciel brune."
    assert write(lines, french, "AA").texts[1] == "la nuit brune."


def test_a_long_line_loses_a_whole_phrase(french):
    line = {"la lune blanche brille sur la mer.": 1}
    assert write([line], french, metre=Metre(6)).texts == ["la lune blanche brille."]


def test_a_key_word_is_inflected_to_fit(french):
    term = KeyTerm(("rose",), frozenset({"rose"}), price=40)
    (text,) = write([{"les fleurs sur la mer.": 1}], french, terms=[term]).texts
    assert term.kept_by(speech("fr").words(text)) and not french.faults(text)


@pytest.mark.parametrize(("prices", "kept"), [((30, 1), "blanche"), ((1, 30), "mer")])
def test_the_key_word_with_the_lower_price_is_the_one_that_goes(french, prices, kept):
    words = [speech("fr").word(text) for text in ("blanche", "mer")]
    terms = [
        KeyTerm((one.text,), frozenset({one.lemma}), price) for one, price in zip(words, prices, strict=True)
    ]
    (text,) = write([{"la nuit blanche dort sur mer.": 1}], french, metre=Metre(5), terms=terms).texts
    assert [word.text for word in words if word.text in text] == [kept]


def test_a_doubt_about_grammar_changes_no_line_whose_form_nobody_asked_for(french):
    lines = [{"le ciel blanche.": 0.9, "le ciel blanc.": 0.1}, {"la mer.": 1}]
    assert write(lines, french, "AA", asked=False).texts == ["le ciel blanche.", "la mer."]
