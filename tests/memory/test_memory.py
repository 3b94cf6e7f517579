import random
from dataclasses import replace

import pytest
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from levt_jax.errors import LevtError
from levt_jax.memory import TranslationMemory, index
from levt_jax.memory import memory as memory_module
from levt_jax.requests import MemoryMatch

PO = r"""msgid ""
msgstr "Language: de\nX-Accelerator-Marker: &\n"

msgid "&Delete the folder"
msgstr "Ordner &löschen"

msgctxt "verb"
msgid "Open"
msgstr "Öffnen"

msgctxt "state"
msgid "Open"
msgstr "Offen"

#, fuzzy
msgid "Close the window"
msgstr "Tür schließen"

msgid "%d café"
msgid_plural "%d cafés"
msgstr[0] "%d Café"
msgstr[1] "%d Cafés"
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "de.po").write_text(PO, encoding="utf-8")
    return tmp_path / "de.po"


def load(*paths, target="de"):
    return TranslationMemory.load(paths, source="en", target=target)


def test_exact_and_close_matches_name_their_place(path):
    memory = load(path)
    marked = "&Delete the folder", "Ordner &löschen"
    exact = MemoryMatch("Delete the folder", "Ordner löschen", 1.0, str(path), 4, marked=marked)
    assert memory.lookup(" Delete the folder\n") == exact
    assert memory.lookup("Delete the folders") == replace(exact, similarity=pytest.approx(17 / 18))
    assert memory.lookup("%d cafe\u0301s").is_exact
    assert [memory.lookup(text) for text in ("Delete it", "Close the window", "")] == [None] * 3


def test_only_the_same_context_is_exact_and_it_is_preferred(path):
    memory = load(path)
    matches = [memory.lookup("Open", "verb"), memory.lookup("Open", "state"), memory.lookup("Opens", "verb")]
    found = [(match.translation, match.similarity) for match in matches]
    assert found == [("Öffnen", 1.0), ("Offen", 1.0), ("Öffnen", 0.8)]
    others = [memory.lookup("Open"), memory.lookup("Open", "sky"), memory.lookup("Delete the folder", "menu")]
    assert [match.similarity for match in others] == [0.99] * 3


def test_a_later_file_overrides(path):
    later = path.with_name("later.tmx")
    later.write_text(
        '<tmx><body><tu><tuv xml:lang="en"><seg>Delete the folder</seg></tuv>'
        '<tuv xml:lang="de"><seg>Fach entfernen</seg></tuv></tu></body></tmx>'
    )
    assert load(path, later).lookup("Delete the folder").translation == "Fach entfernen"
    assert load(later, path).lookup("Delete the folder").translation == "Ordner löschen"


def test_refusals(path, monkeypatch):
    with pytest.raises(LevtError, match="target language is 'de', not 'fr'"):
        load(path, target="fr")
    with pytest.raises(LevtError, match="Cannot read"):
        load(path.with_name("none.po"))
    monkeypatch.setattr(memory_module, "MAX_UNITS", 2)
    with pytest.raises(LevtError, match="more than 2 units"):
        load(path)


@pytest.mark.parametrize(("letters", "space"), [("abcdefgh", " "), ("文件夹删除打开新建", "")])
def test_the_index_finds_what_comparing_all_finds(monkeypatch, letters, space):
    monkeypatch.setattr(index, "_CHARACTERS_COMPARED_IN_FULL", 0)
    monkeypatch.setattr(index, "_CANDIDATES", 10)
    rng = random.Random(0)
    words = ["".join(rng.choices(letters, k=rng.randint(2, 7))) for _ in range(200)]
    sentences = [rng.choices(words, k=rng.randint(6, 12)) for _ in range(500)]
    texts = [space.join(sentence) for sentence in sentences]
    indexed = index.SimilarityIndex(texts)
    for sentence in sentences[:50]:
        query = space.join([*sentence[:-1], rng.choice(words)])
        best, similarity, _ = process.extractOne(query, texts, scorer=Levenshtein.normalized_similarity)
        assert indexed.most_similar(query, 0.7) == (([best], similarity) if similarity >= 0.7 else ([], 0))
