"""Dictionaries, source lines, features, key words and registers."""

import dataclasses
import gzip

import numpy as np
import pytest

from levt_jax.errors import LevtError
from levt_jax.poetry.key_words.dictionary import DictionaryEntry, find_dictionary
from levt_jax.poetry.key_words.features import FACTS, FEATURES, features
from levt_jax.poetry.key_words.selection import key_words
from levt_jax.poetry.key_words.source_lines import GLOSSED, SourceReader
from levt_jax.poetry.key_words.weighting import Weighting, contexts
from levt_jax.poetry.poems import read_poems
from levt_jax.poetry.registers import logit_bias, read_register
from levt_jax.poetry.sounds.forms import genres
from levt_jax.poetry.sounds.pronunciation import speech
from tests.poetry.scripted import sounds, tokenizer  # noqa: F401

CEDICT = """# A few entries in the format of CC-CEDICT
馬 马 [Ma3] /surname Ma/
馬 马 [ma3] /horse (an animal (large))/CL:匹[pi3]/
馬上 马上 [ma3 shang4] /on horseback; at once/
泰山 泰山 [Tai4 shan1] /Mount Tai, a peak/
蜀 蜀 [Shu3] /short name for 四川[Si4 chuan1]/
望 望 [wang4] /to gaze/to hope/to visit/
朢 朢 [wang4] /old variant of 望[wang4]/
"""
FRENCH = {"moon": ("lune",), "grief": ("chagrin", "la peine"), "table": ("table",), "night": ("nuit",)}
FRENCH["potato"] = ("pomme de terre",)


def look_up(word):
    return DictionaryEntry(word, FRENCH[word]) if word in FRENCH else None


@pytest.fixture
def cedict(tmp_path):
    (path := tmp_path / "cedict.u8.gz").write_bytes(gzip.compress(CEDICT.replace("\n", "\r\n").encode()))
    return find_dictionary(path, "zh", "en")


def test_cedict_gives_glosses_in_either_script(cedict):
    assert cedict("馬") == cedict("马") == DictionaryEntry("马", ("horse",))
    assert cedict("泰山") == DictionaryEntry("泰山", ("Mount Tai",), allusive=True)
    assert cedict("朢") == cedict("望") and cedict("牛") is None
    assert cedict("蜀") == DictionaryEntry("蜀", ("Shu",), allusive=True)


def test_a_dictionary_of_other_languages_is_refused(cedict, tmp_path):
    for name, source in (("cedict.u8.gz", "zh"), ("freedict-eng-deu.index", "en")):
        with pytest.raises(LevtError, match=f"is not from '{source}' to 'fr'"):
            find_dictionary(tmp_path / name, source, "fr")


def test_a_glossed_line_takes_the_longest_words(cedict):
    text, words, pronounced = SourceReader(GLOSSED, cedict).read("馬上望牛泰山。")
    assert text == "on horseback at once, gaze hope, Mount Tai"
    assert [text[slice(*word.span)] for word in words][1:] == ["gaze hope", "", "Mount Tai"]
    assert len(pronounced) == 6
    with pytest.raises(LevtError, match="CC-CEDICT"):
        SourceReader(GLOSSED, None)


def test_freedict_and_glossaries(tmp_path):
    article = b"moon /mu:n/\n1. lune <fem>, astre /a/\n   Note: sky\n"
    (tmp_path / "a.dict.dz").write_bytes(gzip.compress(b"x" * 65 + article))
    size = "abcdefghijklmnopqrstuvwxyz"[len(article) - 26]  # In base 64.
    (tmp_path / "a.index").write_text(f"moon\tBB\t{size}\nsun\tBB\t{size}\n")  # As an abbreviation would.
    (tmp_path / "a.tsv").write_text("moon\tlune\nmoon\tastre\n")
    for name in ("a.index", "a.tsv"):
        dictionary = find_dictionary(tmp_path / name, "en", "fr")
        assert dictionary("moon").translations == ("lune", "astre") and dictionary("sun") is None
    (tmp_path / "a.dict.dz").write_bytes(gzip.compress(article)[:20])
    with pytest.raises(LevtError, match="damaged"):
        find_dictionary(tmp_path / "a.index", "en", "fr")


def test_old_english_is_read_as_modern():
    line = SourceReader("en", None).read(
        "’Tis thine eye: thou art lov'd, thou walkest, and art fadeth in the forest"
    )
    assert line.text == "It is your eye: you are loved, you walk, and art fades in the forest"
    assert SourceReader("en", None).read("Thou wilt shut mine eyes").text == "You will shut my eyes"
    modern = "That heart of mine has gone with Gareth where flowers wilt"
    assert SourceReader("en", None).read(modern).text == modern
    assert [word.text for word in SourceReader("en", None).read(modern).words if word.allusive] == ["Gareth"]
    assert SourceReader("en", None).read("It is thine alone").text == "It is yours alone"


def test_each_feature_tells_words_apart():
    poem = [
        SourceReader("en", look_up).read(line)
        for line in ("The table of grief in the light", "Moon of night")
    ]
    rows = features(poem, speech("en"), speech("fr"))
    of = {
        word.text: dict(zip(FEATURES + FACTS, row, strict=True))
        for line, own in zip(poem, rows, strict=True)
        for word, row in zip(line.words, own, strict=True)
    }
    assert not any(of["of"].values())
    assert (
        of["grief"]["allusion"] > of["table"]["allusion"] and of["grief"]["emotion"] > of["table"]["emotion"]
    )
    assert of["table"]["imagery"] > of["Moon"]["imagery"]
    assert (of["light"]["rhyme"], of["table"]["rhyme"]) == (1, 0)
    assert (of["Moon"]["syllables"], of["table"]["syllables"]) == (1, 0.5)
    line, _ = contexts(rows, "free")
    assert Weighting.flat().priorities(line).tolist() == [0.5 * word.content for word in poem[0].words]
    free, sonnet = (Weighting.load().priorities(contexts(rows, genre)[0]) for genre in ("free", "sonnet"))
    assert np.ptp(sonnet[sonnet > 0]) > 0.1 and np.abs(free - sonnet).max() > 0.05


@pytest.mark.parametrize(
    ("threshold", "demanded"),
    [(0, []), (0.5, ["grief"]), (0.6, ["moons", "grief"]), (0.95, ["moons", "grief", "table"])],
)
def test_the_highest_priorities_become_terms_until_the_threshold(threshold, demanded):
    poem = [SourceReader("en", look_up).read("the moons grief table potato")]
    genre = dataclasses.replace(genres()["free"], semantic=threshold, price=2)
    keys = key_words(poem, [[9, 3, 5, 2, 9]], speech("fr"), genre)
    assert [key.term.price for key in keys] == [6, 10, 4]
    assert [key.word.text for key in keys if key.demanded] == demanded
    assert keys[1].term.forms == ("chagrin", "peine")
    assert keys[1].term.kept_by(speech("fr").words("mes peines")).text == "peines"


def test_a_register_biases_whole_words(tmp_path):
    (path := tmp_path / "register.txt").write_text("\ufeffsea\r\n\r\n-day\r\nmoont\r\nunspeakable\r\n")
    bias = logit_bias(read_register(path, "en"), tokenizer())
    signs = {tokenizer().decode([piece])[0]: np.sign(bias[piece]) for piece in np.flatnonzero(bias)}
    assert signs == {"sea": 1, "day": -1}
    assert read_register("archaic", "fr")["trépas"] == -read_register("plain", "fr")["trépas"] > 0
    with pytest.raises(LevtError, match="would change nothing"):
        logit_bias({"seat": 1.0}, tokenizer())
    path.write_text("sea\nthe deep sea\n")
    with pytest.raises(LevtError, match="line 2"):
        read_register(path, "en")


def test_blank_lines_part_poems(tmp_path):
    (path := tmp_path / "poems.txt").write_text("\n one\r\ntwo \n \n\nthree", encoding="utf-16")
    assert read_poems(path) == [["one", "two"], ["three"]]
    path.write_bytes(b"one\n\xff\n")
    with pytest.raises(LevtError, match="line 2"):
        read_poems(path)
