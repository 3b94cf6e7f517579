"""Checking a translated poem's final text against its form and its key words."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence

from levt_jax.poetry.grammar.checker import grammar_of
from levt_jax.poetry.key_words.selection import RankedWord
from levt_jax.poetry.sounds.forms import Demand, VerseForm, rhyming
from levt_jax.poetry.sounds.pronunciation import Speech, Word, stress_of
from levt_jax.poetry.verse import Concession, KeyWord, Verse, VerseLine


def audit(
    sources: Sequence[str],
    texts: Sequence[str],
    form: VerseForm,
    keys: Sequence[RankedWord],
    reasons: Mapping[Demand, str],
    forced: Collection[int],
    speech: Speech,
) -> Verse:
    """The report on the translated `texts`. Only `reasons` and the `forced` lines come from the search."""
    pronounced, grammar = [speech.words(text) for text in texts], grammar_of(speech.language)
    partners = {
        line: tuple(other + 1 for other in group if other != line) for group in form.groups for line in group
    }
    lines = tuple(
        VerseLine(
            source=source,
            text=text,
            syllables=len(stress_of(words)),
            stress=stress_of(words),
            rhyme="".join(words[-1].sound.rhyme) or None if words else None,
            partners=partners.get(line, ()),
            forced=line in forced,
            faults=tuple(grammar.faults(text)) if grammar else (),
            guessed=tuple(word.text for word in words if not word.known),
        )
        for line, (source, text, words) in enumerate(zip(sources, texts, pronounced, strict=True))
    )
    key_words = tuple(
        KeyWord(
            line=key.line + 1,
            source=key.word.text,
            priority=round(key.priority, 3),
            translations=key.term.forms,
            demanded=key.demanded,
            kept_as=word.text if (word := key.term.kept_by(pronounced[key.line])) else None,
        )
        for key in keys
    )
    unmet = list(_unmet_form(pronounced, form, reasons))
    return Verse(
        genre=form.genre.name,
        lines=lines,
        key_words=key_words,
        given_up=(*unmet, *(_lost_key_words(key_words) if form.chosen else ())),
        warnings=tuple(_shortfalls(form, unmet, key_words)),
    )


def _unmet_form(
    pronounced: Sequence[Sequence[Word]], form: VerseForm, reasons: Mapping[Demand, str]
) -> Iterator[Concession]:
    def concession(demand: Demand, fact: str) -> Concession:
        lines = tuple(line + 1 for line in demand.lines)
        reason = f"{fact}: {reasons.get(demand, 'the search found no line that meets it')}"
        return Concession(demand=demand.kind, lines=lines, firm=demand.kind in form.firm, reason=reason)

    for group in form.groups:
        if len(rhyming(group, pronounced)) < len(group):
            yield concession(Demand("rhyme", group), "no strict rhyme")
    for line in form.counted:
        stress = stress_of(pronounced[line])
        if form.metre.syllables not in (None, len(stress)):
            fact = f"{len(stress)} syllables, not {form.metre.syllables}"
            yield concession(Demand("syllables", (line,)), fact)
        if "stress" in form.firm and form.metre.clashes(stress):
            yield concession(Demand("stress", (line,)), f"its stress is {stress}")


def _lost_key_words(key_words: Sequence[KeyWord]) -> Iterator[Concession]:
    for key in key_words:
        if key.demanded and key.kept_as is None:
            forms = " or ".join(key.translations[:3])
            reason = f"'{key.source}': the model found no bearable place for {forms}"
            yield Concession(demand="key_word", lines=(key.line,), firm=False, reason=reason)


def _shortfalls(form: VerseForm, given_up: Sequence[Concession], keys: Sequence[KeyWord]) -> Iterator[str]:
    genre = form.genre
    if "rhyme" in form.firm and not form.groups:
        yield "it ends before the scheme repeats a letter, so nothing rhymes; blank lines separate poems"
    kept = sum(key.priority for key in keys if key.kept_as) / (sum(key.priority for key in keys) or math.nan)
    if form.chosen and kept < genre.semantic:
        yield f"it keeps {kept:.0%} of the key words' priority, under the genre's {genre.semantic:.0%}"
    demands = {
        "rhyme": sum(map(len, form.groups)),
        "syllables": len(form.counted) if form.metre.syllables else 0,
    }
    total = sum(count for kind, count in demands.items() if kind not in form.firm)
    lost = sum(len(one.lines) for one in given_up if not one.firm)
    if lost > form.allowance(total):
        yield f"it meets {1 - lost / total:.0%} of its formal demands, under the genre's {genre.formal:.0%}"
