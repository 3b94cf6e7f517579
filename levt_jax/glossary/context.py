"""The part of speech of an English word, as far as the words around it leave no doubt.

A term that is wrongly doubted goes unenforced, so every rule here asks for strong evidence. `File a claim`
is surely a verb, and `the file` surely not. `Open files` could be either, and so nothing is ruled out.
"""

import itertools
import re

from levt_jax.glossary.english import ADJECTIVE, ANY_PART, NOUN, VERB, PartsOfSpeech, is_gerund, is_past
from levt_jax.text.spans import Span

_COMMAND = re.compile(
    r"([A-Z][a-z]+)(?<![^s]s) (?:(?:up|down|on|off|out) )?"
    r"(?:the|an?|your|all|any|each|this|these|both|two) .*[.!]"
)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ARTICLES = _words("the a an my your his its our their another every")
_SINGULAR = _words("a an another every each this")
_QUANTIFIERS = _words("all many several some these those no any both few more two three multiple")
_OBJECTS = (_ARTICLES - {"every"}) | _words("this these those them him me us itself yourself")
_SUBJECTS = _words("we they he she")
_SUBJECTS_OR_OBJECTS = _words("i you it")
_PRONOUNS = _SUBJECTS | _SUBJECTS_OR_OBJECTS
_MODALS = _words("can could may might must shall should will would 'll")
_NEGATED = _words("cannot can't couldn't mustn't shouldn't won't wouldn't don't doesn't didn't")
_BE = _words("am is are was were be been being isn't aren't wasn't weren't 're 'm")
_HAVE = _words("has have had having hasn't haven't hadn't 've")
_FINITE = (_BE - {"be", "been", "being"}) | _MODALS | _NEGATED | _words("has have had does did")
_LINKING = _BE | _words("remain remains remained stay stays stayed become becomes became very too")
_QUESTION_WORDS = _words("what which who why how when where")
_CONJUNCTIONS = _QUESTION_WORDS | _words(
    "and or but if that because while unless until before after once so then whether as whenever than"
)
_BEFORE_NOUNS = _words("of for with from between by")
_PREPOSITIONS = _BEFORE_NOUNS | _words(
    "to in on at into onto near over under about without through against behind beside within up down out off"
)
_ADVERBS = _words("not never also just only simply always still already now often even then again first")
FUNCTION_WORDS = _OBJECTS | _FINITE | _CONJUNCTIONS | _PREPOSITIONS | _ADVERBS | _SUBJECTS | {"you", "it"}
_COMMON_ADJECTIVES = _words(
    "new old current same single small large big good bad whole entire main default different specific"
)
_NEVER_VERBS = _ADVERBS | _words(
    "all both half such quite next last later earlier twice many today tomorrow yesterday sure worth right"
)
_ADJECTIVES_WITHOUT_NOUNS = _words(
    "first second third last next previous same other latter former left right following above opposite "
    "one little few whole"
)

_OWN_PARTICIPLES = re.compile(
    "(?:re|un|pre|off|over|mis|up|broad|fore)?"
    "(?:set|put|cut|read|split|shut|run|hit|let|spread|cast|come|hurt)"
)
_PAST_OR_OTHER_WORD = _words(
    "left saw ground wound rose bit felt fell lay bore spoke shot thought rung stole drunk won sat led"
)
_NOUNS_IN_ING = _words(
    """building setting meeting bearing housing warning drawing heading painting meaning ending opening
    casing fitting coating rating listing reading recording booking training clothing padding spacing"""
)
_CONTROLS = _words("button command dialog menu option key tool icon function operation action mode")
_SAID_OF_ACTIONS = _words(
    "failed allowed permitted supported possible implemented complete completed successful cancelled canceled"
)
_PERIODS = _words("week month quarter year period session morning")
_NAMES_LIKE_PLURALS = _words("Windows Teams")
_BEFORE_PRODUCTS = _words("on for under with microsoft ms install start restart run runs running")
_COMMANDS = _words("open save delete create add remove edit close rename new")
"""What follows one of these at the start of a label is its object: `Open File`."""

_TOKEN = re.compile(r"\w+(?:-\w+)*(?:'t\b)?|(?<=\w)'(?:s|d|m|re|ve|ll)\b|\S")
_CLAUSE_ENDS = frozenset(["", *'.!?:;,()[]"“”•*–—'])
_REACH = 100
"""In characters to each side, so that a long line costs no more for each word than a short one."""


class Surroundings:
    """The words around a stretch of English text. Past the ends of the text stand empty words."""

    def __init__(self, text: str, span: Span) -> None:
        start, end = span
        before = _TOKEN.findall(text[max(0, start - _REACH) : start].replace("’", "'"))[::-1]
        after = _TOKEN.findall(text[end : end + _REACH].replace("’", "'"))
        self._written, self._word = text[start:end], text[start:end].lower()
        self._is_joined = bool(re.search(r"\w[-/]$", text[max(0, start - 2) : start])) or (
            text[end : end + 1] in ("-", "/")
        )
        self._opens = not before or before[0] in _CLAUSE_ENDS - {","} or before[0] == "-"
        clause = [
            *itertools.takewhile(lambda word: word not in _CLAUSE_ENDS, before),
            *itertools.takewhile(lambda word: word not in _CLAUSE_ENDS, after),
        ]
        self._in_title = len(clause) > 1 and all(
            not word[0].islower() or word in _ARTICLES | _PREPOSITIONS | {"and", "or"} for word in clause
        )
        # Within a sentence, `A` is a letter and `May` a month.
        self._before = [
            word
            if word in ("A", "May") and earlier not in _CLAUSE_ENDS and not self._in_title
            else word.lower()
            for word, earlier in itertools.pairwise([*before, ""])
        ] + [""] * 4
        self._after = [word if word == "A" else word.lower() for word in after] + [""] * 2
        self._past_adverbs = list(itertools.dropwhile(_is_adverb, self._before))

    def parts(self, *, inflected: bool) -> PartsOfSpeech:
        """What the stretch can be.

        Args:
            inflected: It is taken for a form of an entry, and is not the entry as written.
        """
        word = self._word
        if not word.isalpha():  # `A hot dog stands here` is not about a `hot dog stand`.
            is_clause = inflected and word.endswith("s") and self._before[0] in _SINGULAR
            return VERB if is_clause and self._after[0] in _OBJECTS | _PREPOSITIONS else ANY_PART
        if inflected and word in _PAST_OR_OTHER_WORD:
            return VERB if self._is_past_verb() else NOUN | ADJECTIVE
        is_label = self._before[0] in _COMMANDS and not self._before[1]
        if self._is_joined or (self._is_marked_by_its_capital() and not is_label):
            return ANY_PART
        if is_gerund(word):
            return self._gerund_parts(inflected)
        if is_past(word) and word not in _PAST_OR_OTHER_WORD:  # But `to found a firm` is not from `find`.
            return NOUN if inflected and word == "found" and self._is_infinitive() else ANY_PART
        if self._is_verb():
            return VERB
        return self._nominal_parts()

    def is_common_word(self, *, inflected: bool) -> bool:
        """Whether what is spelt like a name only has its capital from a sentence's start or a title."""
        word, previous, following = self._word, self._before[0], self._after[0]
        if not (self._written[0].isupper() and word.isalpha()):
            return False
        if self._is_marked_by_its_capital() or self._is_joined:
            return False
        if word in _MODALS:
            return following in ("be", "not") or (following if self._opens else previous) in _PRONOUNS
        if self._opens:
            return inflected or (word.endswith("s") and following in ("are", "were", "have"))
        return word.endswith("s") and previous in _QUANTIFIERS and self._ends_its_phrase()

    def is_name(self) -> bool:
        """Whether what looks like a plural is a name: `on Windows`, but not `the Windows menu`."""
        return (
            self._written in _NAMES_LIKE_PLURALS
            and self._is_marked_by_its_capital()
            and (self._before[0] in _BEFORE_PRODUCTS or self._after[0][:1].isdigit())
        )

    def _is_marked_by_its_capital(self) -> bool:
        """A name, or a label that is quoted as in `the Save button`, is outside the sentence's grammar."""
        return self._written[0].isupper() and not self._opens and not self._in_title

    def _is_verb(self) -> bool:
        word, (previous, earlier, *_) = self._word, self._past_adverbs
        if _is_adverb(word) or word in _NEVER_VERBS or word.endswith(("ness", "ity", "ation")):
            return False
        opens_clause = earlier in _CLAUSE_ENDS or earlier in _CONJUNCTIONS
        if previous in _SUBJECTS or (previous in _SUBJECTS_OR_OBJECTS and opens_clause):
            return True
        if not _ends_in_s(word):
            follows = previous in _CLAUSE_ENDS or previous in ("and", "or")
            return self._is_infinitive() or (follows and self._has_object())
        # `The pump drives the belt`, but not `For large files the limit applies`.
        subject = list(itertools.takewhile(lambda word: word not in _CLAUSE_ENDS, self._past_adverbs))
        has_subject = (
            len(subject) in (2, 3)
            and subject[-1] in _SINGULAR | {"the"}
            and FUNCTION_WORDS.isdisjoint(subject[:-1])
        )
        return (has_subject or self._opens or previous in ("this", "which", "that")) and self._has_object()

    def _is_infinitive(self) -> bool:
        previous, earlier, *_ = self._past_adverbs
        is_negated = self._before[0] == "not"
        if previous in _NEGATED or previous == "please" or (previous in ("do", "does", "did") and is_negated):
            return True
        if previous in _MODALS:  # Not in `Can water get in?` or `a can opener`.
            return is_negated or earlier not in _CLAUSE_ENDS | _CONJUNCTIONS | _ARTICLES
        return previous == "to" and self._has_object()

    def _has_object(self) -> bool:
        """A subject is no object: `Date the bill was paid`."""
        first, second, *_ = self._after
        if first not in _OBJECTS and not (first in ("all", "it") and self._opens):
            return False
        # `Side a:`, `Sales this month`, `Time it takes`
        if first == "a" and second in _CLAUSE_ENDS:
            return False
        if (first == "this" and second in _PERIODS) or (first == "it" and _ends_in_s(second)):
            return False
        ends = _CLAUSE_ENDS | _CONJUNCTIONS | _PREPOSITIONS | _SUBJECTS | {"you"}
        return _FINITE.isdisjoint(itertools.takewhile(lambda word: word not in ends, self._after))

    def _is_past_verb(self) -> bool:
        previous = self._past_adverbs[0]
        if self._is_joined or self._is_infinitive() or previous in _ARTICLES | _CLAUSE_ENDS | _PREPOSITIONS:
            return False
        helpers = _PRONOUNS | _HAVE | _BE | {"who"}
        return previous in helpers or self._after[0] in _OBJECTS

    def _gerund_parts(self, inflected: bool) -> PartsOfSpeech:
        previous = self._past_adverbs[0]
        leads_verb = previous in _BE | _PREPOSITIONS | _CONJUNCTIONS
        if not inflected:
            is_verb = (leads_verb or previous in _CLAUSE_ENDS) and self._has_object()
            return VERB | ADJECTIVE if is_verb else ANY_PART
        is_determined = self._is_determined() or previous in _SINGULAR
        if self._word in _NOUNS_IN_ING and self._after[0] not in _OBJECTS | {"of", "up"}:
            stands_alone = self._after[0] in _CLAUSE_ENDS | _FINITE and not leads_verb
            return NOUN if is_determined or stands_alone else ANY_PART
        return ANY_PART

    def _nominal_parts(self) -> PartsOfSpeech:
        """For a word that is not surely a verb: whether it is surely none, and whether surely a noun."""
        word, previous, following = self._word, self._before[0], self._after[0]
        may_be_participle = _OWN_PARTICIPLES.fullmatch(word) or word in _PAST_OR_OTHER_WORD
        if following in _CONTROLS or following in _OBJECTS:
            return ANY_PART
        if self._is_determined():
            if not self._ends_its_phrase():
                return ANY_PART if may_be_participle else NOUN | ADJECTIVE
            is_elliptical = word in _ADJECTIVES_WITHOUT_NOUNS or word.endswith("est") or following == ","
            return NOUN | ADJECTIVE if is_elliptical else NOUN
        if _ends_in_s(word) and (previous in _BEFORE_NOUNS or previous in _QUANTIFIERS):
            return NOUN | ADJECTIVE
        if may_be_participle:
            return ANY_PART
        is_subject = self._opens and (
            following in _FINITE or (following == "not" and is_past(self._after[1]))
        )
        if is_subject and _SAID_OF_ACTIONS.isdisjoint(self._after[:4]):  # German has a verb in `Save failed`.
            return NOUN | ADJECTIVE
        is_object = previous in _COMMANDS and not self._before[1] and self._ends_its_phrase()
        is_nominal = is_object or previous == "of" or self._past_adverbs[0] in _LINKING
        return NOUN | ADJECTIVE if is_nominal else ANY_PART

    def _is_determined(self) -> bool:
        """Whether it follows an article, perhaps with an adjective between."""
        previous, earlier, *_ = self._before
        is_adjective = previous in _COMMON_ADJECTIVES or previous.endswith("ed")
        return previous in _ARTICLES or (earlier in _ARTICLES and is_adjective and not _ends_in_s(self._word))

    def _ends_its_phrase(self) -> bool:
        return self._after[0] in _FINITE or self._after[0] in ("", ".", "!", "?", ",", ";", "of")


def _is_adverb(word: str) -> bool:
    is_noun_or_verb = word.endswith(("pply", "eply", "mply", "tiply", "mbly", "mily", "fly", "july", "rely"))
    return word in _ADVERBS or (word.endswith("ly") and not is_noun_or_verb)


def _ends_in_s(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us"))


def is_instruction(sentence: str) -> bool:
    """Whether it is a whole sentence that begins with a verb and its object: `Switch off the engine.`"""
    if sentence.startswith(("Do not ", "Don't ", "Don’t ", "Never ", "Always ")):
        return sentence.endswith((".", "!"))
    found = _COMMAND.fullmatch(sentence)
    verb = found[1].lower() if found else ""
    return bool(found) and verb not in FUNCTION_WORDS and not is_gerund(verb)
