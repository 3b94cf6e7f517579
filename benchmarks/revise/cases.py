"""Renamed terms, and people's translations that still have the old word."""

import functools
import itertools
import random
import tempfile
from dataclasses import dataclass
from pathlib import Path

from levt_jax.documents.accelerators import Accelerators
from levt_jax.documents.existing.plain_pairs import PlainPair
from levt_jax.errors import LineError
from levt_jax.glossary import Glossary
from levt_jax.text.german import noun_forms
from levt_jax.text.protected import find_protected
from levt_jax.text.spans import Span
from levt_jax.text.term_forms import occurrences
from levt_jax.text.words import is_whole
from recipes.en_de.corpus import TEST, VALIDATION, unseen_pairs

# The English term, its old translation and its new one. The two sets share no English term.
_VALIDATION_CHANGES = """
    file: die Datei, das Dokument           transaction: die Buchung, der Vorgang
    report: der Bericht, die Auswertung     invoice: die Rechnung, der Beleg
    window: das Fenster, die Ansicht        column: die Spalte, das Feld
    amount: der Betrag, die Summe           price: der Kurs, die Notierung
    budget: das Budget, der Haushaltsplan   currency: die Währung, das Zahlungsmittel
    period: die Periode, der Zeitraum       payment: die Zahlung, der Transfer
    date: das Datum, der Termin             customer: der Kunde, der Auftraggeber
    vendor: der Lieferant, der Zulieferer   setting: die Einstellung, die Vorgabe
    row: die Zeile, die Reihe
"""
_TEST_CHANGES = """
    folder: der Ordner, das Verzeichnis     identity: die Identität, das Profil
    list: die Liste, der Katalog            key: der Schlüssel, das Zertifikat
    value: der Wert, die Angabe             computer: der Rechner, die Maschine
    screen: der Bildschirm, die Anzeige     device: das Gerät, der Apparat
    error: der Fehler, die Störung          application: die Anwendung, das Programm
    button: der Knopf, die Schaltfläche     connection: die Verbindung, der Anschluss
    image: das Bild, die Grafik             attachment: der Anhang, die Anlage
    template: die Vorlage, das Muster       object: das Objekt, der Gegenstand
    message: die Nachricht, die Mitteilung  password: das Passwort, das Kennwort
    user: der Benutzer, der Anwender        recipient: der Empfänger, der Adressat
"""
_FEWEST_WORDS, _MOST_WORDS = 3, 60


@dataclass(frozen=True)
class Change:
    """A renamed term."""

    english: str
    old: str
    new: str
    changes_gender: bool

    @functools.cached_property
    def glossary(self) -> Glossary:
        """It demands the new word, and has the old one as deprecated."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "terms.csv")
            path.write_text(f"en,de,forbidden\n{self.english},{self.new},{self.old}\n", encoding="utf-8")
            return Glossary.load(path).for_languages("en", "de")


@dataclass(frozen=True)
class Case:
    """A source and its translation, both without accelerator marks and wrapping.

    Attributes:
        places: Where the translation has the old word, in any form.
    """

    change: Change
    source: str
    draft: str
    places: tuple[Span, ...]

    @property
    def kinds(self) -> list[str]:
        """What makes it hard."""
        words = [self.source[slice(*match.span)] for match in self.change.glossary.find(self.source)]
        forms = noun_forms(self.change.old)
        has_plural = any(word.lower() != self.change.english for word in words) or any(
            self.draft[slice(*place)] in {*forms.plurals, *forms.datives} - {self.change.old}
            for place in self.places
        )
        kinds = {
            "gender": self.change.changes_gender,
            "plural": has_plural,
            "compound": not all(is_whole(self.draft.replace("-", "x"), place) for place in self.places),
        }
        return [kind for kind, holds in kinds.items() if holds]


def cases(data: Path, *, test: bool, count: int = 200) -> list[Case]:
    """The changes take turns, so that no common term fills the set. No string comes twice."""
    pairs = [pair for name in (TEST if test else [VALIDATION]) for pair in plain_pairs(data, name)]
    pairs = [pair for pair in dict(pairs).items() if _FEWEST_WORDS <= len(pair[0].split()) <= _MOST_WORDS]
    random.Random(0).shuffle(pairs)
    by_change = [
        filter(None, map(functools.partial(_case, change), pairs))
        for change in _changes(_TEST_CHANGES if test else _VALIDATION_CHANGES)
    ]
    chosen: dict[str, Case] = {}
    for case in filter(None, itertools.chain.from_iterable(itertools.zip_longest(*by_change))):
        chosen.setdefault(case.source, case)
        if len(chosen) == count:
            break
    return list(chosen.values())


def plain_pairs(data: Path, name: str) -> list[tuple[str, str]]:
    """The strings of a held-out catalogue that the model has not seen elsewhere."""
    pairs = unseen_pairs(data, name)
    accelerators = Accelerators.used_in([english for english, _ in pairs], "en")
    plain = (PlainPair(english, german, accelerators) for english, german in pairs)
    return [(pair.source, pair.translation) for pair in plain]


def _changes(table: str) -> list[Change]:
    words = table.replace(":", "").replace(",", "").split()
    rows = (words[start : start + 5] for start in range(0, len(words), 5))
    return [Change(english, old, new, was != becomes) for english, was, old, becomes, new in rows]


def _case(change: Change, pair: tuple[str, str]) -> Case | None:
    source, draft = pair
    if change.english[:-1] not in source.lower():
        return None
    try:
        matches = change.glossary.find(source, skip=[one.span for one in find_protected(source)])
    except LineError:
        return None
    if all(match.doubt for match in matches) or occurrences(draft, change.new, exact=False):
        return None
    places = tuple(one.span for one in occurrences(draft, change.old, exact=False))
    return Case(change, source, draft, places) if places else None
