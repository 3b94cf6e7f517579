"""How well a drafting model places terms: their order, synonyms, confidence and speed.

python -m benchmarks.placement MODEL TEST_PREFIX DICTIONARY [--reversed INPUT.tsv REFERENCE]
"""

import argparse
import functools
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import regex

from benchmarks.speed.timing import interleaved
from levt_jax import Constraint, Glossary, Translation, Translator
from levt_jax.documents.lines import read_lines
from levt_jax.evaluation.quality import Scorer
from levt_jax.machine import reuse_freed_memory

Rows = Iterator[tuple[str, str]]
_WORD = regex.compile(r"\p{L}{4,}")


def some_words(sentence: str, most: int, draw: random.Random) -> list[str]:
    """Words of four letters or more, in the sentence's order."""
    words = _WORD.findall(sentence)
    return [words[index] for index in sorted(draw.sample(range(len(words)), min(most, len(words))))]


def scored(results: Sequence[Translation], references: Sequence[str]) -> str:
    bleu = Scorer(references).bleu([result.text for result in results])
    applied = [term.applied for result in results for term in result.terms]
    rounds = np.mean([result.rounds for result in results])
    return f"{bleu:.1f} BLEU, {sum(applied)} of {len(applied)} terms, {rounds:.1f} rounds"


def orders(translator: Translator, sources: list[str], references: list[str]) -> Rows:
    draw = random.Random(0)
    terms = [some_words(reference, 3, draw) for reference in references]
    shuffled = [draw.sample(own, len(own)) for own in terms]
    for start in ("draft", "terms"):
        translate = functools.partial(translator.translate, sources, start=start)
        yield f"No terms, from {start}", scored(translate(), references)
        yield f"In order, given, from {start}", scored(translate(terms=terms, order="given"), references)
        yield f"Shuffled, auto, from {start}", scored(translate(terms=shuffled), references)


def synonyms(translator: Translator, sources: list[str], dictionary: Glossary) -> Rows:
    """For one word of each sentence, another of the dictionary's translations than the model chose."""
    draw, cases = random.Random(0), []
    for result in translator.translate(sources):
        written, options = Counter(_WORD.findall(result.text)), []
        for word in _WORD.findall(result.source):
            forms = [form for match in dictionary.find(word) for form in match.constraint.forms]
            forms = [form for form in forms if _WORD.fullmatch(form)]
            own = [form for form in forms if form in written]
            if len(own) == written[own[0] if own else ""] == 1:
                others = (form for form in forms if form != own[0] and form.istitle() == own[0].istitle())
                options += [[(result.source, word, own[0], other) for other in others]]
        if options := [*filter(None, options)]:
            cases.append(draw.choice(draw.choice(options)))
    lines = [line for line, *_ in cases]
    with_source = [[Constraint(source=word, target=other)] for _, word, _, other in cases]
    bare = [[other] for *_, other in cases]
    runs = {
        "from draft": (with_source, "draft"),
        "with no source": (bare, "draft"),
        "from terms": (bare, "terms"),
    }
    tasks = {
        name: functools.partial(translator.translate, lines, terms=terms, start=start)
        for name, (terms, start) in runs.items()
    }
    for name, task in tasks.items():
        kept = [
            own in _WORD.findall(result.text) for result, (_, _, own, _) in zip(task(), cases, strict=True)
        ]
        yield f"Own word stays beside a synonym, {name}", f"{np.mean(kept):.1%} of {len(kept)}"
    times = interleaved(tasks, repeats=3)
    yield (
        "Speed with a synonym in every line, draft over terms",
        f"{times['from terms'] / times['from draft']:.2f}",
    )


def confidence(translator: Translator, sources: list[str], references: list[str]) -> Rows:
    """A word of the sentence's own reference, against a word of another's that its own lacks."""
    draw = random.Random(0)
    cases = []
    for source, reference in zip(sources, references, strict=True):
        own, other = some_words(reference, 1, draw), some_words(draw.choice(references), 1, draw)
        if own and other and other[0] not in _WORD.findall(reference):
            cases.append((source, own, other))
    lines, *terms = zip(*cases, strict=True)
    fitting, misfitting = (
        np.array([result.terms[0].confidence or 0 for result in translator.translate(lines, terms=own)])
        for own in terms
    )
    area = np.mean(np.sign(fitting[:, None] - misfitting) + 1) / 2
    yield "Confidence, AUC", f"{area:.3f} on {len(cases)} pairs"
    yield (
        "Under 0.5, fitting and misfitting",
        f"{np.mean(fitting < 0.5):.0%}, {np.mean(misfitting < 0.5):.0%}",
    )


def speed(translator: Translator, sources: list[str], references: list[str]) -> Rows:
    draw = random.Random(0)
    terms = [some_words(reference, draw.randint(0, 4), draw) for reference in references]
    tasks = {
        start: functools.partial(translator.translate, sources, terms=terms, start=start)
        for start in ("draft", "terms")
    }
    times = interleaved(tasks, repeats=7)
    rate = len(sources) / times["draft"]
    yield (
        "Speed with 0 to 4 terms, draft over terms",
        f"{times['terms'] / times['draft']:.2f} ({rate:.0f} a second)",
    )


def reversed_terms(translator: Translator, path: Path, reference: Path) -> Rows:
    with path.open("rb") as stream:
        requests = list(read_lines(stream, "tsv"))
    lines, references = [request.text for request in requests], _lines(reference)
    terms = [[term.target for term in reversed(request.terms)] for request in requests]
    for start in ("draft", "terms"):
        yield (
            f"{path.name} reversed, from {start}",
            scored(translator.translate(lines, terms=terms, start=start), references),
        )


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("prefix")
    parser.add_argument("dictionary")
    parser.add_argument("--reversed", nargs=2, type=Path)
    args = parser.parse_args()
    reuse_freed_memory()
    translator = Translator.load(args.model)
    languages = {"source": translator.source, "target": translator.target}
    sources, references = (_lines(Path(f"{args.prefix}.{code}")) for code in languages.values())
    for rows in (
        orders(translator, sources, references),
        reversed_terms(translator, *args.reversed) if args.reversed else (),
        synonyms(translator, sources, Glossary.load(args.dictionary, **languages)),
        confidence(translator, sources, references),
        speed(translator, sources, references),
    ):
        for name, value in rows:
            print(f"{name:<58}{value}", flush=True)


if __name__ == "__main__":
    main()
