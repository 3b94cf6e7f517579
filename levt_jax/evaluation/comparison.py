"""Every measure of several systems on one test set, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass

from levt_jax.evaluation.examples import Example
from levt_jax.evaluation.quality import RESAMPLES, Quality, Scorer
from levt_jax.evaluation.sentences import check_aligned
from levt_jax.evaluation.systems import SystemOutput
from levt_jax.evaluation.term_usage import (
    Counting,
    Share,
    count_terms,
    in_reference_order,
    in_source_order,
    insert_missing,
)


@dataclass(frozen=True, kw_only=True)
class Row:
    """One system's results.

    Attributes:
        all, with_terms: Quality on all sentences, and on those with terms if there are any.
        terms: Required occurrences that the output holds.
        in_reference_order: Sentences whose terms come in the reference's order.
    """

    label: str
    all: Quality
    with_terms: Quality | None
    terms: Share
    in_reference_order: Share
    sentences_per_second: float | None


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Its field names are the keys of the JSON report.

    Attributes:
        random_insertion: The first system with its missing terms inserted at random, if it misses any.
        terms_in_reference: Required occurrences that the reference itself holds.
        reference_in_source_order: Sentences whose reference has its terms in the source's order.
        reference_words: How many words of each reference were drawn as its terms, if they were.
    """

    systems: list[Row]
    random_insertion: Row | None
    sentences: int
    sentences_with_terms: int
    terms_in_reference: Share
    reference_in_source_order: Share
    signatures: dict[str, str]
    resamples: int
    seed: int
    reference_words: int | None = None

    @property
    def rows(self) -> list[Row]:
        return [*self.systems, self.random_insertion] if self.random_insertion else self.systems


def compare(
    outputs: Sequence[SystemOutput],
    examples: Sequence[Example],
    seed: int = 0,
    *,
    language: str | None = None,
    reference_words: int | None = None,
    counting: Counting = "written",
) -> Comparison:
    """The first output is the baseline of the significance tests and of random insertion."""
    for output in outputs:
        check_aligned(output.label, output.texts, "the reference", examples)
    references, terms = [one.reference for one in examples], [one.terms for one in examples]
    with_terms = [index for index, own in enumerate(terms) if own]
    baseline = outputs[0]
    inserted = insert_missing(baseline.texts, terms, seed, counting)
    control = [SystemOutput(f"{baseline.label} + random insertion", inserted)]
    scored = [*outputs, *(control if inserted != list(baseline.texts) else [])]

    scorer = Scorer(references, language)
    subsets = [range(len(examples)), with_terms] if with_terms else [range(len(examples))]
    qualities = scorer.score([output.texts for output in scored], subsets, seed)
    rows = [
        Row(
            label=output.label,
            all=qualities[0][index],
            with_terms=qualities[1][index] if with_terms else None,
            terms=count_terms(output.texts, terms, counting),
            in_reference_order=in_reference_order(output.texts, examples, counting),
            sentences_per_second=output.sentences_per_second,
        )
        for index, output in enumerate(scored)
    ]
    return Comparison(
        systems=rows[: len(outputs)],
        random_insertion=rows[-1] if len(rows) > len(outputs) else None,
        sentences=len(examples),
        sentences_with_terms=len(with_terms),
        terms_in_reference=count_terms(references, terms, counting),
        reference_in_source_order=in_source_order(examples, counting),
        signatures=scorer.signatures,
        resamples=RESAMPLES,
        seed=seed,
        reference_words=reference_words,
    )
