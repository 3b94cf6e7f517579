import pytest

from levt_jax.documents import declared_target, translate_document
from levt_jax.errors import LevtError
from levt_jax.requests import Translation

ENTRY = 'msgid "Sea"\nmsgstr ""\n'


def catalogue(language):
    return f'msgid ""\nmsgstr "Language: {language}\\n"\n\n{ENTRY}'


@pytest.mark.parametrize(
    ("name", "content", "language"),
    [
        ("a.po", catalogue("de_CH"), "de-CH"),
        ("de_AT.po", catalogue("de_ch.UTF-8"), "de-CH"),
        ("a.po", catalogue("de@formal"), "de"),
        ("a.po", catalogue(""), None),
        ("a.xlf", '<xliff version="1.2"><file target-language="de-ch"/></xliff>', "de-CH"),
        ("a.xlf", '<xliff version="2.0" trgLang="zh-hant-tw"/>', "zh-Hant-TW"),
        ("shop.de-CH.xlf", '<xliff version="2.0"/>', "de-CH"),
        *((name, ENTRY, "de-CH") for name in ("de_CH.po", "shop-de_CH.po", "de_CH/LC_MESSAGES/it.po")),
        ("locales/fr/shop.po", ENTRY, "fr"),
        *((name, ENTRY, None) for name in ("try-it.po", "my.po", "cat.po", "ui.po", "fr.pot", "it/a.po")),
    ],
    ids=lambda value: "" if "\n" in str(value) else None,
)
def test_the_declared_target(tmp_path, name, content, language):
    path = tmp_path / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)
    assert declared_target(path, None) == language


def test_the_output_decides_the_target_of_a_template(tmp_path):
    template, output = tmp_path / "a.pot", tmp_path / "de_AT.po"
    template.write_text(ENTRY)
    assert declared_target(template, output) == "de-AT"
    output.write_text(catalogue("de_CH"))
    assert declared_target(template, output) == "de-CH"


def translated(*translations):
    return "".join(f'msgid "Text {n}"\nmsgstr "{text}"\n\n' for n, text in enumerate(translations)) + ENTRY


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("fr.po", ENTRY, "fr.po says that it is for 'fr'"),
        ("a.po", translated("Ouvrir la fenêtre"), "in another language"),
        ("de.po", translated("Ouvrir le fichier", "Fermer"), "in another language"),
        ("a.po", translated("保存"), "in another language"),
        ("a.po", translated("Открыть окно"), "in another language"),
        (
            "a.xlf",
            '<xliff version="1.2"><file><body><trans-unit id="1"><source>Window</source><target>Fenêtre'
            "</target></trans-unit><trans-unit><source>Sea</source></trans-unit></body></file></xliff>",
            "in another language",
        ),
    ],
    ids=range(6),
)
def test_an_undeclared_other_language_is_refused(fill, name, content, message):
    with pytest.raises(LevtError, match=message):
        fill(name, content)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("en.po", ENTRY),
        ("fr.pot", ENTRY),
        ("it.po", catalogue("de")),
        ("it.po", translated("Das Fenster öffnen")),
        ("a.po", translated("Bootsanlegerliste", "Text", "Pre_mieren")),
    ],
    ids=range(5),
)
def test_no_sign_of_another_language(fill, name, content):
    assert [result.text for _, result in fill(name, content).units] == ["SEA"]


def test_the_name_of_the_output_counts_and_not_that_of_the_input(tmp_path):
    def run(name, output):
        (tmp_path / name).write_text(ENTRY)
        meer = [Translation(source="Sea", text="Meer")]
        return translate_document(
            tmp_path / name, lambda _: meer, source="en", target="de", earlier=tmp_path / output
        )

    assert b"Meer" in run("fr.po", "de.po").content
    with pytest.raises(LevtError, match="for 'es'"):
        run("a.pot", "es.po")


def translate_to(folder, name, output):
    (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        {".json": '["Sea"]', ".srt": "1\n00:00:01,000 --> 00:00:02,000\nSea"}.get(path.suffix, "Sea")
    )
    meer = [Translation(source="Sea", text="Meer")]
    return translate_document(path, lambda _: meer, source="en", target="de", earlier=folder / output)


@pytest.mark.parametrize(
    ("name", "output"),
    [
        *(("a.md", output) for output in ("a.fr.md", "fr/a.md", "a_fr.md", "fr.md")),
        ("en/sub/a.html", "fr/sub/a.html"),
        ("en/sub/a.json", "fr/sub/a.json"),
        ("a.en.srt", "a.fr.forced.srt"),
    ],
)
def test_a_monolingual_file_is_not_written_under_another_languages_name(tmp_path, name, output):
    with pytest.raises(LevtError, match="it is for 'fr'"):
        translate_to(tmp_path, name, output)


@pytest.mark.parametrize(
    ("name", "output", "language"),
    [
        ("en/a.json", "de-CH/a.json", "de-CH"),
        ("en/hr/a.md", "de_AT/hr/a.md", "de-AT"),
        ("hr/a.md", "hr/a.de.md", "de"),
        ("it/src/a.md", "it/a.md", None),
        ("it.md", "out/it.md", None),
    ],
)
def test_only_what_the_outputs_path_adds_is_a_language(tmp_path, name, output, language):
    assert b"Meer" in translate_to(tmp_path, name, output).content
    assert declared_target(tmp_path / name, tmp_path / output) == language
