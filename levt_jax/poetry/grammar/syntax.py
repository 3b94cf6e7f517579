"""A finite-state grammar of French: which reading of a word may come next, and to what state it leads.

It knows agreement and what may stand beside what, which is where a search for rhyme and metre goes wrong. A
line may begin in mid-sentence, so it asks for no subject and no verb. It is lenient where it cannot tell.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from levt_jax.poetry.grammar.readings import WordReading

_UNSEEN = "?"
"""For a noun that may stand in an earlier line or clause. It has any gender and number."""

_ANYONE = "*"
"""For a subject that may also be of the first or second person, as that of `qui` may."""

_PRONOUN = "pronoun"
"""The form of a pronoun, with which no adjective agrees."""

_OPEN = ("pause", "coordinator", "conjunction")
_COMPLETE = ("noun", "verb", "adjective")


class State(NamedTuple):
    """What the words so far ask of the next.

    Attributes:
        after: The kind of the last word, adverbs apart. An adjective before its noun counts as `attribute`.
        form: The gender and number of the noun phrase that is being read.
        head: Only within a prepositional phrase: the form of the noun before it.
        subject: The person, number and gender of the clause's subject. Empty if it has none.
        verb: What the clause's last verb takes. None before the verb.
        preposition: What the last word takes, if it is a preposition.
        nested: A clause has begun within another, so the outer one may go on without a pause.
        is_waiting: The last word needs another.
    """

    after: str = "pause"
    form: str = ""
    head: str = ""
    subject: str = _UNSEEN
    verb: frozenset[str] | None = None
    preposition: frozenset[str] = frozenset()
    nested: bool = False
    is_waiting: bool = False

    @property
    def may_end(self) -> bool:
        return self.after in ("pause", *_COMPLETE) and not self.is_waiting

    def verb_takes(self, what: str) -> bool:
        return self.after in ("verb", "adjective") and what in (self.verb or ())

    def preposition_takes(self, what: str) -> bool:
        return self.after == "preposition" and what in self.preposition


Rule = Callable[[State, WordReading], Iterator[State]]


def _noun_phrase(state: State, form: str, person: str = "3") -> Iterator[State]:
    """The states in which a noun phrase may begin here: as an object, or as the subject."""
    if state.after == "preposition":
        yield state._replace(form=form, preposition=frozenset())
    elif state.after in ("verb", "adjective") or (state.after == "noun" and state.head):
        yield state._replace(form=form, head="")
    if state.after in _OPEN or (state.after in _COMPLETE and state.head and state.verb is None):
        subject = _ANYONE if state.after == "coordinator" else person and person + form[::-1]
        yield State(form=form, subject=subject, nested=state.nested)


def _determiner(state: State, word: WordReading) -> Iterator[State]:
    contracts = word.kind == "article" and word.form != "fs"  # `de le` is `du`.
    if not (contracts and state.preposition_takes("uncontracted")):
        yield from (own._replace(after="determiner") for own in _noun_phrase(state, word.form))
    if word.kind == "article" and state.after == "noun" and state.form == word.form:
        yield state._replace(after="superlative")


def _interrogative(state: State, word: WordReading) -> Iterator[State]:
    if state.after in (*_OPEN, "verb", "preposition"):
        yield State("determiner", word.form, head=_UNSEEN, subject=_ANYONE, nested=True)


def _contraction(state: State, word: WordReading) -> Iterator[State]:
    for own in _preposition(state, word):
        yield own._replace(after="determiner", form=word.form)


def _without_determiner(state: State, form: str) -> Iterator[State]:
    if state.after in ("pause", "coordinator"):
        yield State(form=form, subject=state.subject and "3" + form[::-1], nested=state.nested)
    elif state.preposition_takes("noun") or state.verb_takes("noun"):
        yield from _noun_phrase(state, form, person="")


def _noun(state: State, word: WordReading) -> Iterator[State]:
    if state.after in ("determiner", "attribute") and state.form == word.form:
        yield state._replace(after="noun")
    yield from (own._replace(after="noun") for own in _without_determiner(state, word.form))


def _time(state: State, word: WordReading) -> Iterator[State]:
    """A noun like `soir`, whose phrase may stand as if it had a preposition: `ce soir le vent souffle`."""
    for own in _noun(state, word):
        yield from (own, own._replace(head=own.head or _UNSEEN))


def _name(state: State, word: WordReading) -> Iterator[State]:
    if state.after in ("determiner", "attribute", "noun"):
        yield state._replace(after="noun")
    yield from (own._replace(after="noun", form=_UNSEEN) for own in _noun_phrase(state, "s"))


def _pronoun(state: State, word: WordReading) -> Iterator[State]:
    if state.after == "determiner":  # As in `l'un`.
        yield state._replace(after="noun")
    for own in _noun_phrase(state, word.form[1:], person=word.form[:1]):
        yield own._replace(after="noun", form=_PRONOUN)


def _adjective(state: State, word: WordReading) -> Iterator[State]:
    if state.after in ("determiner", "attribute") and state.form == word.form:
        yield from (state._replace(after=after) for after in ("attribute", "noun"))
    yield from (own._replace(after="attribute") for own in _without_determiner(state, word.form))
    yield from _qualifying(state, word)


def _qualifying(state: State, word: WordReading) -> Iterator[State]:
    """An adjective or a participle after its noun, after a verb like `être`, or on its own."""
    if state.after == "noun" and (state.form in (word.form, _UNSEEN) or state.head == word.form):
        yield state
    if state.after in _OPEN or state.preposition_takes("noun"):
        yield state._replace(after="adjective")
    if state.verb_takes("adjective") and (
        not state.verb_takes("subject") or _agrees(state.subject, word.form)
    ):
        yield state._replace(after="adjective")


def _agrees(subject: str, form: str) -> bool:
    """`vous` may be one person."""
    return subject == "2p" or all(mark in form for mark in subject[1:])


def _participle(state: State, word: WordReading) -> Iterator[State]:
    if state.verb_takes("participle") and (
        not state.verb_takes("subject") or _agrees(state.subject, word.form)
    ):
        yield state._replace(after="verb", verb=word.takes)
    yield from _adjective(state, word)


def _preposition(state: State, word: WordReading) -> Iterator[State]:
    if state.after in (*_OPEN, *_COMPLETE, "relative") or (state.after == "preposition" and not word.takes):
        head = state.head if state.head not in ("", _UNSEEN) else state.form if state.after == "noun" else ""
        yield state._replace(after="preposition", head=head or _UNSEEN, preposition=word.takes)


def _subject(state: State, word: WordReading) -> Iterator[State]:
    follows = state.head or state.nested or (state.form == _PRONOUN and state.verb is None)  # As in `moi je`.
    if state.after in (*_OPEN, "relative") or (state.after in _COMPLETE and follows):
        yield State("subject", subject=word.form, nested=state.nested)


def _takes_verb(state: State) -> Iterator[State]:
    """The states in which a finite verb may come next. The verb of an outer clause has any subject."""
    if state.after in (*_OPEN, "subject", "relative", "clitic") or (
        state.verb is None and state.after in _COMPLETE
    ):
        yield state
    if state.after in _COMPLETE and state.nested and state.verb is not None:
        yield State()


def _takes_infinitive(state: State) -> bool:
    after_object = state.after == "noun" and ("infinitive" if state.head else "object and infinitive") in (
        state.verb or ()
    )
    return (
        state.after in ("pause", "coordinator", "conjunction", "infinitive's clitic")
        or state.preposition_takes("infinitive")
        or state.verb_takes("infinitive")
        or after_object
    )


def _clitic(state: State, word: WordReading) -> Iterator[State]:
    yield from (own._replace(after="clitic") for own in _takes_verb(state))
    if _takes_infinitive(state) or state.preposition_takes("gerund"):
        yield state._replace(after="infinitive's clitic")


def _object(state: State, word: WordReading) -> Iterator[State]:
    """At the start of a clause, `nous` or `vous` before a finite verb can only be its subject."""
    yield from (own for own in _clitic(state, word) if own.after != "clitic" or state.after not in _OPEN)


def _negation(state: State, word: WordReading) -> Iterator[State]:
    if state.after == "infinitive's clitic":  # As in `ne pas vendre`.
        yield state


def _verb(state: State, word: WordReading) -> Iterator[State]:
    for own in _takes_verb(state):
        unseen = own.subject == _UNSEEN and (word.form[0] == "3" or word.kind == "inverted verb")
        if unseen or own.subject[:2] in (word.form, _ANYONE):
            yield State("verb", subject=own.subject, verb=word.takes, nested=own.nested)


def _imperative(state: State, word: WordReading) -> Iterator[State]:
    if state.after in ("pause", "coordinator", "clitic") and state.subject in (_UNSEEN, _ANYONE):
        yield State("verb", verb=word.takes)


def _infinitive(state: State, word: WordReading) -> Iterator[State]:
    if _takes_infinitive(state):
        yield State("verb", verb=word.takes, nested=state.nested or state.verb is None)


def _gerund(state: State, word: WordReading) -> Iterator[State]:
    if state.after in (*_OPEN, *_COMPLETE, "infinitive's clitic") or state.preposition_takes("gerund"):
        yield State("verb", verb=word.takes, nested=state.nested or state.verb is None)


def _enclitic(state: State, word: WordReading) -> Iterator[State]:
    if state.after in _COMPLETE:
        yield state


def _adverb(state: State, word: WordReading) -> Iterator[State]:
    if state.after == "superlative":
        yield state._replace(after="noun")
    elif state.after not in ("subject", "clitic"):
        yield state
    if state.after in (*_OPEN, "preposition", "determiner"):  # As in `de loin` and `le plus`.
        yield state._replace(after="adjective")


def _lead_in(state: State, word: WordReading) -> Iterator[State]:
    """An adverb like `très` or `jusque`, with which no line ends."""
    yield from (own._replace(is_waiting=True) for own in _adverb(state, word))


def _relative(state: State, word: WordReading) -> Iterator[State]:
    if state.after in (*_OPEN, *_COMPLETE, "preposition"):
        yield State("relative", subject=_ANYONE, nested=True)


def _conjunction(state: State, word: WordReading) -> Iterator[State]:
    if state.after in (*_OPEN, *_COMPLETE, "preposition"):
        yield State("conjunction", nested=True)


def _coordinator(state: State, word: WordReading) -> Iterator[State]:
    if state.after in _OPEN:
        yield state
    if state.after in _COMPLETE:
        yield State("coordinator", subject=_UNSEEN if state.verb is None else _ANYONE, nested=state.nested)
    if state.after == "attribute":
        yield state._replace(after="determiner")


def _pause(state: State, word: WordReading) -> Iterator[State]:
    if state.after in (*_OPEN, *_COMPLETE, "relative"):
        yield State()


RULES: dict[str, Rule] = {
    "determiner": _determiner,
    "article": _determiner,
    "interrogative": _interrogative,
    "contraction": _contraction,
    "noun": _noun,
    "time": _time,
    "name": _name,
    "pronoun": _pronoun,
    "adjective": _adjective,
    "participle": _participle,
    "preposition": _preposition,
    "subject": _subject,
    "clitic": _clitic,
    "object": _object,
    "negation": _negation,
    "verb": _verb,
    "inverted verb": _verb,
    "imperative": _imperative,
    "infinitive": _infinitive,
    "gerund": _gerund,
    "enclitic": _enclitic,
    "adverb": _adverb,
    "lead-in": _lead_in,
    "relative": _relative,
    "conjunction": _conjunction,
    "coordinator": _coordinator,
    "pause": _pause,
}
"""For each kind of reading, the states that it leads to. There are none if it may not come next."""


def next_states(state: State, reading: WordReading) -> Iterator[State]:
    if not (state.is_waiting and reading.kind == "pause"):
        yield from RULES[reading.kind](state._replace(is_waiting=False), reading)
