import pytest

from levt_jax.documents import declared_target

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
