import pytest

from levt_jax.glossary import Glossary
from levt_jax.revising.auditor import Auditor
from levt_jax.translation.options import Options

TERMS = "en,de,forbidden\nfolder,Verzeichnis,Ordner\nuser account,Benutzerkonto,Konto\nstreet,Straße,\n"
MISSING, DEPRECATED = "'folder' should be 'Verzeichnis'", "'Ordner' is deprecated"


@pytest.fixture(scope="module")
def glossary(tmp_path_factory):
    (path := tmp_path_factory.mktemp("terms") / "terms.csv").write_text(TERMS, encoding="utf-8")
    return Glossary.load(path).for_languages("en", "de")


def messages(auditor, source, translation):
    return [finding.message for finding in auditor.findings(source, translation)]


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        ("In all folders", "In allen Unterverzeichnissen", []),
        ("In all folders", "In allen Unterordnern", [MISSING, DEPRECATED]),
        ("The folder", "Das Verzeichnis (des Ordners)", [DEPRECATED]),
        ("Folder to folder", "Vom Verzeichnis dorthin", [f"{MISSING}, but 1 of its 2 uses is not"]),
        ("A binder", "Ein Ordner", []),
        ("Your <b>user</b> account", "Ihr <b>Benutzer</b>konto", []),
        ("Your <b>user</b> account", "Ihr <b>Zugang</b>", ["'user account' should be 'Benutzerkonto'"]),
        ("The folder /a/Ordner/b.txt", "Das Verzeichnis /a/Ordner/b.txt", []),
        ("The folder /a/Verzeichnis/b.txt", "Das Fach /a/Verzeichnis/b.txt", [MISSING]),
        ("Open {folder}", "{folder} öffnen", []),
        ("The folder", "", ["the translation is empty"]),
    ],
)
def test_terms(glossary, source, translation, expected):
    assert messages(Auditor("en", "de", Options(glossary=glossary)), source, translation) == expected


def test_swiss_spelling_and_exact_terms(glossary):
    assert messages(Auditor("en", "de-CH", Options(glossary=glossary)), "Two streets", "Zwei Strassen") == []
    exact = Auditor("en", "de", Options(glossary=glossary, inflect=False))
    assert messages(exact, "Of the folder", "Des Verzeichnisses") == [MISSING]


def test_another_language_may_capitalise_a_term_and_forbid_a_word():
    options = Options(glossary=Glossary({"folder": "dossier"}).for_languages("en", "fr"))
    auditor = Auditor("en", "fr", options, forbid=["vide"])
    assert messages(auditor, "Empty folder", "Dossier vide") == ["'vide' is forbidden"]
