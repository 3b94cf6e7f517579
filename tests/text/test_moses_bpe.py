import contextlib
import io
import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from levt_jax.errors import LevtError
from levt_jax.text.bpe import Merges
from levt_jax.text.moses_bpe import FILES, MAX_WORD_CHARACTERS, MosesBpe, TextFile

pytest.importorskip("sacremoses")
apply_bpe = pytest.importorskip("subword_nmt.apply_bpe")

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
    assert all(traits.barred[token] and traits.stand_in[token] for (token,) in tokenizer().stand_ins.values())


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


@pytest.mark.parametrize("count", [3, 5], ids=["without abbreviations", "with abbreviations"])
def test_a_folder_gives_back_the_files_that_its_digest_covers(tmp_path, count):
    contents = [text.encode() for text in (DICTIONARY, DICTIONARY, CODES, "Dr\nMr", "bzw")]
    files = dict(zip(FILES[:count], contents, strict=False))
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    assert MosesBpe.load(tmp_path, "en", "de").files() == files


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "sacremoses", None)
    with pytest.raises(LevtError, match=re.escape("pip install 'levt-jax[fairseq]'")):
        tokenizer()
