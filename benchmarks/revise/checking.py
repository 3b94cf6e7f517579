"""`levt check` on people's translations: false alarms, planted faults, and its time beside polib's.

    python -m benchmarks.revise.checking DATA alarms|faults|speed [--test] [--show]

DATA holds debian_ende and ding_ende. Without --test the catalogue is the validation program's. Each goes
through the command as a PO file. Any finding on an unchanged translation counts as a false alarm, though some
are the translators' own mistakes: --show prints them, or the planted faults that were missed.
"""

import argparse
import contextlib
import io
import json
import random
import re
import resource
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import polib

from benchmarks.revise.cases import cases
from levt_jax.cli import main as levt
from recipes.en_de.corpus import VALIDATION, Pair, software_pairs, training_files
from recipes.en_de.dictionary import Dictionary

TEST = ("ui_kmail", "ui_python3-django")

# These share no code with the product.
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sd]\b|%\d\b(?!\$)|~[as]\b|\$?\{\w+\}")
_TAG = re.compile(r"</(\w+)>")
_NUMBER = re.compile(r"(?<!\S)\d+(?=\s|\Z)")
_ORDINARY_WORD = re.compile(r"(?<!\S)[A-Za-z][a-z]+(?=[.,:?]?(?:\s|\Z))")


def write_catalogue(path: Path, pairs: Iterable[Pair]) -> list[int]:
    """Returns the line of each entry."""
    header = 'msgid ""\nmsgstr "Language: de\\nContent-Type: text/plain; charset=UTF-8\\n"\n\n'
    entries = [f'msgid "{polib.escape(one)}"\nmsgstr "{polib.escape(other)}"\n\n' for one, other in pairs]
    path.write_text(header + "".join(entries), encoding="utf-8")
    return list(range(4, 4 + 3 * len(entries), 3))


def checked(pairs: Sequence[Pair], *flags: str) -> list[list[dict[str, str]]]:
    """The findings of each pair."""
    with tempfile.TemporaryDirectory() as folder:
        lines = write_catalogue(path := Path(folder, "de.po"), pairs)
        output = io.TextIOWrapper(io.BytesIO())
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(io.StringIO()) as log:
            if levt(["check", str(path), "--format", "jsonl", *flags]) > 1:
                raise SystemExit(log.getvalue())
    by_line = defaultdict(list)
    for record in map(json.loads, output.buffer.getvalue().splitlines()):
        by_line[record["line"]].append(record)
    return [by_line[line] for line in lines]


def false_alarms(data: Path, test: bool, show: bool) -> None:
    alarms, total = [], 0
    for name in TEST if test else [VALIDATION]:
        pairs = software_pairs(data, name)
        total += len(pairs)
        others = ([one for one in found if one["kind"] != "consistency"] for found in checked(pairs))
        alarms += filter(None, others)
    for found in alarms if show else ():
        print(found[0]["source"], found[0]["text"], *(one["message"] for one in found), sep="\n", end="\n\n")
    kinds = dict(Counter(one["kind"] for found in alarms for one in found))
    print(f"False alarms: {len(alarms)} of {total} entries, {len(alarms) / total:.2%}: {kinds}")


def planted(source: str, text: str) -> Iterator[tuple[str, str, str]]:
    """Faulty translations, each with the fault's name and the kind of finding that it calls for."""

    def replaced(found: re.Match[str], new: str) -> str:
        return text[: found.start()] + new + text[found.end() :]

    if (found := _PLACEHOLDER.search(text)) and source.count(found[0]) == text.count(found[0]):
        yield "a placeholder dropped", "placeholder", replaced(found, "")
        changed = {"%s": "%d", "%d": "%s", "~a": "~s"}.get(found[0]) or re.sub(r"\w+", "7", found[0], count=1)
        yield "a placeholder changed", "placeholder", replaced(found, changed.replace("(7)", "(wert)"))
        yield (
            "a placeholder broken by a space",
            "placeholder",
            replaced(found, f"{found[0][0]} {found[0][1:]}"),
        )
    if (found := _TAG.search(text)) and found[0] in source:
        yield "a tag dropped", "tag", replaced(found, "")
        yield "a tag changed", "tag", re.sub(rf"(</?){found[1]}\b", r"\1u", text)
    if (found := _NUMBER.search(text)) and found[0] in _NUMBER.findall(source):
        yield "a number changed", "number", replaced(found, str(int(found[0]) + 3))
        yield "a number dropped", "number", replaced(found, "")
    if source != text and (count := len(_ORDINARY_WORD.findall(source))):
        yield f"the source copied, {'1 or 2' if count < 3 else '3 or more'} words", "untranslated", source


def planted_faults(data: Path, test: bool, show: bool) -> None:
    """Up to 100 faults of each name in each catalogue, among its correct entries."""
    trials: list[tuple[str, Pair, bool]] = []
    for name in TEST if test else [VALIDATION]:
        pairs = list(dict(software_pairs(data, name)).items())
        random.Random(0).shuffle(pairs)
        by_fault = defaultdict(list)
        for source, text in pairs:
            for fault, kind, faulty in planted(source, text):
                by_fault[fault].append((kind, (source, faulty)))
        chosen = [(fault, kind, pair) for fault, own in by_fault.items() for kind, pair in own[:100]]
        # A second translation of a source, as under another accelerator key.
        second = [(source + " ", f"{text} (alt)") for source, text in pairs[-100:]]
        chosen += [("a second translation", "consistency", pair) for pair in second]
        results = checked([*pairs, *(pair for _, _, pair in chosen)])[len(pairs) :]
        for (fault, kind, pair), found in zip(chosen, results, strict=True):
            trials.append((fault, pair, any(one["kind"] == kind for one in found)))
    trials += _term_trials(data, test)
    for fault, pair, _ in (trial for trial in trials if show and not trial[2]):
        print(fault, *pair, sep="\n", end="\n\n")
    tried, caught = Counter(one[0] for one in trials), Counter(one[0] for one in trials if one[2])
    for fault in sorted(tried):
        print(f"  {fault}: {caught[fault]} of {tried[fault]}")
    print(f"Planted faults found: {caught.total()} of {tried.total()}, {caught.total() / tried.total():.1%}")


def _term_trials(data: Path, test: bool) -> Iterator[tuple[str, Pair, bool]]:
    """The translations of the revising benchmark, which have the old word for a renamed term."""
    drawn = cases(data, test=test)
    rows = dict.fromkeys(f"{one.change.english},{one.change.new},{one.change.old}\n" for one in drawn)
    with tempfile.TemporaryDirectory() as folder:
        (glossary := Path(folder, "terms.csv")).write_text(
            "en,de,forbidden\n" + "".join(rows), encoding="utf-8"
        )
        results = checked([(case.source, case.draft) for case in drawn], "--glossary", str(glossary))
    for case, found in zip(drawn, results, strict=True):
        messages = " ".join(one["message"] for one in found)
        yield "a term missing", (case.source, case.draft), f"should be '{case.change.new}'" in messages
        yield "a deprecated term", (case.source, case.draft), f"'{case.change.old}' is deprecated" in messages


def speed(data: Path, terms: str) -> None:
    """50,000 entries of the training programs with 5,000 terms, as whole processes, in processor time.

    The terms are nouns drawn from a `dictionary`, or the catalogue's own short `labels`. Those are a worst
    case: nearly every word of a source is then a term, and most entries have a finding.
    """
    names = [name for name in training_files(data) if name.startswith("ui_")]
    pairs = list({source: text for name in names for source, text in software_pairs(data, name)}.items())
    random.Random(0).shuffle(pairs)
    nouns = [
        (english, word.lemma)
        for english, word in Dictionary(data / "ding_ende" / "dictionary.tsv.gz").first.items()
        if word.lemma.istitle()
    ]
    labels = [
        (source.lower(), text)
        for source, text in pairs
        if all(re.fullmatch(r"[A-Za-zäöüß]{4,}(?: [a-z]+)?", side) for side in (source, text))
    ]
    glossaries = {"dictionary": random.Random(0).sample(nouns, 5000), "labels": labels[:5000]}
    with tempfile.TemporaryDirectory() as folder:
        write_catalogue(catalogue := Path(folder, "de.po"), pairs[:50_000])
        reading = _seconds("-c", "import polib, sys; polib.pofile(sys.argv[1])", str(catalogue))
        rows = "".join(f"{source}\t{target}\n" for source, target in glossaries[terms])
        (glossary := Path(folder, "terms.tsv")).write_text(rows, encoding="utf-8")
        checking = _seconds("-m", "levt_jax", "check", str(catalogue), "--glossary", str(glossary))
    print(f"polib: {reading:.1f} s; check: {checking:.1f} s, {checking / reading:.1f} times")


def _seconds(*arguments: str) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(
        [sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    print(*done.stderr.splitlines()[-1:], end="\n" if done.stderr else "")
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("measure", choices=("alarms", "faults", "speed"))
    parser.add_argument("--test", action="store_true")
    parser.add_argument("--show", action="store_true")
    parser.add_argument("--terms", choices=("dictionary", "labels"), default="dictionary")
    args = parser.parse_args()
    if args.measure == "speed":
        speed(args.data, args.terms)
    else:
        (false_alarms if args.measure == "alarms" else planted_faults)(args.data, args.test, args.show)


if __name__ == "__main__":
    main()
