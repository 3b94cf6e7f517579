"""What the model does when it is only asked: terms, stand-ins and formality, with no second attempt."""

import random
from collections import Counter
from pathlib import Path

from levt_jax import Constraint
from levt_jax.engines.protocol import engine_for
from levt_jax.engines.scheduler import Scheduler
from levt_jax.importers.named import open_model
from levt_jax.requests import Request, Translation
from levt_jax.text.term_forms import occurrences
from levt_jax.translation.finishing import finished
from levt_jax.translation.options import Options
from levt_jax.translation.planning import Planner
from levt_jax.translation.segmenting import Segmenter
from levt_jax.translation.segments import Output
from recipes.en_de.address import formality
from recipes.en_de.corpus import Pair
from recipes.en_de.dictionary import Dictionary

_SENTENCES = 300


class FirstAttempts:
    """A translator without `Retries`."""

    def __init__(self, model: str | Path) -> None:
        self._bundle = open_model(model)
        self._engine = engine_for(self._bundle)

    def __call__(self, requests: list[Request], options: Options) -> list[tuple[Translation, list[Output]]]:
        tokenizer, manifest = self._bundle.tokenizer, self._bundle.manifest
        planner = Planner(tokenizer, manifest.source, manifest.target)
        segmenter = Segmenter(tokenizer, manifest, self._engine.capabilities, options)
        plans = [segmenter.segmented(planner.plan(request, options)) for request in requests]
        outputs = (
            Scheduler(self._engine).submit([one for plan in plans for one in plan.segments], options).result()
        )
        return [
            (finished(plan, outputs, tokenizer, options), [outputs[one] for one in plan.segments])
            for plan in plans
        ]


def terms(translate: FirstAttempts, pairs: list[Pair], dictionary: Dictionary) -> str:
    """A term a sentence. In every other one it is a synonym that the model's own translation lacks."""
    source = random.Random(0)
    pairs = source.sample([pair for pair in pairs if len(pair[0].split()) >= 6], 2 * _SENTENCES)
    plain = translate([Request(english) for english, _ in pairs], Options())
    requests, kinds = [], []
    for (english, german), (own, _) in zip(pairs, plain, strict=True):
        is_noun, is_unusual = len(requests) % 4 < 2, len(requests) % 2
        options = []
        for link, *others in dictionary.links(english, german):
            words = english[slice(*link.source)]
            synonyms = sorted(dictionary.translations.get(dictionary.key(words), ()))
            unusual = [
                word
                for word in synonyms
                if word.kind == link.word.kind and not occurrences(own.text, word.lemma, exact=False)
            ]
            if not others and (link.word.kind == "noun") == is_noun and (unusual or not is_unusual):
                options.append(
                    Constraint(
                        source=words, target=(source.choice(unusual) if is_unusual else link.word).lemma
                    )
                )
        if options and len(requests) < _SENTENCES:
            requests.append(Request(english, (source.choice(options),)))
            kinds.append("nouns" if is_noun else "verbs and adjectives")
    results = translate(requests, Options(inflect=True))
    used = Counter(kind for kind, (one, _) in zip(kinds, results, strict=True) if one.terms[0].applied)
    return "; ".join(f"{kind}: {used[kind]} of {count}" for kind, count in Counter(kinds).items())


def stand_ins(translate: FirstAttempts, pairs: list[Pair]) -> str:
    """A sentence is right if greedy search writes each stand-in, in an order that is allowed."""
    segments = [
        (output.retried is not None and output.retried.constrained)
        for _, outputs in translate([Request(english) for english, _ in pairs], Options(beam=1))
        for output in outputs
        if any(mark >= 0 for mark in output.marks)
    ]
    return f"{segments.count(False)} of {len(segments)} sentences"


def address(translate: FirstAttempts, pairs: list[Pair]) -> str:
    """On sentences whose reference addresses the reader."""
    lines = [english for english, german in pairs if formality(english, german) == "formal"][:_SENTENCES]
    figures = []
    for asked in ("formal", "informal"):
        results = translate([Request(line) for line in lines], Options(formality=asked))
        shown = Counter(formality(one.source, one.text) for one, _ in results)
        figures.append(f"{asked}: {shown[asked]} of {shown['formal'] + shown['informal']} that show one")
    return "; ".join(figures)
