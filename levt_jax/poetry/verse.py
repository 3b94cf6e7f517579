"""A translated poem, as plain data. Its form is read off the final text. Lines count from 1."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class VerseLine:
    """One translated line, with its source and how it sounds.

    Attributes:
        stress: For each syllable: 1 stressed, 0 unstressed, x either.
        rhyme: Its rhyme class: the sounds from the last stressed vowel on. None if they are not known.
        partners: The lines with which the scheme asks it to rhyme, whether or not it does.
        forced: The form got it a last word or a wording that the model finds very unlikely.
        faults: In French, the words at which its grammar seems to go wrong.
        guessed: Its words that no lexicon has, whose sound is a guess.
    """

    source: str
    text: str
    syllables: int
    stress: str
    rhyme: str | None
    partners: tuple[int, ...]
    forced: bool
    faults: tuple[str, ...] = ()
    guessed: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class KeyWord:
    """A source word that the dictionary translates.

    Attributes:
        demanded: Its priority made it a term.
        kept_as: The word of its line that is a form of one of `translations`, if there is one.
    """

    line: int
    source: str
    priority: float
    translations: tuple[str, ...]
    demanded: bool
    kept_as: str | None


@dataclass(frozen=True, kw_only=True)
class Concession:
    """A demand that the text does not meet. If `firm`, the caller made it, and not the genre."""

    demand: Literal["rhyme", "syllables", "stress", "key_word"]
    lines: tuple[int, ...]
    firm: bool
    reason: str


@dataclass(frozen=True, kw_only=True)
class Verse:
    """One translated poem. If it failed, `error` says why and it has no lines."""

    genre: str | None = None
    lines: tuple[VerseLine, ...] = ()
    key_words: tuple[KeyWord, ...] = ()
    given_up: tuple[Concession, ...] = ()
    warnings: tuple[str, ...] = ()
    error: str | None = None

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)
