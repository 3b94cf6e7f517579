import pytest

from levt_jax.errors import LevtError
from levt_jax.poetry.search.arrangements import Phrases
from levt_jax.poetry.sounds.forms import FormOptions, Metre, detect, form_for, genres, groups_of, rhyming
from levt_jax.poetry.sounds.pronunciation import is_slant_rhyme, is_strict_rhyme, speech, stress_of
from tests.poetry.scripted import sounds  # noqa: F401


def pronounced(language, *lines):
    return [speech(language).words(line) for line in lines]


@pytest.mark.parametrize(
    ("language", "line", "count"),
    [
        ("en", "The curfew tolls the knell of parting day,", 10),
        ("en", "A little lion’s idea", 8),
        ("fr", "Je fais souvent ce rêve étrange et pénétrant", 12),  # A mute e is silent before a vowel,
        ("fr", "Prennent des albatros, vastes oiseaux des mers,", 12),  # and sounded before a consonant,
        (
            "fr",
            "Maintenant que Paris, ses pavés et ses marbres",
            12,
        ),  # and inside a word, but not at the end.
        ("fr", "une haute nuit", 5),
        ("fr", "La terre est belle", 4),  # An e before two consonants is not mute,
        ("fr", "tellement de perles", 5),
        ("fr", "un secret appelé", 6),  # unless they open a syllable together.
        ("fr", "rien en juin", 3),
        ("fr", "ils décident un testament", 8),
        ("fr", "Qu'y a-t-il ?", 3),
        ("de", "Ich weiß nicht, was soll es bedeuten,", 9),
        ("de", "Durch Nacht und Sturm", 4),
        ("zh", "小河流过山村。", 6),
        ("en", "* * *", 0),
    ],
)
def test_syllables(language, line, count):
    assert len(stress_of(*pronounced(language, line))) == count


@pytest.mark.parametrize(
    ("language", "pair", "strict", "slant"),
    [
        ("en", "night delight", True, True),
        ("en", "war more", True, True),
        ("en", "night Night", False, False),
        ("en", "singing falling", False, False),  # Only the unstressed syllable is the same.
        ("en", "love move", False, True),
        ("fr", "chanter été", True, True),
        ("fr", "rose cause", True, True),
        ("fr", "écoles parole", True, True),
        ("fr", "l'amour d’amour", False, False),
        ("fr", "cœur coeur", False, False),
        ("fr", "aiment souvent", False, False),
        ("fr", "roulent foule", True, True),
        ("fr", "testament souvent", True, True),
        ("de", "Liebe Triebe", True, True),
        ("de", "Wald kalt", True, True),
        ("de", "Liebe Sonne", False, False),
        ("zh", "光乡", True, True),
        ("zh", "月河", False, False),
        ("zh", "诗西", False, False),
    ],
)
def test_rhymes(language, pair, strict, slant):
    (words,) = pronounced(language, pair)
    assert (is_strict_rhyme(*words), is_slant_rhyme(*words)) == (strict, slant)


def test_only_a_long_word_can_clash_with_iambs():
    lines = pronounced("en", "the day is gone", "away above eternity", "silver river")
    assert [Metre(stress="01").clashes(stress_of(words)) for words in lines] == [0, 0, 4]


def test_text_is_never_markup_and_an_unknown_word_is_marked():
    (words,) = pronounced("en", "[[h@l'oU]] <speak> zorblax moon " + "x" * 5000)
    assert [word.text for word in words if word.known][-2:] == ["speak", "moon"]
    with pytest.raises(LevtError, match="not for 'ro'"):
        speech("ro")


def test_a_scheme_is_repeated_with_new_sounds_and_cut():
    assert groups_of("ABAB", 7) == [(0, 2), (1, 3), (4, 6)]
    assert groups_of("abcb dd", 5) == [(1, 3)]
    assert groups_of("AAA", 1) == []
    assert rhyming((0, 1, 2, 3), pronounced("en", "night", "the night", "day", "light")) == {0, 3}


@pytest.mark.parametrize(
    "options",
    [
        {"rhyme": ""},
        {"rhyme": "A1"},
        {"rhyme": "AB"},
        {"rhyme": "A" * 33},
        {"syllables": 0},
        {"syllables": "8"},
        {"stress": "iamb"},
        {"genre": "sonet"},
    ],
    ids=str,
)
def test_a_bad_demand_is_named(options):
    with pytest.raises(LevtError, match=next(iter(options))):
        FormOptions(**options)


def test_a_genre_is_told_from_the_shape():
    line = "The river runs beneath the silver moon"
    assert detect(pronounced("zh", *["小河过山村"] * 4), "zh") == "regulated"
    assert detect(pronounced("zh", *["小河过山村"] * 12), "zh") == "narrative"
    assert detect(pronounced("en", *[line] * 14), "en") == "sonnet"
    assert detect(pronounced("en", *[line, "Rain"] * 7), "en") == "free"
    assert (genres()["regulated"].semantic, genres()["free"].formal) == (0.95, 0.75)


def test_a_form_follows_the_source_and_refuses_no_shape():
    lines = pronounced("en", "night", "* * *", "day", "way", "light")
    assert form_for(lines, "en", "fr", FormOptions("free")).groups == [(0, 4), (2, 3)]
    form = form_for(lines, "en", "fr", FormOptions("sonnet", syllables=8))
    assert (form.groups, form.metre, form.firm) == ([(0, 4), (2, 3)], Metre(8), {"syllables"})


def inversions(line, spoken):
    phrases = Phrases(line, spoken)
    return [(phrases.spelt(order), order[-1]) for order in phrases.inversions()]


def test_an_inversion_keeps_every_word():
    line = "Et il rappelle le bel avril de sa jeunesse ;"
    found = dict(inversions(line, speech("fr")))
    assert found["Et de sa jeunesse, il rappelle le bel avril"] == 5
    assert "Et il rappelle de sa jeunesse le bel avril" in found
    assert "The light and the moon" in dict(inversions("The moon and the light.", speech("en")))
    assert len({tuple(sorted(word.bare for word in words)) for words in pronounced("fr", line, *found)}) == 1
    assert not list(inversions("Il dit (tout bas) le mot de passe", speech("fr")))
