"""`Poet`, the public way to translate poems."""

from collections.abc import Iterable
from pathlib import Path

from levt_jax.errors import LevtError
from levt_jax.importers.named import open_model
from levt_jax.poetry.grammar import hunspell
from levt_jax.poetry.grammar.checker import grammar_of
from levt_jax.poetry.key_words.dictionary import find_dictionary, how_to_get
from levt_jax.poetry.key_words.weighting import Weighting
from levt_jax.poetry.poems import in_verse_lines
from levt_jax.poetry.registers import logit_bias, read_register
from levt_jax.poetry.sounds.forms import FormOptions
from levt_jax.poetry.sounds.lexicon import lexicon
from levt_jax.poetry.verse import Verse
from levt_jax.poetry.versifier import VerseSettings, Versifier
from levt_jax.storage.bundle import Bundle
from levt_jax.storage.manifest import DEFAULT_MODEL
from levt_jax.translator import Translator


class Poet:
    """Translates poems, keeping key words, rhyme and metre. Make one with `Poet.load`, for one thread.

    Attributes:
        warnings: What is not installed, such as a dictionary, and how to get it.
    """

    def __init__(self, bundle: Bundle, dictionary: str | Path | None = None) -> None:
        if not isinstance(bundle, Bundle):
            raise LevtError("To open a model, call Poet.load().")
        source = lexicon(bundle.manifest.source).language
        self._target = lexicon(bundle.manifest.target).language
        warnings: list[str] = []
        found = find_dictionary(dictionary, source, self._target, warnings.append)
        missing = f"there is no dictionary, so there are no key words. {how_to_get(source, self._target)}"
        warnings = warnings if found else [missing]
        if self._target == "fr" and grammar_of("fr") is None:
            warnings.append(
                f"the French is not checked for grammar, so it has more faults. {hunspell.HOW_TO_GET}"
            )
        self.warnings: tuple[str, ...] = tuple(warnings)
        self._bundle, self._settings = bundle, VerseSettings(Weighting.load())
        self._versifier = Versifier(bundle, found, Translator(bundle).translate)

    @classmethod
    def load(cls, model: str | Path = DEFAULT_MODEL, *, dictionary: str | Path | None = None) -> "Poet":
        """Opens a built-in model or a model folder. The default dictionary is FreeDict's, if installed."""
        return cls(open_model(model), dictionary)

    def translate(
        self,
        poems: Iterable[str],
        *,
        genre: str | None = None,
        rhyme: str | None = None,
        syllables: int | None = None,
        stress: str | None = None,
        register: str | Path | None = None,
    ) -> list[Verse]:
        """One result for each poem, which is one string of lines. Blank lines in it are left out.

        A poem that fails has an `error`; a bad option raises. The options are the flags of `levt poem`.
        """
        poems = poems if isinstance(poems, str) else list(poems)
        if isinstance(poems, str) or not all(isinstance(poem, str) for poem in poems):
            raise LevtError("Give a list of poems, each one string with a line break after each line.")
        options = FormOptions(genre, rhyme, syllables, stress)
        if not self._versifier.counts_syllables and (syllables or stress or register):
            raise LevtError(
                "A Levenshtein model can rhyme and keep key words. For 'syllables', 'stress' or 'register', "
                "use an autoregressive one, such as an imported T5."
            )
        words = {} if register is None else read_register(register, self._target)
        bias = logit_bias(words, self._bundle.tokenizer)
        lines = (in_verse_lines(poem.splitlines()) for poem in poems)
        return [
            self._versifier.translate(own, options, self._settings, bias) if own else Verse() for own in lines
        ]
