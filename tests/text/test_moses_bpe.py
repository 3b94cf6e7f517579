import contextlib
import functools
import io
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from levt_jax.errors import LevtError
from levt_jax.text.bpe import Merges
from levt_jax.text.moses import Moses, abbreviations
from levt_jax.text.moses_bpe import FILES, MAX_WORD_CHARACTERS, MosesBpe, TextFile

sacremoses = pytest.importorskip("sacremoses")
apply_bpe = pytest.importorskip("subword_nmt.apply_bpe")

LANGUAGES = ["en", "de", "fr", "it", "cs", "fi", "ru", "zh"]
CODES = "Hun d\n" + "".join(
    f"{word[:end]} {word[end]}{'</w>' * (end == len(word) - 1)}\n"
    for word in ("Hund", "@-@", "&quot;", "&amp;")
    for end in range(1, len(word))
)
PIECES = "Hund Hund@@ e s x . , ( ) @-@ &quot; &apos; &apos;s l&apos; &amp; 犬 madeupword0000".split()  # noqa: SIM905
DICTIONARY = "".join(f"{piece} 1\n" for piece in PIECES)
IDS = {piece: token for token, piece in enumerate(["<s>", "<pad>", "</s>", "<unk>", *PIECES])}


def tokenizer(language="de", dictionary=DICTIONARY, codes=CODES):
    texts = (dictionary, dictionary, codes, "", "")
    return MosesBpe(language, language, [TextFile(*file) for file in zip(texts, FILES, strict=True)])


def ids(text):
    """Pieces become ids, and `[words]` a lock."""
    return [IDS.get(word, word[1:-1]) for word in text.split()]


@functools.cache
def both(language):
    normalizer, splitter = sacremoses.MosesPunctNormalizer(language), sacremoses.MosesTokenizer(language)
    return (
        Moses(language, abbreviations(language)),
        lambda text: splitter.tokenize(normalizer.normalize(text), aggressive_dash_splits=True),
        sacremoses.MosesDetokenizer(language).detokenize,
    )


WORDS = st.sampled_from(["a", "s", "dog", "Über", "я", "Mr", "No", "I", "bzw", "7", "100", "DOTMULTI"])
GLUE = st.sampled_from(
    [" "] * 6 + [", ", "-", "'"] * 3 + ["", ",", ". ", " - ", "  ", '"', "\xa0", "’", "\n"]
)
ENDS = st.sampled_from(["", ".", ".", ".", "?", "!", "..", " .", ",", ". ", "'", "-"])


@pytest.mark.parametrize("language", LANGUAGES)
@settings(max_examples=150)
@given(WORDS, st.lists(st.tuples(GLUE, WORDS).map("".join), max_size=4), ENDS)
def test_tokenising_is_sacremoses(language, first, others, end):
    moses, tokenize, _ = both(language)
    text = "".join([first, *others, end])
    assert moses.tokenize(text) == tokenize(text)


@pytest.mark.parametrize("language", LANGUAGES)
@settings(max_examples=150)
@given(st.lists(WORDS | st.sampled_from([*",.?!-(", "@-@", "@-@", "...", "St.", ".5", "&quot;"]), max_size=7))
def test_detokenising_is_sacremoses(language, words):
    moses, _, detokenize = both(language)
    assert moses.detokenize(words) == detokenize(words)


def test_the_short_cut_agrees_on_every_latin_and_cyrillic_character():
    moses, tokenize, detokenize = both("en")
    for character in map(chr, [*range(0x260), *range(0x400, 0x460)]):
        words = tokenize(text := f"{character}'{character}-{character}, a{character}.")
        assert moses.tokenize(text) == words
        assert moses.detokenize(words) == detokenize(words)


@pytest.mark.parametrize("version", ["0.1", "0.2"])
@given(st.data(), st.text("abc", min_size=1, max_size=12))
def test_bpe_is_subword_nmt(version, data, word):
    inner, final = list("abc"), ["</w>"] if version == "0.1" else ["a</w>", "b</w>", "c</w>"]
    lines = [f"#version: {version}"]
    for _ in range(data.draw(st.integers(1, 10))):
        left, right = data.draw(st.sampled_from(inner)), data.draw(st.sampled_from(inner + final))
        (final if right in final else inner).append(left + right)
        lines.append(f"{left} {right}")
    codes = "\n".join(lines)
    assert Merges(codes, "codes").split(word) == apply_bpe.BPE(io.StringIO(codes)).segment(word).split()


@pytest.mark.parametrize("codes", ["a b\nab </w>\n", "a b</w> 12\n", "\n#version: 0.2\n\na  b</w> \n"])
def test_forms_of_codes(codes):
    assert Merges(codes, "codes").split("aab") == ["a@@", "ab"]


def test_encoding():
    assert tokenizer().encode_term('"Hunde-Hund" & ü.') == ids(
        "&quot; Hund@@ e @-@ Hund &quot; &amp; <unk> ."
    )
    assert tokenizer().encode_source("e" * (MAX_WORD_CHARACTERS + 1)) == ids("<unk>")


def test_attached_text_is_split_as_after_a_word():
    assert tokenizer().encode_source("-Hund", attached=True) == ids("@-@ Hund")
    assert tokenizer().encode_source(", Hund", attached=True) == ids(", Hund")


@pytest.mark.parametrize(
    ("language", "parts", "gaps"),
    [
        ("de", "<s> Hund@@ e &amp; <unk> Hund@@ </s>", ["Hunde & Hund"]),
        ("de", "[A] Hund [B] .", ["", " Hund ", "."]),
        ("de", "[A] [B]", ["", " ", ""]),
        ("de", "Hund @-@ [A] @-@ [B]", ["Hund-", "-", ""]),
        ("de", "Hund &quot; [A] &quot; ( [B] ) , e", ['Hund "', '" (', "), e"]),
        ("de", "Hund@@ [A]", ["Hund ", ""]),
        ("de", 'Hund [.NET] ["] &quot; [&amp;] &quot;', ["Hund ", " ", ' "', '"']),
        ("en", "[Rex] &apos;s [dogs] &apos; e", ["", "'s ", "' e"]),
        ("fr", "l&apos; [eau]", ["l'", ""]),
        ("zh", "犬 [红米] 犬", ["犬", "犬"]),
    ],
)
def test_text_around_locks(language, parts, gaps):
    assert tokenizer(language).decode(ids(parts)) == gaps


@given(st.lists(st.sampled_from(sorted(IDS.values())) | st.text(min_size=1)))
def test_any_locks_are_found_again(parts):
    assert len(tokenizer().decode(parts)) == 1 + sum(isinstance(part, str) for part in parts)


def test_traits():
    traits = tokenizer().traits()
    assert traits.barred.nonzero()[0].tolist() == ids("<s> <pad> </s> <unk> madeupword0000")
    assert traits.joins_right.nonzero()[0].tolist() == ids("Hund@@")
    assert all(traits.barred[token] and traits.stand_in[token] for token in tokenizer().stand_ins.values())


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"dictionary": "a 1\nb\n"}, "source.dict, line 2: expected a piece and a count"),
        ({"codes": "a b\na b c\n"}, "bpe.codes, line 2: expected two symbols"),
        ({"codes": "#version: 0.3\n"}, "version 0.3"),
    ],
)
def test_malformed_files_are_named(files, message):
    with pytest.raises(LevtError, match=message):
        tokenizer(**files)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows(tmp_path, encoding):
    (tmp_path / "dict.txt").write_text(DICTIONARY, encoding, newline="\r\n")
    assert TextFile.read(tmp_path / "dict.txt").text == DICTIONARY


@given(*[st.text("ab @1\n\t#") | st.text()] * 2)
def test_any_files_give_a_tokenizer_or_a_message(dictionary, codes):
    with contextlib.suppress(LevtError):
        loaded = tokenizer(dictionary=dictionary, codes=codes)
        loaded.decode(loaded.encode_term("ab ba a"))


def test_plain_text_never_imports_sacremoses(tmp_path):
    for name, content in tokenizer().files().items():
        (tmp_path / name).write_bytes(content)
    program = """
import pathlib, sys
from levt_jax.text.moses_bpe import MosesBpe
tokenizer = MosesBpe.load(pathlib.Path(sys.argv[1]), "de", "de")
assert tokenizer.decode(["A", *tokenizer.encode_source("Hunde, Hund-Hund.")]) == ["", " Hunde, Hund-Hund."]
assert "sacremoses" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program, tmp_path], check=True)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "sacremoses", None)
    with pytest.raises(LevtError, match=re.escape("pip install 'levt-jax[fairseq]'")):
        tokenizer()
