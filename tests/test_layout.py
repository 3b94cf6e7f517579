"""The rules of docs/architecture.md."""

# ruff: noqa: SIM905

import ast
import collections
import re
import subprocess
import sys
from pathlib import Path

import pytest

import levt_jax

PACKAGE = Path(levt_jax.__file__).parent
FREE_OF_JAX = [
    *"__version__ errors files object_storage machine schema config text requests checks".split(),
    *"glossary documents memory data plots".split(),
]
ORDER = [
    *FREE_OF_JAX,
    *"mesh reductions edits models search storage importers translation revising engines translator".split(),
    *"cluster evaluation training sweep adapting poetry server cli __main__".split(),
]
MODULES = [path for path in sorted(PACKAGE.rglob("*.py")) if path != PACKAGE / "__init__.py"]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_a_module_imports_only_what_its_layer_may():
    for path in MODULES:
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for top, *rest in imports(path):
            if top == "levt_jax":
                assert ORDER.index(rest[0]) <= ORDER.index(layer), path
                assert (layer, rest[0]) != ("search", "models"), path
            assert layer not in FREE_OF_JAX or top not in ("jax", "flax", "optax", "orbax"), path
            assert layer not in ("edits", "models", "search") or top not in ("os", "io", "pathlib", "sys"), (
                path
            )


def test_the_text_side_of_translating_imports_no_jax():
    modules = [f"levt_jax.translation.{path.stem}" for path in (PACKAGE / "translation").glob("[a-z]*.py")]
    check = f"import sys, {', '.join(modules)}; sys.exit('jax' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], cwd=PACKAGE.parent).returncode == 0


def test_a_type_name_has_one_meaning():
    source = "".join(path.read_text("utf-8") for path in MODULES)
    counts = collections.Counter(
        re.findall(r"^(?:class |(?=[A-Z][a-z]\w* = (?!TypeVar)))([A-Z]\w*)", source, re.MULTILINE)
    )
    assert [name for name, count in counts.items() if count > 1] == []


def test_only_the_models_and_the_choice_of_an_engine_ask_for_a_family():
    asks = re.compile(r"\.family\b|isinstance\([^)]*(Transformer|Engine)")
    askers = {str(path.relative_to(PACKAGE)) for path in MODULES if asks.search(path.read_text("utf-8"))}
    assert {name for name in askers if not name.startswith("models/")} == {"config.py", "engines/protocol.py"}


@pytest.mark.parametrize(
    "arguments",
    [
        *(
            [command, "--help"]
            for command in (
                "translate",
                "train",
                "adapt",
                "evaluate",
                "distill",
                "import",
                "glossary",
                "sweep",
                "poem",
                "serve",
                "check",
                "revise",
            )
        ),
        ["train", "configs/tiny.yaml", "--workdir", "unused", "train.setps=1"],
        ["translate", "--model", "./rnu"],
        ["poem", "--rhyme", "A1"],
    ],
    ids=" ".join,
)
def test_help_and_mistakes_answer_without_jax(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "levt_jax", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parent.parent)
    assert done.returncode == (0 if "--help" in arguments else 2)
    assert "jax" not in {line.split("|")[-1].strip() for line in done.stderr.splitlines()}


def test_every_public_name_resolves():
    assert [getattr(levt_jax, name).__name__ for name in levt_jax.__all__] == levt_jax.__all__
