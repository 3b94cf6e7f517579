"""What a French word can be, from the Hunspell library and Grammalecte's dictionary for it."""

import ctypes
import ctypes.util
import threading
from pathlib import Path

FOLDERS = (Path("/usr/share/hunspell"), Path.home() / "Library" / "Spelling")

HOW_TO_GET = "Install libhunspell-1.7-0 and hunspell-fr."

_LONGEST_WORD = 64


class Hunspell:
    """One dictionary, through ctypes. The library keeps state between calls, hence the lock."""

    def __init__(self, library: str, dictionary: Path) -> None:
        self._library, self._lock = ctypes.CDLL(library), threading.Lock()
        self._library.Hunspell_create.restype = ctypes.c_void_p
        files = (bytes(dictionary.with_suffix(suffix)) for suffix in (".aff", ".dic"))
        self._handle = ctypes.c_void_p(self._library.Hunspell_create(*files))

    def analyses(self, word: str) -> list[list[str]]:
        """For each way to read the word, its lemma and then its tags: `["fleur", "nom", "fem", "pl"]`."""
        spelt, found = word[:_LONGEST_WORD].encode(errors="replace"), ctypes.POINTER(ctypes.c_char_p)()
        with self._lock:
            count = self._library.Hunspell_analyze(self._handle, ctypes.byref(found), spelt)
            texts = [found[index].decode(errors="replace") for index in range(count)]
            self._library.Hunspell_free_list(self._handle, ctypes.byref(found), count)
        return [[field[3:] for field in text.split() if field[:3] in ("st:", "po:", "is:")] for text in texts]


def find_french() -> Hunspell | None:
    """None if the library is not installed, or no French dictionary with parts of speech is."""
    if library := ctypes.util.find_library("hunspell-1.7"):
        for path in (folder / "fr.dic" for folder in FOLDERS):
            french = Hunspell(library, path) if path.is_file() else None
            if french and any("fem" in tags for tags in french.analyses("fleur")):
                return french
    return None
