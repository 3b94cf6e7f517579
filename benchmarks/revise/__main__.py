"""Revising people's translations after a term is renamed, beside search and replace and translating afresh.

    python -m benchmarks.revise DATA [--test] [--model NAME] [--systems revise ...] [--dump FILE.jsonl]

DATA holds debian_ende. Without --test the strings are those of the validation program. Whether a revision is
fully right takes a judge, so --dump writes each case with every system's text.
"""

import argparse
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from benchmarks.revise.cases import Case, cases, plain_pairs
from benchmarks.revise.scores import has_the_term, search_and_replace, words_kept
from levt_jax.glossary import Glossary
from levt_jax.requests import Request
from levt_jax.revising.auditor import Auditor
from levt_jax.revising.usual_words import with_usual_words
from levt_jax.translation.options import Options
from recipes.en_de.corpus import TEST, VALIDATION

SYSTEMS = ("replace", "afresh", "revise", "unlisted")
"""The last revises with a glossary that does not name the old word."""


def outputs(
    system: str, drawn: Sequence[Case], model: str, catalogue: Sequence[tuple[str, str]]
) -> list[str]:
    """A line that fails keeps its old translation, as in `levt revise`."""
    if system == "replace":
        return list(map(search_and_replace, drawn))
    from levt_jax.translator import Translator

    translator = Translator.load(model)
    pending = []
    for change in dict.fromkeys(case.change for case in drawn):
        own = [case for case in drawn if case.change == change]
        drafts = [None if system == "afresh" else case.draft for case in own]
        requests = [
            Request(case.source, draft=draft, revise=True) for case, draft in zip(own, drafts, strict=True)
        ]
        options = Options(glossary=change.glossary)
        if system == "unlisted":
            options = Options(glossary=Glossary({change.english: change.new}).for_languages("en", "de"))
            others = [
                Request(source, draft=text)
                for source, text in catalogue
                if change.english[:-1] in source.lower()
            ]
            translations, auditor = (text for _, text in catalogue), Auditor("en", "de", options)
            requests = with_usual_words([*requests, *others], translations, auditor)[: len(own)]
        pending.append((own, translator.submit(requests, options)))
    texts = {case: one.text for own, work in pending for case, one in zip(own, work.result(), strict=True)}
    return [texts[case] or case.draft for case in drawn]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--test", action="store_true")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--model", default="en-de")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    parser.add_argument("--dump", type=Path)
    args = parser.parse_args()

    drawn = cases(args.data, test=args.test, count=args.count)
    names = TEST if args.test else [VALIDATION]
    catalogue = [pair for name in names for pair in plain_pairs(args.data, name)]
    kinds = Counter(kind for case in drawn for kind in case.kinds)
    print(f"{len(drawn)} entries: " + ", ".join(f"{count} {kind}" for kind, count in sorted(kinds.items())))
    records = [
        {
            "source": case.source,
            "draft": case.draft,
            "change": f"{case.change.english}: {case.change.old} -> {case.change.new}",
            "kinds": case.kinds,
        }
        for case in drawn
    ]
    for system in args.systems:
        texts = outputs(system, drawn, args.model, catalogue)
        kept, fixed = map(sum, zip(*map(words_kept, drawn, texts), strict=True))
        print(
            f"{system}: the term changed in {sum(map(has_the_term, drawn, texts))}; "
            f"{kept} of {fixed} words kept, {kept / fixed:.1%}"
        )
        for record, text in zip(records, texts, strict=True):
            record[system] = text
    if args.dump:
        lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        args.dump.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
