"""Sheets of translations for a judge, who is not to know their system or their flags."""

import random
from collections import Counter
from pathlib import Path

from benchmarks.en_de.software import PROSE, Software
from levt_jax import Glossary, Translator
from recipes.en_de.corpus import software_pairs, training_files, wordings

_STRINGS, _TERMS, _LINES = 120, 25, 100
_LONGEST = 200

Row = tuple[str, str, str]
"""What the judge must not see, the English, and the German."""


def strings(software: Software, systems: dict[str, tuple[object, ...]]) -> list[Row]:
    """Interface strings with a small glossary, from each system. None is even worded as a trained one is."""
    trained = (en for name in training_files(software.data) for en, _ in software_pairs(software.data, name))
    seen = {wordings(english)[0] for english in trained if len(english) < _LONGEST}
    pairs = [pair for name, own in software.parts.items() if name != PROSE for pair in own]
    pairs = [pair for pair in pairs if len(pair[0]) < _LONGEST and wordings(pair[0])[0] not in seen]
    pairs, glossary = random.Random(0).sample(pairs, _STRINGS), software.glossary_from_references(_TERMS)
    rows = []
    for name, flags in systems.items():
        texts, _ = software.translated(f"strings.{name}", pairs, (*flags, "--glossary", glossary))
        rows += [(name, english, text) for (english, _), text in zip(pairs, texts, strict=True)]
    return rows


def blind_lines(software: Software, model: str, glossary: Path) -> list[Row]:
    lines = [english for english, _ in random.Random(0).sample(software.sentences, _LINES)]
    results = Translator.load(model).translate(lines, glossary=Glossary.load(glossary))
    return [
        ("flagged" if one.flags else "unflagged" if one.terms else "without terms", one.source, one.text)
        for one in results
    ]


def write_sheet(rows: list[Row], path: Path) -> str:
    """In a random order. The hidden column goes to a file of its own."""
    rows = random.Random(0).sample(rows, len(rows))
    shown = ("\t".join([str(number), *map(repr, row[1:])]) for number, row in enumerate(rows, 1))
    path.write_text("\n".join(shown) + "\n")
    path.with_suffix(".key").write_text("".join(f"{hidden}\n" for hidden, *_ in rows))
    return f"Write a label for each row of {path}, one a line, to {path.with_suffix('.labels')}"


def tally(path: Path) -> Counter[tuple[str, str]]:
    """How often each hidden value met each label."""
    key, labels = (path.with_suffix(suffix).read_text().splitlines() for suffix in (".key", ".labels"))
    return Counter(zip(key, labels, strict=True))
