"""The words of a language: which exist, how common they are, and which carry meaning."""

import collections
import functools
import importlib
from collections.abc import Iterator
from types import ModuleType

from levt_jax.errors import LevtError
from levt_jax.text import languages

LANGUAGES = ("de", "en", "fr", "zh")

_FUNCTION_WORDS = {
    "en": """a about after against all also am among an and another any are as at be because been before being
        between both but by can cannot could did do does doth each either ere even every for from had has hast
        hath have he her here him his how i if in into is it its let may me might mine more most much must my
        neither no nor not now o of off oh on one only onto or other our out over shall shalt she should since
        so some such than that the thee their them then there these they thine this those thou though through
        thus thy till to too under until unto up upon us very was we were what when where whereas which while
        whilst who whom whose why will wilt with within without would ye yet you your yours yourself""",
    "fr": """a afin ai ainsi après as au aucun aucune aussi aux avaient avais avait avant avec avez avons c
        car ce ceci cela celle celles celui ces cet cette ceux chaque chez comme contre d dans de depuis des
        donc dont du dès elle elles en entre es est et eu il ils j je l la le les leur leurs lorsque m ma mais
        me mes mon même n ne ni nos notre nous on ont ou où par parce pas pendant plus pour puis qu quand que
        quel quelle quelles quelque quelques quels qui s sa sans se sera serait seront ses si soit son sont
        sous suis sur t ta te tel telle tes ton tous tout toute toutes très tu un une vers vos votre vous y à
        ça étaient était êtes être""",
    "de": """aber alle als also am an auch auf aus bei beim bin bis bist da das dass dein deine deinem deinen
        deiner dem den denn der des die dies diese diesem diesen dieser dieses doch du durch ein eine einem
        einen einer eines er es für gegen habe haben hast hat hatte ich ihr ihre ihrem ihren ihrer im in ins
        ist kein keine keinen man mein meine meinem meinen meiner mit nach nicht noch nur ob oder ohne sehr
        seine seinem seinen seiner sich sie sind so um und unser unsere unter vom von vor war was weil wenn
        wer werden wie wir wird wo zu zum zur über""",
    "zh": """不 与 且 乃 之 也 了 于 亦 以 你 其 则 又 只 吗 吧 呢 和 哉 在 地 她 它 就 已 彼 得
        我 所 把 无 是 有 此 焉 的 着 矣 而 者 被 这 那 都 他 兮 何 一 为 未 莫 自 相""",
}
_COORDINATORS = {
    "en": "and but nor or so then yet",
    "fr": "alors car et mais ni ou puis",
    "de": "aber denn doch oder und",
}
_RELATIVES = {
    "en": "than that where which who whom whose",
    "fr": "dont où qu que qui",
    "de": "als dass ob was weil wo",
}
_NEGATIONS = {
    "en": "cannot neither never no nobody none nor not nothing without",
    "fr": "aucun aucune guère jamais ni non nul nulle pas rien sans",
    "de": "kein keine keinem keinen keiner keines nicht nichts nie niemals niemand ohne weder",
}
_COMMON_WORDS = 30_000


def extra(name: str) -> ModuleType:
    """Imports a package of the extra `poetry`, or says how to install it."""
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise LevtError(f"Verse needs {error.name}: pip install 'levt-jax[poetry]'.") from None


class Lexicon:
    """One language's words, with their lemmas and frequencies. `lexicon` returns a shared one.

    Attributes:
        coordinators: Words like `and`, which stay at the front of a line whatever else moves there.
        links: The coordinators, and the other words that tie a phrase to what comes before it.
    """

    def __init__(self, language: str) -> None:
        self.language = language
        self.function_words = frozenset(_FUNCTION_WORDS[language].split())
        self.coordinators = frozenset(_COORDINATORS.get(language, "").split())
        self.links = self.coordinators | frozenset(_RELATIVES.get(language, "").split())
        self.negations = frozenset(_NEGATIONS.get(language, "").split())
        self._lemmas = None if language == "zh" else extra("simplemma")
        self.lemma = functools.lru_cache(1 << 17)(self._lemma)

    def knows(self, word: str) -> bool:
        if self._lemmas is None or word.lower() in self.function_words:
            return True
        return bool(word) and self._lemmas.is_known(word, self.language)

    def frequency(self, word: str) -> float:
        """A word's share of today's running text, or 0 if it is rare."""
        return self._frequencies.get(word.casefold(), 0.0)

    def common_words(self) -> list[str]:
        """The language's common content words, commonest first."""
        listed = extra("wordfreq").top_n_list(self.language, _COMMON_WORDS)
        words = (word for word in listed if word.isalpha() and word not in self.function_words)
        return [form for word in words if len(word) > 1 for form in self._spellings(word) if self.knows(form)]

    def inflections(self, lemma: str) -> list[str]:
        """The common words that have this lemma, commonest first."""
        return self._by_lemma.get(lemma, [])

    @functools.cached_property
    def _by_lemma(self) -> dict[str, list[str]]:
        forms = collections.defaultdict(list)
        for word in self.common_words():
            forms[self.lemma(word)].append(word)
        return dict(forms)

    @functools.cached_property
    def _frequencies(self) -> dict[str, float]:
        return extra("wordfreq").get_frequency_dict(self.language, "small")

    def _lemma(self, word: str) -> str:
        """The dictionary form, in lower case."""
        word = word if self.language == "de" else word.lower()
        lemma = self._lemmas.lemmatize(word, self.language) if self._lemmas and word else word
        return lemma.lower().replace("œ", "oe")

    def _spellings(self, word: str) -> Iterator[str]:
        """The frequency lists are case-folded, which in German hides both nouns and ß."""
        if self._lemmas is None or self.language != "de":
            yield word
            return
        for form in (word, word.capitalize()):
            lemma = self._lemmas.lemmatize(form, "de")
            if lemma[0].isupper() == form[0].isupper():
                yield form.replace("ss", "ß") if "ß" in lemma else form


_lexicon = functools.cache(Lexicon)


def lexicon(language: str) -> Lexicon:
    """The process's one `Lexicon` for a language tag. Refuses a language that verse does not support."""
    if languages.primary(language) not in LANGUAGES:
        raise LevtError(f"Verse is for English, French, German and Chinese, not for '{language}'.")
    return _lexicon(languages.primary(language))
