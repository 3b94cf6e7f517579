"""How often the checks flag people's translations, and how many planted faults they find.

    python benchmarks/false_alarms.py pairs.jsonl.gz --source en --target de

Each line of the file is a JSON object with a text under each language's code. Every finding on those pairs
counts as a false alarm, though some are the translators' own mistakes: `--show` prints them.
"""

import argparse
import gzip
import json
import random
import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from levt_jax.checks import findings
from levt_jax.checks.prose import prose_of

DIGIT_AFTER_SPACE = re.compile(r"(?<!\S)\d+(?=\s|\Z)")


def planted(
    source: str, translation: str, language: str, rng: random.Random
) -> Iterator[tuple[str, str, str]]:
    """Faulty translations, each with the fault's name and the kind of finding that it calls for."""
    words = translation.split()
    if (number := DIGIT_AFTER_SPACE.search(translation)) and number[0] in source:
        before, after = translation[: number.start()], translation[number.end() :]
        yield "a number changed", "number", f"{before}{int(number[0]) + rng.randint(1, 9)}{after}"
        yield "a number dropped", "number", before + after
    place = rng.randrange(len(words))
    yield "a number invented", "number", " ".join([*words[:place], str(rng.randint(2, 999)), *words[place:]])
    if source != translation and (count := len(prose_of(source, language).words)):
        yield f"the source copied, {'1 or 2' if count < 3 else '3 or more'} words", "untranslated", source
    loop = words[place : place + rng.randint(1, 3)]
    if all(word.isalpha() and len(word) > 1 for word in loop):
        yield "words said three times", "repetition", " ".join([*words[:place], *loop * 2, *words[place:]])
    if len(words) >= 12:
        yield "cut to a quarter, 12 words or more", "length", " ".join(words[: len(words) // 4])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--source", default="en")
    parser.add_argument("--target", default="de")
    parser.add_argument("--count", type=int, default=5000, help="how many pairs to draw")
    parser.add_argument("--show", action="store_true", help="print each false alarm")
    arguments = parser.parse_args()
    languages = arguments.source, arguments.target
    with (gzip.open if arguments.pairs.suffix == ".gz" else open)(
        arguments.pairs, "rt", encoding="utf-8"
    ) as lines:
        pairs = [(row[arguments.source], row[arguments.target]) for row in map(json.loads, lines)]
    rng = random.Random(0)
    pairs = [pair for pair in pairs if all(map(str.strip, pair))]
    pairs = rng.sample(pairs, min(arguments.count, len(pairs)))

    start = time.process_time()
    alarms = [(pair, found) for pair in pairs if (found := findings(*pair, *languages))]
    milliseconds = 1000 * (time.process_time() - start) / len(pairs)
    for pair, found in alarms if arguments.show else ():
        print(*pair, *(one.message for one in found), sep="\n", end="\n\n")
    print(f"False alarms: {len(alarms)} of {len(pairs)} pairs, {len(alarms) / len(pairs):.2%}")
    for kind, count in Counter(one.kind for _, found in alarms for one in found).most_common():
        print(f"  {kind}: {count}")
    print(f"Processor time: {milliseconds:.2f} ms a pair, with the loading of lexicons")

    tried: Counter[str] = Counter()
    caught: Counter[str] = Counter()
    for source, translation in pairs:
        for name, kind, faulty in planted(source, translation, arguments.source, rng):
            tried[name] += 1
            caught[name] += any(one.kind == kind for one in findings(source, faulty, *languages))
    print("Planted faults found:")
    for name in sorted(tried):
        print(f"  {name}: {caught[name]} of {tried[name]}, {caught[name] / tried[name]:.1%}")


if __name__ == "__main__":
    main()
