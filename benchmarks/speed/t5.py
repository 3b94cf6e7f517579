"""t5-small here and in CTranslate2, with the same weights on the same news, from text to text."""

import functools
import json
import sys
from pathlib import Path

from sacrebleu import corpus_bleu

from benchmarks.lines import read_lines
from benchmarks.speed.ctranslate2_peer import Peer, t5_small
from benchmarks.speed.timing import Row, in_turns, interleaved
from levt_jax import Translator
from levt_jax.evaluation.term_lists import read_term_list
from levt_jax.evaluation.term_usage import find_terms
from levt_jax.importers.hf import import_hf
from levt_jax.machine import reuse_freed_memory

PRECISIONS = ("float32", "int8")
_PEER_BATCH = {("float32", 1): 128, ("int8", 1): 32, ("float32", 4): 64}
"""By precision and beam: the fastest that was found among 16 to 128 sentences."""


class Systems:
    """Each method gives a task that translates the lines and returns their texts."""

    def __init__(self) -> None:
        self._ours = Translator(import_hf(str(t5_small())))
        self._peers = {precision: Peer(precision) for precision in PRECISIONS}

    def ours(self, lines: list[str], **options: object) -> functools.partial[list[str]]:
        return functools.partial(lambda: [result.text for result in self._ours.translate(lines, **options)])

    def peer(self, lines: list[str], precision: str, beam: int) -> functools.partial[list[str]]:
        self._peers[precision].translate(lines[:2], beam, 2)
        return functools.partial(self._peers[precision].translate, lines, beam, _PEER_BATCH[precision, beam])


def in_batches(systems: Systems, lines: list[str], references: list[str]) -> list[Row]:
    speeds, bleu = {}, {}
    for precision in PRECISIONS:
        tasks = {
            "ours": systems.ours(lines, beam=1, precision=precision),
            "peer": systems.peer(lines, precision, 1),
        }
        for name, (texts, seconds) in in_turns(tasks).items():
            speeds[name, precision] = len(lines) / seconds
            bleu[name, precision] = corpus_bleu(texts, [references]).score

    def row(ours: str, theirs: str) -> Row:
        pair = (("ours", ours), ("peer", theirs))
        details = " against ".join(f"{speeds[key]:.1f}/s at {bleu[key]:.1f} BLEU" for key in pair)
        ratio = speeds[pair[0]] / speeds[pair[1]]
        return f"Greedy, in batches: our {ours} over CTranslate2's {theirs}", f"{ratio:.2f}", details

    return [row("float32", "float32"), row(max(PRECISIONS, key=lambda one: speeds["ours", one]), "int8")]


def one_by_one(systems: Systems, lines: list[str]) -> list[Row]:
    tasks = {}
    for number, line in enumerate(lines):
        for precision in PRECISIONS:
            tasks["ours", precision, number] = systems.ours([line], beam=1, precision=precision)
            tasks["peer", precision, number] = systems.peer([line], precision, 1)
    times, rows = interleaved(tasks, repeats=1), []
    for precision in PRECISIONS:
        ours, peer = (sum(times[name, precision, n] for n in range(len(lines))) for name in ("ours", "peer"))
        details = f"{ours / len(lines) * 1e3:.0f} ms against {peer / len(lines) * 1e3:.0f} ms"
        rows.append(
            (f"Greedy, one sentence: our {precision} over CTranslate2's", f"{peer / ours:.2f}", details)
        )
    return rows


def with_terms(systems: Systems, prefix: Path) -> list[Row]:
    lines, references = (read_lines(Path(f"{prefix}.{code}")) for code in ("en", "de"))
    terms = read_term_list(Path(f"{prefix}.terminology.tsv"), ("en", "de"))
    tasks = {
        "beam": systems.ours(lines, terms=terms, beam=4),
        "peer": systems.peer(lines, "float32", 4),
        "terms": systems.ours(lines, terms=terms, beam=1),
        "plain": systems.ours(lines, beam=1),
    }
    seconds, details = {}, {}
    for name, (texts, taken) in in_turns(tasks).items():
        seconds[name] = taken
        met = [span is not None for spans in map(find_terms, texts, terms) for span in spans]
        bleu = corpus_bleu(texts, [references]).score
        details[name] = (
            f"{len(lines) / seconds[name]:.1f}/s at {bleu:.1f} BLEU and {sum(met) / len(met):.0%} of terms"
        )
    return [
        (
            "Beam 4, float32: ours with hard terms over CTranslate2's without",
            f"{seconds['peer'] / seconds['beam']:.2f}",
            f"{details['beam']} against {details['peer']}",
        ),
        (
            "Beam 1, float32: our time with terms over without",
            f"{seconds['terms'] / seconds['plain']:.2f}",
            f"{details['terms']} against {details['plain']}",
        ),
    ]


def measure(data: Path) -> list[Row]:
    lines, references = (read_lines(data / f"wmt_ende/newstest2017.{code}")[::3] for code in ("en", "de"))
    systems = Systems()
    return [
        *in_batches(systems, lines, references),
        *one_by_one(systems, lines[::25]),
        *with_terms(systems, data / "terms_dinu2019/iate.414"),
    ]


if __name__ == "__main__":
    reuse_freed_memory()
    print(json.dumps(measure(Path(sys.argv[1]))))
