"""Files in languages that no built-in model translates."""

import pytest

from levt_jax import Glossary, LevtError
from levt_jax.cli import main

PO = 'msgid ""\nmsgstr "Language: fr_CA\\n"\n\nmsgid "Open"\nmsgstr ""\n'
XLIFF = (
    '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
    '<file source-language="es" target-language="it"><body>'
    '<trans-unit id="1"><source>Abrir</source></trans-unit></body></file></xliff>'
)


@pytest.mark.parametrize(("name", "content", "pair"), [("m.po", PO, "en-fr"), ("m.xlf", XLIFF, "es-it")])
def test_a_document_is_told_the_model_for_its_pair(tmp_path, capsys, name, content, pair):
    (tmp_path / name).write_text(content)
    assert main(["translate", str(tmp_path / name), "--output", str(tmp_path / f"out-{name}")]) == 2
    assert f"`--model hf:Helsinki-NLP/opus-mt-{pair}`" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "pair"),
    [("fr,en\nvache,cow\n", "en-fr"), ("source,target,sourceLang,targetLang\nvaca,vache,es,fr\n", "es-fr")],
)
def test_so_is_a_glossary(tmp_path, content, pair):
    (tmp_path / "terms.csv").write_text(content)
    with pytest.raises(LevtError, match=f"`--model hf:Helsinki-NLP/opus-mt-{pair}`"):
        Glossary.load(tmp_path / "terms.csv", source="en", target="de")
