"""An imported model with and without hard terms: quality, and the faults of beam search.

python benchmarks/t5.py t5-small data/iate.414 data/wikt.727

Each data set is `PREFIX.en`, `PREFIX.de` and `PREFIX.terminology.tsv`, as Dinu et al. (2019) published them.
The term lists are in the GitHub repository mtresearcher/terminology_dataset. A list's second column names a
line of newstest2017, so this makes the English side, and `--echo ref` the German:

    sacrebleu -t wmt17 -l en-de --echo src > newstest2017.en
    awk -F '\\t' 'NR == FNR { line[FNR] = $0; next } { print line[$2] }' \\
        newstest2017.en iate.414.terminology.tsv > iate.414.en
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import regex
from sacrebleu.metrics import BLEU

from levt_jax import Constraint, Translator
from levt_jax.evaluation.term_lists import read_term_list
from levt_jax.evaluation.term_usage import find_terms
from levt_jax.machine import reuse_freed_memory
from levt_jax.text.words import whole_word_spans

SEARCHES = {
    "greedy, no terms": {"mode": "none", "beam": 1},
    "default, no terms": {"mode": "none"},
    "default, hard terms": {"mode": "hard"},
}

_WORD = regex.compile(r"\w+")


def runs_on(output: str, reference: str, terms: Sequence[str]) -> bool:
    """It has half as many words again as the reference, and at least five more."""
    ours, theirs = len(output.split()), len(reference.split())
    return ours >= max(1.5 * theirs, theirs + 5)


def repeats(output: str, reference: str, terms: Sequence[str]) -> bool:
    """A term, or a run of four words, recurs more often than the reference or the list has it."""

    def phrases(text: str) -> Counter[str]:
        words = _WORD.findall(text)
        runs = Counter(" ".join(words[start : start + 4]) for start in range(len(words) - 3))
        return runs | Counter({term: occurrences(text, term) for term in terms})

    allowed = phrases(reference) | Counter(terms)
    return any(count > max(1, allowed[phrase]) for phrase, count in phrases(output).items())


def dumps(output: str, reference: str, terms: Sequence[str]) -> bool:
    """Its last word belongs to a term, and the reference's does not."""

    def ends_with(text: str, term: str) -> bool:
        return any(not _WORD.search(text, end) for _, end in whole_word_spans(text, term))

    return any(ends_with(output, term) and not ends_with(reference, term) for term in terms)


def occurrences(text: str, term: str) -> int:
    return len(list(whole_word_spans(text, term)))


def scores(outputs: Sequence[str], references: Sequence[str], terms: Sequence[Sequence[Constraint]]) -> str:
    targets = [[term.forms[0] for term in own] for own in terms]
    rows = list(zip(outputs, references, targets, strict=True))
    present = sum(span is not None for spans in map(find_terms, outputs, terms) for span in spans)
    faults = [sum(fault(*row) for row in rows) / len(rows) for fault in (runs_on, repeats, dumps)]
    cells = [f"{BLEU().corpus_score(outputs, [references]).score:.2f}", f"{present}/{sum(map(len, terms))}"]
    return " | ".join(cells + [f"{rate:.1%}" for rate in faults])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", help="a folder written by `levt import hf`")
    parser.add_argument("prefixes", nargs="+", metavar="PREFIX")
    parser.add_argument("--outputs", type=Path, metavar="DIR", help="keep the translations here")
    args = parser.parse_args()
    reuse_freed_memory()
    translator = Translator.load(args.model)
    languages = (translator.source, translator.target)

    print("| Data | Search | BLEU | Terms | Runs on | Repeats | Dumps |\n" + "|---" * 7 + "|")
    for prefix in args.prefixes:
        sources, references = (Path(f"{prefix}.{code}").read_text("utf-8").splitlines() for code in languages)
        terms = read_term_list(Path(f"{prefix}.terminology.tsv"), languages)
        for name, options in SEARCHES.items():
            outputs = [result.text for result in translator.translate(sources, terms=terms, **options)]
            data = Path(prefix).name
            print(f"| {data} | {name} | {scores(outputs, references, terms)} |", flush=True)
            if args.outputs:
                path = args.outputs / f"{data}.{'-'.join(_WORD.findall(name))}.txt"
                path.write_text("".join(f"{output}\n" for output in outputs), "utf-8")


if __name__ == "__main__":
    main()
