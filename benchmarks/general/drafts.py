"""`en-de` with and without the drafts of a Levenshtein model, one sentence at a time."""

import functools
from collections.abc import Sequence

from benchmarks.speed.timing import interleaved
from levt_jax import Constraint, Translator

Sentences = Sequence[tuple[str, Sequence[Constraint]]]


def agreement(drafter: str, sentences: Sentences) -> str:
    """In float32: how many texts are those of greedy search, and how many passes the drafts save."""
    (lines, terms), translator = zip(*sentences, strict=True), Translator.load("en-de")
    plain, drafted = (
        translator.translate(lines, terms=terms, precision="float32", draft_model=name)
        for name in (None, drafter)
    )
    same = sum(one.text == other.text for one, other in zip(plain, drafted, strict=True))
    before, after = (sum(one.passes for one in results) for results in (plain, drafted))
    return f"{same} of {len(lines)} texts are the same, in {after} passes for {before}: {before / after:.2f}"


def latency(drafter: str, sentences: Sentences) -> str:
    """From text to text. CTranslate2 has t5-small, greedy search and no terms."""
    from benchmarks.speed.ctranslate2_peer import Peer

    ours, alone = Translator.load("en-de"), Translator.load(drafter)
    peer = Peer("int8")
    systems = {
        "CTranslate2, int8": lambda lines, terms: peer.translate(lines, 1, 1),
        "en-de": ours.translate,
        "en-de with drafts": functools.partial(ours.translate, draft_model=drafter),
        drafter: alone.translate,
        "its drafts alone": functools.partial(alone.translate, max_rounds=0),
    }
    tasks = {
        (name, number): functools.partial(system, [line], terms=[terms])
        for number, (line, terms) in enumerate(sentences)
        for name, system in systems.items()
    }
    times = interleaved(tasks, repeats=2)
    means = {name: sum(times[key] for key in times if key[0] == name) / len(sentences) for name in systems}
    theirs = means["CTranslate2, int8"]
    return "\n".join(
        f"{name}: {seconds * 1e3:.0f} ms, {theirs / seconds:.2f} times CTranslate2's speed"
        for name, seconds in means.items()
    )
