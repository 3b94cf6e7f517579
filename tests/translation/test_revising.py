"""A draft changes only where its terms demand it. A script stands in for the model."""

import pytest

from levt_jax import Glossary, Translator
from levt_jax.errors import LevtError
from levt_jax.requests import Request, Translation
from levt_jax.text.source_format import Factor
from levt_jax.translation.drafts.revising import revised
from levt_jax.translation.options import Options
from levt_jax.translation.splitting import shares_of
from tests import toy

MODEL = {"family": "autoregressive", "inline_terms": "annotate"}
GLOSSARY = Glossary({"folder": "Verzeichnis", "replace": "austauschen", "remove": "löschen", "file": "Akte"})


def plan_of(line, draft, revise=True):
    options = Options(glossary=GLOSSARY.for_languages("en", "de"))
    return toy.plan(Request(line, draft=draft, revise=revise), options, **MODEL)


@pytest.mark.parametrize(
    ("line", "draft", "proposal", "result"),
    [
        (
            "Choose the empty folder.",
            "Wählen Sie den leeren Ordner aus.",
            "Wähle das leere Verzeichnis.",
            "Wählen Sie das leere Verzeichnis aus.",
        ),
        (
            "The log is in the file, which is big.",
            "Das Protokoll liegt im Dokument, das  riesig ist. ",
            "Der Bericht ist in der Akte, die groß ist.",
            "Das Protokoll liegt in der Akte, die  riesig ist. ",
        ),
        (
            "He replaces the bearing.",
            "Er ersetzt das Kugellager.",
            "Er tauscht das Lager aus.",
            "Er tauscht das Kugellager aus.",
        ),
        ("He removes it.", "Er räumt es weg.", "Er löscht das.", "Er löscht es."),
        (
            "The folder %s is gone. Create it.",
            "Der Ordner „%s“ fehlt. Legen Sie ihn an.",
            'Das Verzeichnis "%s" ist weg. Erstellen Sie es.',
            "Das Verzeichnis „%s“ fehlt. Legen Sie es an.",
        ),
    ],
)
def test_only_the_term_and_what_agrees_with_it_change(line, draft, proposal, result):
    mended = revised(plan_of(line, draft), Translation(source=line, text=proposal))
    assert mended.text == result
    assert all(term.applied and result[slice(*term.span)] == term.target for term in mended.terms)


def test_a_compound_that_means_something_else_stays(tmp_path):
    (tmp_path / "terms.csv").write_text("en,de,forbidden\nfolder,Verzeichnis,Ordner\n")
    options = Options(glossary=Glossary.load(tmp_path / "terms.csv").for_languages("en", "de"))
    request = Request("The binder and %d folder(s)", draft="Der Aktenordner und %d Ordner", revise=True)
    mended = revised(toy.plan(request, options, **MODEL), Translation(source="", error="no matter"))
    assert mended.text == "Der Aktenordner und %d Verzeichnisse"


def test_a_draft_that_meets_its_terms_is_not_decoded():
    plan = plan_of("Open the folders.", " Verzeichnisse  öffnen")
    assert not plan.segments
    assert revised(plan, Translation(source="")).text == " Verzeichnisse  öffnen"


@pytest.mark.parametrize("proposal", ["%s ersetzen", "austauschen"])
def test_a_revision_that_lacks_a_term_or_a_placeholder_fails(proposal):
    mended = revised(plan_of("Replace %s", "%s ersetzen"), Translation(source="", text=proposal))
    assert mended.error and not mended.text


def test_each_sentence_reads_its_own_part_of_the_draft():
    tokenizer = toy.tokenizer()
    plan = plan_of("The dog sleeps. The cow sees %s.", "Der Hund schläft. Die Kuh sieht %s.", revise=False)
    read = [
        [
            piece
            for factor, piece in map(divmod, one.source, [tokenizer.source_size] * 99)
            if factor == Factor.DRAFT
        ]
        for one in plan.segments
    ]
    assert tokenizer.decode(read[0])[0].strip() == "Der Hund schläft."
    assert tokenizer.stand_ins["value"][0] in read[1]


def test_a_draft_with_other_sentences_is_divided_by_length():
    assert shares_of("Eins hier. Zwei da. Das ist der dritte Satz.", "de", [(0, 20), (21, 45)]) == [
        "Eins hier. Zwei da.",
        "Das ist der dritte Satz.",
    ]


def test_drafts_keep_the_guarantee_whatever_the_weights():
    translator = Translator(toy.random_bundle(0, **MODEL))
    lines, drafts = ["the folder", "the folder", "the folder"], ["der Ordner", "das Verzeichnis", None]
    results = translator.translate(lines, drafts=drafts, glossary=GLOSSARY)
    assert all(one.error or one.terms[0].applied for one in results) and results[1].text == drafts[1]
    with pytest.raises(LevtError, match="drafts"):
        translator.translate(lines, drafts="der Ordner")
