"""The phonemes of a word, from the eSpeak NG library. A search asks for thousands, so it is no subprocess."""

import ctypes
import ctypes.util
import functools
import threading

from levt_jax.errors import LevtError

_NO_AUDIO, _DO_NOT_EXIT, _UTF8, _IPA = 2, 0x8000, 1, 2
_SEPARATOR = "|"
_MISSING = (
    "Pronunciation needs eSpeak NG. Install it with `apt-get install espeak-ng` or `brew install espeak-ng`."
)


class _Library:
    """eSpeak NG through ctypes. It has one voice at a time for the whole process, hence the lock."""

    def __init__(self) -> None:
        if not (name := ctypes.util.find_library("espeak-ng")):
            raise LevtError(_MISSING)
        self._library, self._voice, self._lock = ctypes.CDLL(name), "", threading.Lock()
        self._library.espeak_TextToPhonemes.restype = ctypes.c_char_p
        if self._library.espeak_Initialize(_NO_AUDIO, 0, None, _DO_NOT_EXIT) <= 0:
            raise LevtError(_MISSING)

    def transcribe(self, word: str, voice: str) -> str:
        with self._lock:
            if voice != self._voice and self._library.espeak_SetVoiceByName(voice.encode()):
                raise LevtError(f"eSpeak NG lacks its voice '{voice}'. Install its data files again.")
            self._voice, text = voice, ctypes.c_char_p(word.encode())
            mode = _IPA | ord(_SEPARATOR) << 8
            return (self._library.espeak_TextToPhonemes(ctypes.byref(text), _UTF8, mode) or b"").decode()


_library = functools.cache(_Library)


def phonemes(word: str, voice: str) -> list[str]:
    """A word's phonemes in IPA, with stress marks. A pause is empty, and a change of language is `(en)`.

    Only letters, digits and apostrophes reach the library, so no text can be taken for its markup.
    """
    plain = "".join(character for character in word if character.isalnum() or character == "'")
    return _library().transcribe(plain, voice).strip().replace(" ", _SEPARATOR).split(_SEPARATOR)
