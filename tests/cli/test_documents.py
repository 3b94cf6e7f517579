"""Real localisation files, with their translations removed, through the model that ships."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import polib
import pytest

from levt_jax.cli import main
from tests.documents.blanking import blanked_copy

PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sd]|\{\{.*?\}\}|\{\w*\}|</?\w+[^>]*>")


@pytest.fixture
def filled(shared, tmp_path):
    def fill(name):
        blank, output = blanked_copy(shared / "data/localisation" / name, tmp_path), tmp_path / f"out.{name}"
        flags = ["--model", "en-de-small", "--output", str(output), "--batch-size", "32"]
        assert main(["translate", str(blank), *flags]) < 2  # This model's German is often flagged.
        return output

    return fill


@pytest.mark.parametrize("name", ["django_admin.de.po", "django_core.de.po"])
def test_every_message_is_filled_with_its_placeholders(filled, name):
    output = filled(name)
    for entry in polib.pofile(str(output)):
        forms = list(entry.msgstr_plural.values()) or [entry.msgstr]
        for source, form in zip((entry.msgid, entry.msgid_plural), forms, strict=False):
            assert form and entry.fuzzy
            assert PLACEHOLDER.findall(form) == PLACEHOLDER.findall(source)
    if not shutil.which("msgfmt"):
        pytest.skip("needs gettext's msgfmt")
    subprocess.run(["msgfmt", "--check", "--use-fuzzy", "-o", output.with_suffix(".mo"), output], check=True)


@pytest.mark.parametrize("name", ["symfony_validators.de.xlf", "linotp_selfservice.de.xlf"])
def test_every_unit_is_filled_with_its_placeholders(filled, name):
    def placeholders(element):
        return PLACEHOLDER.findall("".join(element.itertext())), [child.attrib for child in element]

    units = ElementTree.parse(filled(name)).findall(".//{*}trans-unit")
    assert len(units) > 100
    for unit in units:
        assert placeholders(unit.find("{*}target")) == placeholders(unit.find("{*}source"))
