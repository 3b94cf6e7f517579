"""The software strings that `en-de` has not seen, through `levt translate` as a user would give them."""

import contextlib
import functools
import io
import json
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import polib
from sacrebleu import corpus_bleu, corpus_chrf

from levt_jax.cli import main
from recipes.en_de.cleaning import sentence_pairs
from recipes.en_de.corpus import TEST, VALIDATION, Pair, software_pairs, unseen_pairs
from recipes.en_de.dictionary import Dictionary

PROSE = "doc_gnome-user-docs"

_PLACEHOLDER = re.compile(r"%[\d.$]*l?[sdiufg]|~[as]|\$?\{\w+\}|</?\w+>")
_EXACT: dict[str, Callable[[str], object]] = {
    "Placeholders": lambda text: sorted(_PLACEHOLDER.findall(text)),
    "Numbers": lambda text: sorted(re.sub(r"\D", "", one) for one in re.findall(r"\d+(?:[.,]\d+)*", text)),
    "Accelerator keys": lambda text: len(re.findall(r"_(?=[^\W_])", text)),
}


@dataclass
class Software:
    """The test set, or else the validation set. Translations are kept in `work`, under each run's name."""

    data: Path
    work: Path
    validation: bool = False

    @functools.cached_property
    def parts(self) -> dict[str, list[Pair]]:
        names = (VALIDATION,) if self.validation else TEST
        parts = {name: list(dict(unseen_pairs(self.data, name)).items()) for name in names}
        return {name: pairs[:: 3 if self.validation else 1] for name, pairs in parts.items()}

    @functools.cached_property
    def sentences(self) -> list[Pair]:
        """Cut into sentences and cleaned as the training text is."""
        pairs = ((name, pair) for name, own in self.parts.items() for pair in own)
        return [
            one for name, pair in pairs for one in sentence_pairs(*pair, catalogue=name.startswith("ui_"))
        ]

    @functools.cached_property
    def dictionary(self) -> Dictionary:
        return Dictionary(self.data / "ding_ende" / "dictionary.tsv.gz")

    def glossary_from_references(self, size: int) -> Path:
        """The commonest English words whose references mostly hold one German word, in dictionary forms."""
        counts = Counter(
            (self.dictionary.key(english[slice(*link.source)]), link.word.lemma)
            for english, german in self.sentences
            for links in self.dictionary.links(english, german)
            for link in links
        )
        occurrences = Counter(
            self.dictionary.key(word) for english, _ in self.sentences for word in english.split()
        )
        entries: dict[str, str] = {}
        for (source, target), count in counts.most_common():
            if len(entries) < size and count > occurrences[source] / 2:
                entries.setdefault(source, target)
        return self._glossary(f"references{size}", entries)

    def blind_glossary(self, size: int) -> Path:
        """The commonest English words, each with whichever of Ding's translations comes first."""
        words = Counter(
            self.dictionary.key(word) for english, _ in self.sentences for word in english.split()
        )
        known = [word for word, _ in words.most_common() if len(word) > 3 and word in self.dictionary.first]
        return self._glossary("blind", {word: self.dictionary.first[word].lemma for word in known[:size]})

    def scores(self, run: str, *flags: object) -> str:
        """The strings go through a PO file, so that accelerator keys and wrapping are treated as usual."""
        texts, summaries = {}, []
        for name, pairs in self.parts.items():
            texts[name], summary = self.translated(f"{run}.{name}", pairs, flags)
            summaries += [line for line in summary.splitlines() if ", line " not in line]
        outputs = [text for own in texts.values() for text in own]
        references = [german for pairs in self.parts.values() for _, german in pairs]
        figures = {"strings": len(outputs), "chrF": corpus_chrf(outputs, [references]).score}
        figures["BLEU"] = corpus_bleu(outputs, [references]).score
        if PROSE in texts:
            figures["prose BLEU"] = corpus_bleu(
                texts[PROSE], [[german for _, german in self.parts[PROSE]]]
            ).score
        return f"{run}: {json.dumps({key: round(value, 1) for key, value in figures.items()})} {summaries}"

    def exactness(self, *flags: object) -> str:
        """On 5,000 strings of the validation program, by patterns that share no code with the product."""
        pairs = list(dict(software_pairs(self.data, VALIDATION)).items())[:5000]
        texts, log = self.translated("exactness", pairs, flags)
        figures = []
        for kind, parts in _EXACT.items():
            own = [(english, text) for (english, _), text in zip(pairs, texts, strict=True) if parts(english)]
            wrong = [pair for pair in own if parts(pair[0]) != parts(pair[1])]
            figures.append(f"{kind}: {len(own) - len(wrong)} of {len(own)} the same; the others: {wrong}")
        return "\n".join([*figures, log.splitlines()[-1]])

    def translated(self, run: str, pairs: list[Pair], flags: tuple[object, ...]) -> tuple[list[str], str]:
        """The English through a PO file, and what the command said."""
        path, catalogue = self.work / f"{run}.po", polib.POFile(wrapwidth=0)
        catalogue.metadata = {"Language": "de", "Content-Type": "text/plain; charset=UTF-8"}
        catalogue.extend(polib.POEntry(msgid=english) for english, _ in pairs)
        catalogue.save(str(path))
        with contextlib.redirect_stderr(io.StringIO()) as log:
            status = main(["translate", str(path), "--output", str(path), *map(str, flags)])
        if status > 1:
            raise SystemExit(log.getvalue())
        path.with_suffix(".log").write_text(log.getvalue())
        return [entry.msgstr for entry in polib.pofile(str(path))], log.getvalue()

    def _glossary(self, name: str, entries: dict[str, str]) -> Path:
        path = self.work / f"{name}.tsv"
        path.write_text("".join(f"{source}\t{target}\n" for source, target in entries.items()))
        return path
