import shutil
import subprocess

import pytest

from levt_jax.documents import translate_document
from levt_jax.errors import LineError
from levt_jax.requests import Translation
from levt_jax.text.protected import find_protected


def shout(text):
    """Upper case, except in protected spans."""
    characters = [character.upper() for character in text]
    for protected in find_protected(text):
        characters[slice(*protected.span)] = text[slice(*protected.span)]
    return "".join(characters)


@pytest.fixture(scope="session")
def fill(tmp_path_factory):
    """Translates a document, given as its name and content, with a function from text to text."""
    folder = tmp_path_factory.mktemp("documents")

    def fill(name, content, rewrite=shout, target="de", flags=(), earlier=None):
        def translate(text):
            try:
                return Translation(source=text, text=rewrite(text), flags=flags)
            except LineError as error:
                return Translation(source=text, error=str(error))

        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        output = earlier and folder / f"earlier{path.suffix}"
        if output:
            output.write_text(earlier, encoding="utf-8")
        return translate_document(
            path, lambda texts: list(map(translate, texts)), source="en", target=target, earlier=output
        )

    return fill


@pytest.fixture
def msgfmt(tmp_path):
    """Asserts that gettext accepts a catalogue, with and without its fuzzy entries."""
    if not shutil.which("msgfmt"):
        pytest.skip("msgfmt is not installed (it comes with gettext)")

    def check(content):
        for flags in ([], ["--use-fuzzy"]):
            command = ["msgfmt", "--check", *flags, "-"]
            result = subprocess.run(command, input=content, capture_output=True, cwd=tmp_path)
            assert result.returncode == 0, result.stderr.decode(errors="replace")

    return check
