"""Whether a term takes the place of the model's own word, or stands beside it."""

import random

from benchmarks.en_de.software import Software
from levt_jax import Constraint, Translator
from levt_jax.text.term_forms import occurrences

_SENTENCES = 800


def beside_own_word(model: str, software: Software) -> str:
    """A sentence gets one term: the dictionary's synonym for a word that the model wrote by itself."""
    source, dictionary, translator = random.Random(0), software.dictionary, Translator.load(model)
    lines = [english for english, _ in source.sample(software.sentences, _SENTENCES)]
    cases = []
    for plain in translator.translate(lines):
        options = [
            (plain.source, Constraint(source=words, target=word.lemma), link.word.lemma)
            for link, *others in dictionary.links(plain.source, plain.text)
            if not others and len(occurrences(plain.text, link.word.lemma, exact=False)) == 1
            for words in [plain.source[slice(*link.source)]]
            for word in sorted(dictionary.translations.get(dictionary.key(words), ()))
            if word.kind == link.word.kind and _are_unlike(word.lemma, link.word.lemma)
            if not occurrences(plain.text, word.lemma, exact=False)
        ]
        cases += [source.choice(options)] if options else []
    results = translator.translate([one[0] for one in cases], terms=[[one[1]] for one in cases], inflect=True)
    left = [
        one.text
        for one, (*_, own) in zip(results, cases, strict=True)
        if occurrences(one.text, own, exact=False)
    ]
    met = sum(term.applied for one in results for term in one.terms)
    return "\n".join(
        [*left, f"Of {len(cases)} terms, {met} are met, and {len(left)} have the old word left in"]
    )


def _are_unlike(one: str, other: str) -> bool:
    return one.lower() not in other.lower() and other.lower() not in one.lower()
