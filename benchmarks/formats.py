"""The CPU time and peak memory of reading and writing each format, at two sizes. No model is loaded.

python benchmarks/formats.py
"""

import io
import json
import tempfile
import time
import tracemalloc
import zipfile
from pathlib import Path

from levt_jax.documents.preparing import InputDocument, prepare
from levt_jax.requests import Translation

SIZES = (300, 3_000)
TEXT = "Save %1$s to the shared folder number {}."

# What comes before the entries, an entry with its key and its text, what joins two, and what comes last.
FILES = {
    "en.json": ("{\n", '  "{}": "{}"', ",\n", "\n}\n"),
    "en.yml": ("en:\n", "  {}: {}", "\n", "\n"),
    "strings.xml": ("<resources>\n", '  <string name="{}">{}</string>', "\n", "\n</resources>\n"),
    "en.strings": ("", '"{}" = "{}";', "\n", "\n"),
    "en.properties": ("", "{}={}", "\n", "\n"),
    "app.ts": ("<TS><context>\n", '<message id="{}"><source>{}</source></message>', "\n", "</context></TS>"),
    "app.xcstrings": ('{"sourceLanguage": "en", "strings": {\n', '"{} {}": {{}}', ",\n", "}}"),
    "guide.md": ("# Guide\n\n", "[Step](#{}) *one*: {}", "\n\n", "\n"),
    "guide.html": ("<!doctype html>\n<body>\n", '<p id="{}">Step <b>one</b>: {}</p>', "\n", "\n</body>\n"),
    "guide.docx": (
        '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>',
        "<w:p><w:r><w:rPr><w:b/></w:rPr><w:t>{}</w:t></w:r><w:r><w:t>: {}</w:t></w:r></w:p>",
        "",
        "</w:body></w:document>",
    ),
    "talk.srt": ("", "{number}\n{clock},000 --> {clock},900\n{1}", "\n\n", "\n"),
    "talk.vtt": ("WEBVTT\n\n", "{0}\n{clock}.000 --> {clock}.900\n{1}", "\n\n", "\n"),
}
WORD_TYPES = (
    '<Types><Override PartName="/word/document.xml" ContentType="application/'
    'vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>'
)


def content(name: str, size: int) -> bytes:
    """A file with so many strings, paragraphs or cues."""
    head, entry, joint, tail = FILES[name]
    clocks = (time.strftime("%H:%M:%S", time.gmtime(second)) for second in range(size))
    entries = (
        entry.format(f"key{number}", TEXT.format(number), number=number, clock=clock)
        for number, clock in enumerate(clocks, 1)
    )
    text = head + joint.join(entries) + tail
    if not name.endswith(".docx"):
        return text.encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", WORD_TYPES)
        archive.writestr("word/document.xml", text)
    return packed.getvalue()


def translate(file: InputDocument) -> None:
    """With a stand-in for the model that changes every text."""
    document = prepare(file, None, source="en", target="de")
    filled = document.finish(
        {
            one: Translation(source=one.text, text=one.text.replace("Save", "Sichere"))
            for one in document.requests
        }
    )
    if not filled.units or any(result.error for _, result in filled.units):
        raise SystemExit(f"{file.path.name} was not translated whole.")


def measure(file: InputDocument) -> dict[str, float]:
    """Memory is traced in a second pass, since that slows everything. Only Python's own is counted."""
    start = time.process_time()
    translate(file)
    seconds = time.process_time() - start
    tracemalloc.start()
    translate(file)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return {"seconds": round(seconds, 3), "megabytes": round(peak / 1e6, 1)}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name in FILES:
            path = Path(folder, name)
            for size in (1, *SIZES):  # The first pays for the imports.
                path.write_bytes(content(name, size))
                figures = measure(InputDocument.at(path))
                if size in SIZES:
                    print(json.dumps({"file": name, "texts": size, **figures}))


if __name__ == "__main__":
    main()
