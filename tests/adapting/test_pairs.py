"""Which pairs are learned from, held out and rehearsed. No model is needed."""

import dataclasses
import random
import types

import pytest

from levt_jax.adapting import misalignment, rehearsal
from levt_jax.adapting.cleaning import by_sentence, checked, split, unseen_sentences
from levt_jax.adapting.report import Adaptation, Blend
from levt_jax.data.examples import CorpusUnit, TrainingExample
from levt_jax.data.jsonl_file import JsonlFile, jsonl_line
from levt_jax.requests import Translation
from levt_jax.storage.manifest import find_folder, read_manifest
from tests import toy


def test_each_kind_of_unfit_pair_is_told():
    cases = [
        ("Open the file", "Datei öffnen", None),
        ("Open the file", "Datei öffnen", "duplicate"),
        ("Open the file", "Die Datei öffnen", None),
        ("%d file", "Eine Datei", None),
        ("Status", "Status", None),
        ("Quit", "", "empty"),
        ("Wait 30 seconds", "45 Sekunden warten", "misaligned"),
        ("Save", "%s konnte nicht als %s gespeichert werden", "misaligned"),
        ("The account cannot be deleted while it still has transactions.", "Konto", "misaligned"),
        ("The file could not be opened for you.", "The file could not be opened for you.", "untranslated"),
    ]
    units = [CorpusUnit(TrainingExample(source, target), "a.po", 1) for source, target, _ in cases]
    assert [unit.fault for unit in checked(units, "en", "de")] == [fault for *_, fault in cases]


def test_no_held_out_source_is_trained_on_in_any_spelling():
    sources = sorted({source for source, _ in toy.pairs(400)})
    examples = [TrainingExample(text, "x") for one in sources for text in (one, f"{one.upper()}..")]
    rest, held_out = split(examples)
    assert len(held_out) == 60 and len(rest) == len(examples) - 120
    assert not {one.source.lower().strip(".") for one in rest} & {
        one.source.lower().strip(".") for one in held_out
    }


def test_no_sentence_of_a_held_out_pair_is_trained_on():
    held_out = [TrainingExample("The disk is full. Try again.", "Die Platte ist voll. Noch einmal.")]
    own = [TrainingExample("It failed. Try again!", "Es schlug fehl. Noch einmal!")]
    assert unseen_sentences(own, held_out, "en", "de") == [TrainingExample("It failed.", "Es schlug fehl.")]


def test_a_source_that_got_no_translation_can_be_read_back(tmp_path):
    (tmp_path / "a.jsonl").write_text(jsonl_line(failed := TrainingExample("Use {n, plural, ...}", "")))
    assert list(JsonlFile(tmp_path / "a.jsonl", "source", "target")) == [failed]


def test_a_pair_is_cut_only_into_sentences_that_correspond():
    def parts(source, target):
        return [one[:2] for one in by_sentence(TrainingExample(source, target), "en", "de")]

    assert parts("It failed. Try %s.", "Es schlug fehl. Nimm %s.") == [
        ("It failed.", "Es schlug fehl."),
        ("Try %s.", "Nimm %s."),
    ]
    assert len(parts("It failed. Try %s.", "Nimm %s. Es schlug fehl.")) == 1
    assert len(parts("It failed. Try again.", "Es schlug fehl, also noch einmal.")) == 1


@pytest.mark.parametrize("probes", [5000, 150])
@pytest.mark.parametrize("slipped", [range(0), range(200, 400), range(450, 600), range(600)], ids=str)
def test_a_stretch_that_slipped_is_found_though_the_model_errs(monkeypatch, probes, slipped):
    monkeypatch.setattr(misalignment, "MOST_PROBES", probes)
    draw, true = random.Random(0), toy.pairs(601)
    model = {source: target if draw.random() < 0.85 else draw.choice(true)[1] for source, target in true}
    pairs = [(true[index][0], true[index + (index in slipped)][1]) for index in range(600)]
    found = misalignment.misaligned(pairs, lambda lines: [model[line] for line in lines])
    wrong = sum(is_off != (index in slipped) for index, is_off in enumerate(found))
    assert wrong <= (16 if 0 < len(slipped) < 600 else 0)


def test_a_long_unrelated_target_is_found_alone_but_a_free_label_stays():
    pairs = [*toy.pairs(30), ("Fraction", "Stückelung"), *toy.pairs(30, seed=1)]
    model = dict(pairs) | {"Fraction": "Bruch"}
    pairs[10] = (pairs[10][0], "Dieser Kontoauszug wird jeden Monat per Post verschickt")
    found = misalignment.misaligned(pairs, lambda lines: [model[line] for line in lines])
    assert [index for index, is_off in enumerate(found) if is_off] == [10]


class Echo:
    def submit(self, requests, options):
        assert options.target == "de-CH" and (options.inflect or not any(one.terms for one in requests))
        results = [Translation(source=one.text, text=f"{options.formality}: {one.text}") for one in requests]
        return types.SimpleNamespace(result=lambda: results)


def test_general_text_has_terms_and_both_formalities_and_its_checks_are_never_rehearsed(tmp_path):
    manifest = read_manifest(find_folder("en-de"))
    rehearsed, checks = rehearsal.general_examples(Echo(), manifest, "de-CH")
    assert all(one.target == f"{one.formality}: {one.source}" for one in rehearsed + checks)
    assert not {one.source for one in rehearsed} & {one.source for one in checks}
    assert {one.formality for one in checks} == {None, "formal", "informal"}
    (tmp_path / "a.jsonl").write_text("".join(map(jsonl_line, rehearsed)))
    assert list(JsonlFile(tmp_path / "a.jsonl", "source", "target")) == rehearsed
    assert sum(bool(one.terms) for one in rehearsed) > 30
    assert [len(rehearsal.to_mix_in(rehearsed, own)) for own in (40, 6000)] == [40, 1000]

    french, _ = rehearsal.general_examples(Echo(), dataclasses.replace(manifest, target="fr"), "de-CH")
    assert french and not any(one.terms for one in french)
    assert rehearsal.general_examples(Echo(), dataclasses.replace(manifest, source="fr"), "de-CH") == ([], [])


@pytest.mark.parametrize(
    ("trained", "share", "message"),
    [
        ([(1, 58, 0.001, 70, 1), (0.5, 56, 0.001, 90, 1)], 0.5, "gained 6.0 chrF (p = 0.001)"),
        (
            [(1, 58, 0.001, 90, 0.5), (0.5, 49, 0.3, 95, 1)],
            0,
            "Nothing was gained: every model that did better",
        ),
        ([(1, 45, 0.001, 90, 1), (0.5, 50.01, 0.9, 95, 1)], 0, "Nothing was gained: no trained model"),
        ([(1, 52, 0.3, 90, 1)], 1, "could be worse"),
        ([(1, 60, None, 90, 1)], 1, "could be worse"),
        ([(1, 60, 0.001, None, 1)], 1, "not checked on general text"),
    ],
)
def test_a_worse_or_doubtful_model_is_never_passed_off(trained, share, message):
    blends = [Blend(own, chrf, 20, *rest) for own, chrf, *rest in [(0, 50, None, 100, 1), *trained]]
    adaptation = Adaptation.parse(Adaptation(100, blends).text().encode())
    assert adaptation.chosen.share == share and message in adaptation.summary()
