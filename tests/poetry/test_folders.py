import re
from pathlib import Path

import levt_jax.poetry

ORDER = ("sounds", "grammar", "key_words", "search")


def test_a_folder_imports_only_those_before_it():
    for place, folder in enumerate(ORDER):
        for path in (Path(levt_jax.poetry.__file__).parent / folder).glob("*.py"):
            imported = re.findall(r"levt_jax\.poetry(?:\.| import )(\w+)", path.read_text("utf-8"))
            assert set(imported) <= set(ORDER[: place + 1]), path
