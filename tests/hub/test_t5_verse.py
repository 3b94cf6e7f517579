import json

from levt_jax.cli import main
from levt_jax.poetry.key_words.dictionary import find_dictionary
from levt_jax.poetry.search import predictions
from levt_jax.poetry.sounds import lexicon
from tests.poetry.scripted import sounds, unavailable  # noqa: F401

QUATRAIN = """The river sleeps beneath the winter moon,
And thou art walking slowly to the town;
The morning bells will wake the village soon,
And on the silent fields the snow comes down.
"""


def test_a_french_sonnet_needs_no_further_flag_or_file(t5_snapshot, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(predictions, "_SHAPES", predictions._SHAPES[:1])  # Fewer programs to compile.
    monkeypatch.setattr(lexicon, "_COMMON_WORDS", 8000)
    if find_dictionary(None, "en", "fr") is None:
        unavailable("Needs FreeDict's English-French dictionary.")
    assert main(["import", "hf", t5_snapshot, str(tmp_path / "t5"), "--target", "fr"]) == 0
    (tmp_path / "poem.txt").write_text(QUATRAIN)
    flags = ["--model", str(tmp_path / "t5"), "--genre", "sonnet", "--rhyme", "ABAB", "--format", "jsonl"]
    assert main(["poem", str(tmp_path / "poem.txt"), *flags]) == 0
    verse = json.loads(capsys.readouterr().out)
    first, second, third, fourth = (line["rhyme"] for line in verse["lines"])
    assert first == third != second == fourth
    assert [line["syllables"] for line in verse["lines"]] == [12] * 4
    assert {"lune", "neige"} <= {key["kept_as"] for key in verse["key_words"]}
