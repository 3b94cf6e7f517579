"""Scoring translated poems: quality, form, and the words that were kept. Only the text counts."""

import collections
import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from levt_jax.evaluation.quality import Quality, Scorer
from levt_jax.evaluation.report import aligned_table, score_text, share_text, versioned_json
from levt_jax.evaluation.term_usage import Share
from levt_jax.poetry.key_words.dictionary import Dictionary
from levt_jax.poetry.key_words.selection import term_for
from levt_jax.poetry.key_words.source_lines import SourceLine, SourceReader
from levt_jax.poetry.sounds.forms import FormOptions, VerseForm, form_for, rhyming
from levt_jax.poetry.sounds.pronunciation import Speech, Word, is_slant_rhyme, speech, stress_of

Poems = Sequence[Sequence[str]]
Lines = Sequence[Sequence[Word]]

TITLES = {
    "strict_rhyme": "Strict rhyme",
    "slant_rhyme": "Slant rhyme",
    "syllables": "Syllables",
    "stress": "Stress",
    "key_words": "Key words",
    "images": "Images",
    "allusions": "Allusions",
    "reference_words": "Reference words",
    "unknown_words": "Unknown words",
}
"""docs/evaluating.md defines each share."""


@dataclass(frozen=True)
class VerseRow:
    """One system's scores: BLEU and chrF, and each share that `TITLES` names."""

    label: str
    quality: Quality
    shares: dict[str, Share]


def score_poems(
    sources: Poems,
    references: Poems,
    outputs: Mapping[str, Poems],
    languages: tuple[str, str],
    options: FormOptions,
    dictionary: Dictionary | None,
    seed: int = 0,
) -> list[VerseRow]:
    """Scores each system's poems. An output has as many lines as its source; a reference has any number."""
    reader, target = SourceReader(languages[0], dictionary), speech(languages[1])
    poems = [[reader.read(line) for line in poem] for poem in sources]
    codes = reader.speech.language, target.language
    forms = [form_for([line.pronounced for line in poem], *codes, options) for poem in poems]
    wanted = [target.words(" ".join(reference)) for reference in references]

    def shares(output: Poems) -> dict[str, Share]:
        outcomes = collections.defaultdict(list)
        for poem, form, reference, texts in zip(poems, forms, wanted, output, strict=True):
            lines = [target.words(text) for text in texts]
            words = _word_outcomes(lines, poem, reference, target)
            for name, outcome in (*_form_outcomes(lines, form), *words):
                outcomes[name].append(outcome)
        return {name: Share.of(outcomes[name]) for name in TITLES}

    texts = [[" ".join(poem) for poem in output] for output in outputs.values()]
    (qualities,) = Scorer([" ".join(poem) for poem in references]).score(texts, [range(len(poems))], seed)
    return [
        VerseRow(label, own, shares(outputs[label])) for label, own in zip(outputs, qualities, strict=True)
    ]


def verse_json(rows: Sequence[VerseRow]) -> str:
    """The scores as JSON, with one object for each system."""
    plain = map(dataclasses.asdict, rows)
    systems = [{"label": row["label"], **row["quality"], **row["shares"]} for row in plain]
    return versioned_json({"systems": systems})


def verse_markdown(rows: Sequence[VerseRow]) -> str:
    """The scores as a Markdown table, without the columns that have nothing to count."""
    columns = [
        ["System", *(row.label.replace("|", r"\|") for row in rows)],
        ["BLEU", *(score_text(row.quality.bleu) for row in rows)],
        ["chrF", *(score_text(row.quality.chrf) for row in rows)],
        *([title, *(share_text(row.shares[name]) for row in rows)] for name, title in TITLES.items()),
    ]
    return "\n".join([*aligned_table([column for column in columns if any(column[1:])]), ""])


def _form_outcomes(lines: Lines, form: VerseForm) -> Iterator[tuple[str, bool]]:
    for group in form.groups:
        strict, ends = rhyming(group, lines), [lines[line][-1] for line in group if lines[line]]
        for line in group:
            yield "strict_rhyme", line in strict
            slant = bool(lines[line]) and any(is_slant_rhyme(lines[line][-1], end) for end in ends)
            yield "slant_rhyme", slant
    for stress in (stress_of(lines[line]) for line in form.counted):
        if form.metre.syllables:
            yield "syllables", len(stress) == form.metre.syllables
        if form.metre.stress:
            yield "stress", bool(stress) and not form.metre.clashes(stress)


def _word_outcomes(
    lines: Lines, poem: Sequence[SourceLine], reference: Sequence[Word], target: Speech
) -> Iterator[tuple[str, bool]]:
    written = {word.lemma for words in lines for word in words}
    wanted = {word.lemma for word in reference if word.content}
    yield from (("reference_words", lemma in written) for lemma in wanted)
    yield from (("unknown_words", not word.known) for words in lines for word in words)
    for source_line, words in zip(poem, lines, strict=True):
        for word in source_line.words:
            if word.entry and (term := term_for(word, target)):
                yield "key_words", term.kept_by(words) is not None
                if attested := term.lemmas & wanted:
                    yield "allusions" if word.allusive else "images", not attested.isdisjoint(written)
