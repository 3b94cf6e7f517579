"""sacreBLEU's BLEU and chrF, with paired bootstrap resampling (Koehn 2004)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import regex
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.metrics.base import Metric

from levt_jax.text.languages import primary
from levt_jax.text.words import UNSPACED, is_unspaced

RESAMPLES = 1000
MIN_SENTENCES = 30
"""Fewer get no p-value. Their resamples are so alike that any difference would look certain."""

_CHINESE = ("zh", "cmn", "yue")
_HAN = regex.compile(r"\p{Han}")
_SPACED_WORD = regex.compile(rf"(?V1)[\p{{L}}--[{UNSPACED}]]+")


@dataclass(frozen=True)
class Score:
    """`p` is the two-sided p-value of the difference from the first system, which itself has None."""

    value: float
    p: float | None = None


@dataclass(frozen=True)
class Quality:
    bleu: Score
    chrf: Score


class Scorer:
    """Scores outputs against one list of references.

    Args:
        language: That of the references. Without it, their script decides how BLEU finds their words.
    """

    def __init__(self, references: Sequence[str], language: str | None = None) -> None:
        tokenizer = _tokenizer(references, language and primary(language))
        self._metrics = {
            "bleu": BLEU(tokenize=tokenizer, force=True, references=[references]),
            "chrf": CHRF(references=[references]),
        }

    @property
    def signatures(self) -> dict[str, str]:
        return {name: metric.get_signature().format() for name, metric in self._metrics.items()}

    def bleu(self, output: Sequence[str]) -> float:
        return self._metrics["bleu"].corpus_score(output, None).score

    def chrf(self, output: Sequence[str]) -> float:
        return self._metrics["chrf"].corpus_score(output, None).score

    def score(
        self, systems: Sequence[Sequence[str]], subsets: Sequence[Sequence[int]], seed: int = 0
    ) -> list[list[Quality]]:
        """For each subset of the sentences, the quality of each system."""
        bleu, chrf = (_scores(metric, systems, subsets, seed) for metric in self._metrics.values())
        return [list(map(Quality, *pair)) for pair in zip(bleu, chrf, strict=True)]


def _tokenizer(references: Sequence[str], language: str | None) -> str:
    """Chinese has sacreBLEU's `zh`, which keeps Latin words and numbers whole.

    Other scripts without spaces are scored by character, since their tokenizers need a download.
    """
    if language in _CHINESE:
        return "zh"
    text = " ".join(references)
    unspaced = "".join(filter(is_unspaced, filter(str.isalpha, text)))
    # A character is about a word, so beside it a Latin word counts once, not once for each letter.
    if len(unspaced) <= len(_SPACED_WORD.findall(text)):
        return "13a"
    # Japanese has these characters too, but with kana between them.
    return "zh" if language != "ja" and len(_HAN.findall(unspaced)) > 0.9 * len(unspaced) else "char"


def _scores(
    metric: Metric, systems: Sequence[Sequence[str]], subsets: Sequence[Sequence[int]], seed: int
) -> Iterator[list[Score]]:
    # sacreBLEU's own resampling takes its seed from the environment, and finds equal outputs to differ
    # at p = 0.001. So only its sentence statistics are used, for which it has no public name.
    statistics = np.array([metric._extract_corpus_statistics(output, None) for output in systems])
    for subset in subsets:
        yield _bootstrap(metric, statistics[:, subset].astype(float), seed)


def _bootstrap(metric: Metric, statistics: np.ndarray, seed: int) -> list[Score]:
    """`statistics` has the axes system, sentence and count. All systems share each resample."""
    systems, sentences, _ = statistics.shape

    def scores(weights: np.ndarray) -> np.ndarray:
        return np.array(
            [metric._compute_score_from_stats(row).score for row in (weights @ statistics).tolist()]
        )

    observed = scores(np.ones(sentences))
    values = observed.tolist()
    if systems == 1 or sentences < MIN_SENTENCES:
        return list(map(Score, values))
    chance = np.random.default_rng(seed)
    draws = (chance.integers(sentences, size=sentences) for _ in range(RESAMPLES))
    resampled = np.array([scores(np.bincount(draw, minlength=sentences)) for draw in draws])
    difference = observed[1:] - observed[0]
    # Centred on zero, the resampled differences stand for those of two equally good systems.
    by_chance = resampled[:, 1:] - resampled[:, :1] - difference
    p = (1 + (abs(by_chance) >= abs(difference)).sum(axis=0)) / (1 + RESAMPLES)
    return list(map(Score, values, [None, *p.tolist()]))
