"""Makes the tables behind the allusion and imagery features, from two corpora of classical verse."""

import collections
import gzip
import json
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import scipy.sparse
import scipy.sparse.linalg

from levt_jax.poetry.key_words.dictionary import find_dictionary
from levt_jax.poetry.key_words.features import FOLDER, ClassicalTable
from levt_jax.poetry.key_words.source_lines import SourceReader
from levt_jax.poetry.sounds.lexicon import lexicon
from levt_jax.poetry.sounds.pronunciation import speech

LEMMAS, DEPTH = 5000, 16
TANG_STRIDE = 4
"""Every so many Tang poems are read."""


def table(lines: Iterable[list[str]], language: str) -> ClassicalTable:
    """The vectors factorise the positive mutual information of two lemmas sharing a line."""
    lines = list(lines)
    counts = collections.Counter(lemma for line in lines for lemma in line)
    content = (lemma for lemma, _ in counts.most_common() if lemma not in lexicon(language).function_words)
    rows = dict(zip(content, range(LEMMAS), strict=False))
    cells = [
        (number, rows[lemma]) for number, line in enumerate(lines) for lemma in set(line) if lemma in rows
    ]
    holds = scipy.sparse.coo_array((np.ones(len(cells)), tuple(zip(*cells, strict=True)))).tocsr()
    shared = scipy.sparse.triu(holds.T @ holds, 1)
    shared = (shared + shared.T).tocoo()
    totals = shared.sum(axis=0)
    shared.data = np.log(shared.data * totals.sum() / (totals[shared.row] * totals[shared.col])).clip(0)
    vectors, values, _ = scipy.sparse.linalg.svds(shared, DEPTH + 1, random_state=0)
    vectors = (vectors * np.sqrt(values))[:, np.argsort(values)[:-1]]  # The largest says only how common.
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    return ClassicalTable(rows, np.array([counts[lemma] for lemma in rows]) / counts.total(), vectors)


def run(data: Path) -> None:
    english = SourceReader("en", None)
    with gzip.open(data / "poetry_mono/rhymed_en.jsonl.gz", "rt", encoding="utf-8") as stream:
        stanzas = [one for one in map(json.loads, stream) if "Shakespeare" not in one["author"]]
    lines = (speech("en").words(english.read(line).text) for stanza in stanzas for line in stanza["lines"])
    tables = {"en": table(([word.lemma for word in line if word.known] for line in lines), "en")}

    chinese = SourceReader("zh", find_dictionary(data / "lexicons/cedict_ts.u8.gz", "zh", "en"))
    with gzip.open(data / "poetry_mono/quan_tang_shi.tsv.gz", "rt", encoding="utf-8") as stream:
        texts = [row.rpartition("\t")[2] for row in stream][::TANG_STRIDE]
    verses = (chinese.read(line).words for text in texts for line in re.findall(r"\w+", text))
    tables["zh"] = table(([word.lemma for word in line] for line in verses), "zh")
    for language, own in tables.items():
        (FOLDER / f"classics-{language}.safetensors").write_bytes(own.to_bytes())
