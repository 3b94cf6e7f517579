"""The CPU time and peak memory of reading and writing app strings, at two sizes. No model is loaded.

python benchmarks/formats.py
"""

import json
import tempfile
import time
import tracemalloc
from pathlib import Path

from levt_jax.documents import translate_document
from levt_jax.requests import Translation

SIZES = (1_000, 10_000)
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
}


def translate(texts: list[str]) -> list[Translation]:
    return [Translation(source=text, text=text.replace("Save", "Sichere")) for text in texts]


def measure(path: Path) -> dict[str, float]:
    """Memory is traced in a second pass, since that slows everything."""
    start = time.process_time()
    translate_document(path, translate, source="en", target="de")
    seconds = time.process_time() - start
    tracemalloc.start()
    translate_document(path, translate, source="en", target="de")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return {"seconds": round(seconds, 3), "megabytes": round(peak / 1e6, 1)}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, (head, entry, joint, tail) in FILES.items():
            path = Path(folder, name)
            for size in (1, *SIZES):  # The first pays for the imports.
                entries = (entry.format(f"key{number}", TEXT.format(number)) for number in range(size))
                path.write_text(head + joint.join(entries) + tail)
                figures = measure(path)
                if size in SIZES:
                    print(json.dumps({"file": name, "strings": size, **figures}))


if __name__ == "__main__":
    main()
