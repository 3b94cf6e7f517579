"""Which weights an adapted model may get.

Weights on the line between the start's and the trained ones keep most of what was learned and much of what
was known before (Wortsman et al. 2022). A few such blends compete with the start on the held-out pairs.
"""

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Sequence

import jax
from flax import nnx

from levt_jax.adapting.rehearsal import translations
from levt_jax.adapting.report import Adaptation, Blend
from levt_jax.data.examples import TrainingExample
from levt_jax.evaluation.quality import Scorer
from levt_jax.storage.bundle import Bundle
from levt_jax.translator import Translator

SHARES = (1.0, 0.8, 0.65, 0.5, 0.25)


def blended(start: Bundle, trained: Bundle, share: float) -> Bundle:
    """Both must have the same vocabulary. All but the weights is the trained model's."""
    graph, weights, *rest = nnx.split(trained.model, nnx.Param, ...)
    first = jax.device_get(nnx.state(start.model, nnx.Param))
    mixed = jax.tree.map(lambda old, new: old + share * (new - old), first, jax.device_get(weights))
    return dataclasses.replace(trained, model=nnx.merge(graph, jax.device_put(mixed), *rest))


def compare(
    start: Bundle,
    trained: Bundle,
    held_out: Sequence[TrainingExample],
    before: Sequence[str],
    general: Sequence[TrainingExample],
    variety: str,
    show: Callable[[float, str], None],
) -> Adaptation:
    """`before` and the targets of `general` are the start's translations into `variety`, such as `de-CH`."""
    language, old = trained.manifest.target, [example.target for example in general]
    own_outputs, general_outputs = [list(before)], [old]
    for done, share in enumerate(SHARES):
        show(done / len(SHARES), "choosing the weights")
        translator = Translator(blended(start, trained, share))
        translator.use_few_shapes()
        results = translations(translator, [*held_out, *general], variety)
        texts = [result.text for result in results]
        own_outputs.append(texts[: len(held_out)])
        general_outputs.append(texts[len(held_out) :])
    scorer = Scorer([example.target for example in held_out], language)
    (qualities,) = scorer.score(own_outputs, [range(len(held_out))])
    switching = _switching(general, old)
    blends = [
        Blend(
            share,
            quality.chrf.value,
            quality.bleu.value,
            quality.chrf.p,
            Scorer(old, language).chrf(texts) if general else None,
            len(switching & _switching(general, texts)) / len(switching) if switching else 1.0,
        )
        for share, quality, texts in zip((0.0, *SHARES), qualities, general_outputs, strict=True)
    ]
    return Adaptation(len(held_out), blends)


def _switching(examples: Sequence[TrainingExample], texts: Sequence[str]) -> set[str]:
    """The sources whose translation depends on the formality that is asked for."""
    wordings = defaultdict(set)
    for example, text in zip(examples, texts, strict=True):
        wordings[example.source].add(text)
    return {source for source, own in wordings.items() if len(own) > 1}
