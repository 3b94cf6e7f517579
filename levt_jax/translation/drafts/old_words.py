"""Finding the word that a missing term must replace, where the glossary does not list it as deprecated.

The model is asked how it translates the term's source without the glossary. If the draft has that word, it
is the one. Lining the draft up with the model's whole translation is no substitute: the two often differ
in other places too, and then a word of the translator's is lost.
"""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

import regex

from levt_jax.requests import Request
from levt_jax.text.german import declined_stem
from levt_jax.text.german_lexicon import lemma
from levt_jax.text.german_verbs import conjugation
from levt_jax.text.term_forms import occurrences
from levt_jax.translation.locks import Lock

WordClass = Literal["noun", "verb", "adjective"]

_QUESTIONS: dict[WordClass | None, tuple[str, ...]] = {
    "noun": ("the {}", "{}", "for each {}", "a new {}"),
    "verb": ("You can {} it.", "I want to {} the file.", "{}"),
    "adjective": ("It is {}.", "The file is {}.", "{}"),
}
"""The German for each ends in the word that is asked about."""

_LAST_WORD = regex.compile(r"(?r)\p{L}+(?:-\p{L}+)*")


def word_class(word: str) -> WordClass | None:
    """Of a German dictionary form. None for a phrase."""
    if not regex.fullmatch(r"\p{L}+(?:-\p{L}+)*", word):
        return None
    if word.rpartition("-")[2].istitle():
        return "noun"
    return "adjective" if declined_stem(word) else "verb" if conjugation(word) else None


def dictionary_form(word: str, wanted: WordClass | None) -> str | None:
    """Of a word as it stands in a text, if it is of that class."""
    if wanted == "noun":
        start, hyphen, last = word.rpartition("-")
        form = start + hyphen + (lemma(last) or last)
    else:
        word = word.lower()
        form = (wanted == "adjective" and declined_stem(word)) or lemma(word) or word
    return form if wanted and word_class(form) == wanted else None


def with_old_words(
    requests: Sequence[Request],
    lacking: Callable[[Request], Sequence[Lock]],
    translate: Callable[[list[str]], list[str]],
) -> list[Request]:
    """Each request with the `old_words` that the model knows.

    Args:
        lacking: The terms that a request's draft lacks.
        translate: It uses no glossary, and is called at most once.
    """
    open_terms = [
        list(filter(_is_open, lacking(one))) if one.revise and one.draft else [] for one in requests
    ]
    questions = list(dict.fromkeys(text for own in open_terms for term in own for text in _questions(term)))
    answers = dict(zip(questions, translate(questions), strict=True)) if questions else {}

    def found(draft: str, terms: Sequence[Lock]) -> Iterator[tuple[str, str]]:
        for term in terms:
            last_words = filter(None, (_LAST_WORD.search(answers[text]) for text in _questions(term)))
            words = filter(None, (dictionary_form(word[0], word_class(term.text)) for word in last_words))
            in_draft = (word for word in words if occurrences(draft, word, exact=False))
            if (old := next(in_draft, None)) and not occurrences(term.text, old, exact=True):
                yield term.source or "", old

    return [
        dataclasses.replace(one, old_words=(*one.old_words, *found(one.draft or "", terms))) if terms else one
        for one, terms in zip(requests, open_terms, strict=True)
    ]


def _is_open(term: Lock) -> bool:
    return bool(term.lemmas and term.source and not term.replaces)


def _questions(term: Lock) -> list[str]:
    return [question.format(term.source) for question in _QUESTIONS.get(word_class(term.text), ())]
