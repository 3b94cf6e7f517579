"""Checks pronunciation and genre detection against what people have labelled."""

import collections
import csv
import gzip
import itertools
import json
import re
import statistics
from pathlib import Path

from levt_jax.poetry.sounds.forms import detect
from levt_jax.poetry.sounds.pronunciation import is_slant_rhyme, is_strict_rhyme, speech, stress_of

_LEXIQUE_RHYME = re.compile("[aeiouyEO29°§@51][^aeiouyEO29°§@51]*$")


def lexique(data: Path) -> dict[str, list[dict[str, str]]]:
    entries = collections.defaultdict(list)
    with gzip.open(data / "lexicons/lexique383.tsv.gz", "rt", encoding="utf-8") as stream:
        for row in csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE):
            entries[row["ortho"]].append(row)
    return entries


def lexique_rhymes(rows: list[dict[str, str]]) -> set[str]:
    return {found[0] for row in rows if (found := _LEXIQUE_RHYME.search(row["phon"]))}


def share(hits: list[bool]) -> str:
    return f"{sum(hits) / len(hits):.1%} of {len(hits)}"


def run(data: Path) -> None:
    french, entries = speech("fr"), lexique(data)
    classes = collections.defaultdict(list)
    for word in french.lexicon.common_words():
        if word in entries and (rhyme := french.word(word).sound.rhyme):
            classes[rhyme].append(lexique_rhymes(entries[word]))
    pairs = [bool(one & other) for own in classes.values() for one, other in itertools.pairwise(own)]
    print("French rhymes that Lexique confirms:", share(pairs))

    with (data / "poetry_mono/rhymed_fr.jsonl").open(encoding="utf-8") as stream:
        texts = [[line.replace("' ", "'") for line in one["lines"]] for one in map(json.loads, stream)]
    counted = ([len(stress_of(french.words(line))) for line in text] for text in texts)
    even = (own for own in counted if len(own) >= 4 and min(own) >= 10 and statistics.median_low(own) == 12)
    print("Alexandrines with 12 syllables:", share([count == 12 for own in even for count in own]))

    english = speech("en")
    with gzip.open(data / "poetry_mono/rhymed_en.jsonl.gz", "rt", encoding="utf-8") as stream:
        stanzas = [stanza for stanza in map(json.loads, stream) if "*" not in stanza["scheme"]][::10]
    same, different = [], []
    for stanza in stanzas:
        lines = zip(stanza["scheme"].split(), map(english.words, stanza["lines"]), strict=False)
        ends = [(letter, words[-1]) for letter, words in lines if words]
        for (a, one), (b, other) in itertools.combinations(ends[:14], 2):
            (same if a == b else different).append((one, other))
    print("English rhymes heard as strict:", share([is_strict_rhyme(*pair) for pair in same]))
    print("English rhymes heard as slant or strict:", share([is_slant_rhyme(*pair) for pair in same]))
    print("Other English pairs heard as strict:", share([is_strict_rhyme(*pair) for pair in different]))

    with (data / "poetry_en_fr/sonnets_guizot.jsonl").open(encoding="utf-8") as stream:
        sonnets = [[*map(english.words, json.loads(line)["source"])] for line in stream]
    counts = [len(stress_of(words)) for sonnet in sonnets for words in sonnet]
    print("Shakespeare's lines with 10 or 11 syllables:", share([count in (10, 11) for count in counts]))
    print("His sonnets detected:", share([detect(sonnet, "en") == "sonnet" for sonnet in sonnets]))

    with (data / "poetry_mono/tang300_genres.jsonl").open(encoding="utf-8") as stream:
        poems = list(map(json.loads, stream))
    agreed = []
    for poem in poems:
        lines = [speech("zh").words(line) for line in re.findall(r"\w+", "".join(poem["lines"]))]
        agreed.append((detect(lines, "zh") == "regulated") == poem["genre"].endswith(("絕句", "律詩")))
    print("Tang poems rightly told regulated or not:", share(agreed))
