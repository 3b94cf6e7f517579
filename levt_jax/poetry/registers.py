"""A register: words to favour and words to avoid, as a bias on a model's logits."""

from pathlib import Path

import numpy as np
from jaxtyping import Float

from levt_jax.errors import LevtError
from levt_jax.files import read_at_most
from levt_jax.poetry.sounds.pronunciation import WORD
from levt_jax.text.encoding import decode
from levt_jax.text.tokenizer import Tokenizer

MAX_BYTES = 1 << 20

_BIAS = 3.0

# Each plain word, then what older verse says for it.
_PAIRS = {
    "en": """you:thou,thee your:thy,thine has:hath does:doth before:ere often:oft sadness:woe,grief,sorrow
        morning:morn,dawn evening:eve beautiful:fair girl:maid,maiden horse:steed valley:vale,dale see:behold
        among:amid,amidst under:beneath until:till sky:heaven,heavens house:dwelling,abode happy:blithe,merry
        sleep:slumber anger:wrath enemy:foe maybe:perchance kill:slay live:dwell wind:breeze,gale""",
    "fr": """pas:point,guère mort:trépas eau:onde colère:courroux,fureur autrefois:jadis,naguère aucun:nul
        ciel:cieux,firmament,azur maison:demeure,logis femme:dame,épouse mari:époux amour:flamme,ardeur
        visage:front,face bateau:navire,vaisseau cheval:coursier tristesse:peine,douleur,chagrin
        très:fort beaucoup:tant,maint rester:demeurer mourir:périr quand:lorsque matin:aurore,aube""",
    "de": """Kopf:Haupt Pferd:Ross Gesicht:Antlitz,Angesicht Frau:Weib,Dame Mädchen:Maid Junge:Knabe
        Frühling:Lenz schön:hold Wald:Hain Insel:Eiland immer:stets nie:nimmer früher:einst Kleid:Gewand
        Schmerz:Pein,Leid Freude:Wonne Zimmer:Gemach bekommen:empfangen aber:doch jetzt:nun Wut:Zorn""",
}
_NAMES = ("archaic", "plain")


def read_register(register: str | Path, language: str) -> dict[str, float]:
    """The bias of each word, for a name or for a file with a word a line. `-word` is one to avoid."""
    if register in _NAMES:
        if language not in _PAIRS:
            raise LevtError(f"There is no register '{register}' for '{language}'. Give a file of words.")
        bias = _BIAS if register == "archaic" else -_BIAS
        pairs = [pair.split(":") for pair in _PAIRS[language].split()]
        archaic = {old: bias for _, own in pairs for old in own.split(",")}
        return {plain: -bias for plain, _ in pairs} | archaic
    if not (path := Path(register).expanduser()).exists():
        raise LevtError(f"'register' must be archaic, plain or a file of words, and there is no file {path}.")
    too_large = f"{path} is over the limit of {MAX_BYTES >> 20} MB for a register."
    biases = {}
    text = decode(read_at_most(path, MAX_BYTES, too_large), str(path))
    for number, line in enumerate(text.splitlines(), 1):
        if entry := line.strip():
            if not WORD.fullmatch((word := entry.removeprefix("-")).replace("-", "")) and not word.isalpha():
                raise LevtError(
                    f"{path}, line {number}: give one word a line, such as woe, or -sad to avoid it."
                )
            biases[word] = _BIAS if word == entry else -_BIAS
    if not biases:
        raise LevtError(f"{path} has no words. Give one a line, such as woe, or -sad to avoid it.")
    return biases


def logit_bias(register: dict[str, float], tokenizer: Tokenizer) -> Float[np.ndarray, " vocab"]:
    """A register's bias on each piece. A word of several pieces is left out, as other words share them."""
    bias = np.zeros(tokenizer.target_size, np.float32)
    for word, value in register.items():
        for piece in {*tokenizer.encode_term(word), *tokenizer.encode_term(word.capitalize())}:
            if tokenizer.decode([piece])[0].lower() == word.lower():
                bias[piece] = value
    if register and not bias.any():
        raise LevtError("The register would change nothing: this model has none of its words as one piece.")
    return bias
