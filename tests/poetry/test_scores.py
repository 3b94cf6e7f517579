import json

import pytest

from levt_jax.cli import main
from tests.poetry.scripted import sounds  # noqa: F401

FILES = {
    "source.en": "The moon in the night\nThe rain in Paris\n\nThe sea\nThe sea\n",
    "reference.fr": "L'astre dans la nuit, la pluie à Paris\n\nLa mer, la mer\n",
    "output.fr": "La lune dans la nuit\nÀ Paris la pluie\n\nLa mer\nLa zorble mer\n",
    "words.tsv": "moon\tlune\nmoon\tastre\nnight\tnuit\nrain\taverse\nparis\tParis\n",
}


@pytest.fixture
def evaluate(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*flags, **files):
        for name, text in FILES.items():
            (tmp_path / name).write_text(files.get(name.partition(".")[0], text))
        status = main(["evaluate", "source.en", "reference.fr", "--system", "a", "file=output.fr", *flags])
        return status, *capsys.readouterr()

    return run


def test_each_score_is_counted_on_the_text(evaluate):
    flags = ("--poems", "--rhyme", "AA", "--syllables", "6", "--dictionary", "words.tsv")
    (row,) = json.loads(evaluate(*flags, "--format", "json")[1])["systems"]
    assert {name: (one["count"], one["total"]) for name, one in row.items() if "count" in one} == {
        "strict_rhyme": (2, 4),  # A word does not rhyme with itself.
        "slant_rhyme": (2, 4),
        "syllables": (1, 4),
        "stress": (0, 0),
        "key_words": (3, 4),  # All but `averse`.
        "images": (1, 2),  # The reference has `astre`, not `lune`.
        "allusions": (1, 1),
        "reference_words": (4, 5),
        "unknown_words": (1, 14),
    }
    table = evaluate(*flags)[1]
    assert "50.0% (2/4)" in table and "chrF" in table and "Stress" not in table


def test_files_and_flags_that_do_not_fit_are_refused(evaluate):
    assert "poem 2: it has 1 lines" in evaluate("--poems", output="a\nb\n\nc\n")[2]
    assert "has 1 poems" in evaluate("--poems", reference="a\n")[2]
    assert "Add --poems" in evaluate("--rhyme", "AA")[2]
    assert evaluate("--poems", "--reference-words", "2")[0] == 2
