"""The figures of `en-de`. DATA is the folder of corpora that its card lists.

It must also hold `wmt_ende` and `terms_dinu2019`. `speed` needs the extra `benchmarks`.
Run that on one core, under `taskset -c 0`.
`strings` and `blind` write sheets for a judge, and `labels` counts the judgements.
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

from sacrebleu import corpus_bleu

from benchmarks.en_de import judging, unforced
from benchmarks.en_de.software import Software
from benchmarks.lines import read_lines
from benchmarks.speed.timing import in_turns
from levt_jax import Glossary, Translator
from levt_jax.evaluation.term_lists import read_term_list
from levt_jax.machine import reuse_freed_memory
from levt_jax.text.protected import find_protected

_GLOSSARY = 500
_T5 = ("--model", "hf:google-t5/t5-small", "--beam", 4, "--precision", "int8")


def speed(model: str, data: Path) -> str:
    from benchmarks.speed.ctranslate2_peer import Peer

    prefix = data / "terms_dinu2019/iate.414"
    lines, references = (read_lines(Path(f"{prefix}.{code}")) for code in ("en", "de"))
    terms, ours = read_term_list(Path(f"{prefix}.terminology.tsv"), ("en", "de")), Translator.load(model)
    peer = Peer("int8")
    tasks = {
        "with terms": lambda: [one.text for one in ours.translate(lines, terms=terms)],
        "without": lambda: [one.text for one in ours.translate(lines)],
        "CTranslate2": lambda: peer.translate(lines, 1, 32),
    }
    return "; ".join(
        f"{name}: {len(lines) / seconds:.1f}/s at {corpus_bleu(texts, [references]).score:.1f} BLEU"
        for name, (texts, seconds) in in_turns(tasks).items()
    )


def cost(model: str, software: Software) -> str:
    """Of 1,000 sentences, the time with the glossary from the references over the time without."""
    translator, glossary = Translator.load(model), Glossary.load(software.glossary_from_references(_GLOSSARY))
    lines = [english for english, _ in random.Random(0).sample(software.sentences, 1000)]
    timed = in_turns(
        {
            "with": lambda: translator.translate(lines, glossary=glossary),
            "without": lambda: translator.translate(lines),
        }
    )
    terms = sum(len(one.terms) for one in timed["with"][0]) / len(lines)
    passes = {name: sum(one.passes for one in results) for name, (results, _) in timed.items()}
    ratio = timed["with"][1] / timed["without"][1]
    return f"{ratio:.2f} times, with {terms:.1f} terms a sentence; passes {passes}"


def sentences(model: str, part: str) -> Iterator[str]:
    """Our own sentences with their glossary entries, for a reader to judge."""
    translator = Translator.load(model)
    rows = [row.split("\t") for row in read_lines(Path(__file__).with_name(f"sentences.{part}.tsv"))]
    for english, *entries in rows:
        glossary = Glossary(
            [(source, target) for source, _, target in (one.partition("=") for one in entries)]
        )
        (one,) = translator.translate([english], glossary=glossary)
        yield "\t".join([english, one.text, "; ".join(entries), "; ".join([*one.flags, *one.warnings])])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="for the translations")
    parser.add_argument(
        "parts",
        nargs="+",
        choices=(
            "software",
            "t5",
            "news",
            "unforced",
            "glossary",
            "cost",
            "blind",
            "strings",
            "labels",
            "exactness",
            "sentences",
            "speed",
        ),
    )
    parser.add_argument("--model", default="en-de")
    parser.add_argument(
        "--validation", action="store_true", help="use the validation strings, not the test set"
    )
    args = parser.parse_args()
    reuse_freed_memory()
    args.work.mkdir(parents=True, exist_ok=True)
    software, model = Software(args.data, args.work, args.validation), ("--model", args.model)
    for part in args.parts:
        if part == "software":
            print(software.scores("plain", *model))
        elif part == "t5":
            print(software.scores("t5-small", *_T5))
        elif part == "news":
            lines, references = (
                read_lines(args.data / f"wmt_ende/newstest2014.{code}") for code in ("en", "de")
            )
            texts = [one.text for one in Translator.load(args.model).translate(lines)]
            print(f"newstest2014: {corpus_bleu(texts, [references]).score:.1f} BLEU")
        elif part == "unforced":
            translate, pairs = unforced.FirstAttempts(args.model), software.sentences
            print("Terms:", unforced.terms(translate, pairs, software.dictionary))
            print(
                "Placeholders:",
                unforced.stand_ins(translate, [one for one in pairs if find_protected(one[0])]),
            )
            print("Formality:", unforced.address(translate, pairs))
        elif part == "glossary":
            glossary = ("--glossary", software.glossary_from_references(_GLOSSARY))
            print(software.scores("glossary", *model, *glossary), flush=True)
            print(software.scores("exact", *model, *glossary, "--no-inflect"))
        elif part == "cost":
            print(cost(args.model, software))
        elif part == "blind":
            rows = judging.blind_lines(software, args.model, software.blind_glossary(_GLOSSARY))
            print(judging.write_sheet(rows, args.work / "blind.sheet"))
        elif part == "strings":
            rows = judging.strings(software, {"en-de": model, "t5-small": _T5})
            print(judging.write_sheet(rows, args.work / "strings.sheet"))
        elif part == "labels":
            for sheet in sorted(args.work.glob("*.sheet")):
                print(sheet.stem, sorted(judging.tally(sheet).items()))
        elif part == "exactness":
            print(software.exactness(*model))
        elif part == "sentences":
            print(*sentences(args.model, "valid" if args.validation else "test"), sep="\n")
        else:
            print(speed(args.model, args.data))


main()
