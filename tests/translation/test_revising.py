"""A draft changes only where its terms demand it. A script stands in for the model."""

import pytest

from levt_jax import Glossary, Translator
from levt_jax.errors import LevtError
from levt_jax.requests import Request, Translation
from levt_jax.revising.auditor import Auditor
from levt_jax.revising.usual_words import with_usual_words
from levt_jax.text.source_format import Factor
from levt_jax.translation.drafts.old_words import with_old_words
from levt_jax.translation.drafts.revising import revised
from levt_jax.translation.options import Options
from levt_jax.translation.splitting import shares_of
from tests import toy

MODEL = {"family": "autoregressive", "inline_terms": "annotate"}
GLOSSARY = Glossary({"folder": "Verzeichnis", "replace": "austauschen", "remove": "löschen", "file": "Akte"})


OLD_WORDS = {"folder": "Ordner", "replace": "ersetzen", "remove": "wegräumen", "file": "Dokument"}


def plan_of(line, draft, revise=True, old_words=OLD_WORDS):
    options = Options(glossary=GLOSSARY.for_languages("en", "de"))
    known = tuple(pair for pair in old_words.items() if pair[0] in line.lower())
    return toy.plan(Request(line, draft=draft, revise=revise, old_words=known), options, **MODEL)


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


@pytest.mark.parametrize("proposal", ["%s ersetzen", "austauschen", "Bitte %s gleich austauschen"])
def test_without_the_old_word_a_draft_is_left_unless_the_model_kept_all_the_rest(proposal):
    plan = plan_of("Replace %s", "%s ersetzen", old_words={})
    mended = revised(plan, Translation(source="", text=proposal))
    assert mended.error and not mended.text
    guessed = revised(plan, Translation(source="", text="%s austauschen"))
    assert guessed.text == "%s austauschen" and "guessed" in guessed.flags[0]


def test_a_use_that_the_translator_left_out_is_not_invented():
    plan = plan_of("Open the folder and empty the folder.", "Den Ordner öffnen und leeren.")
    mended = revised(plan, Translation(source="", text="Das Verzeichnis öffnen und das Verzeichnis leeren."))
    assert mended.text == "Das Verzeichnis öffnen und leeren." and "fewer times" in mended.flags[0]


def test_the_model_is_asked_for_the_old_word():
    requests = [Request("The folder", draft=draft, revise=True) for draft in ("Unterordner", "Die Mappe")]
    terms = plan_of("The folder", "Ordner", old_words={}).terms
    known, unknown = with_old_words(requests, lambda _: terms, lambda lines: ["die Ordner"] * len(lines))
    assert (known.old_words, unknown.old_words) == ((("folder", "Ordner"),), ())


def test_a_file_shows_its_usual_word_for_a_term():
    pairs = {"Open the folder": "Die Mappe öffnen", "Folder name": "Name der Mappe", "Name": "Name"}
    pairs |= {
        "The name of this folder": "Der Name dieser Mappe",
        "No folder": "Nichts",
        "My name": "Mein Name",
    }
    requests = [Request(source, draft=text) for source, text in pairs.items()]
    auditor = Auditor("en", "de", Options(glossary=GLOSSARY.for_languages("en", "de")))
    found = [dict(one.old_words).get("folder") for one in with_usual_words(requests, pairs.values(), auditor)]
    assert found == ["Mappe", "Mappe", None, "Mappe", None, None]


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
