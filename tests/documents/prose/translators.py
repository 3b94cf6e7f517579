"""Stand-ins for a model, and the shortest way through a reader."""

import random
import re

from levt_jax.documents.units import edited
from levt_jax.errors import LineError

TAG = re.compile(r"(</?[gx]\d+/?>)")
NASTY = [
    *"*_`[]<>&|\\#~$!(){}\"'-+=:ßä€中🙂\n\t\xa0",
    *[
        "**",
        "~~",
        "<b>",
        "</p>",
        "<!--",
        "&amp;",
        "&#65;",
        "[a](b)",
        "![",
        "{{ x }}",
        "{% if %}",
        "1. ",
        "- ",
        "]]>",
    ],
]


def upper(text):
    return "".join(piece if index % 2 else piece.upper() for index, piece in enumerate(TAG.split(text)))


def wild(text):
    """Shuffles words and tags within each pair, and adds what could pass for markup."""
    chance = random.Random(text)
    levels = [[]]
    for piece in re.findall(r"</?[gx]\d+/?>|[^\s<]+|<", upper(text)):
        if piece.startswith("<g"):
            levels.append([piece])
        elif piece.startswith("</g"):
            opening, *inner = levels.pop()
            levels[-1].append(opening + _shuffled(inner, chance) + piece)
        else:
            levels[-1].append(piece)
    return _shuffled(levels[0], chance)


def _shuffled(items, chance):
    items = [*items, *chance.choices(NASTY, k=chance.randrange(4))]
    chance.shuffle(items)
    return "".join(item + chance.choice([" ", " ", " ", ""]) for item in items).strip()


def texts(module, content):
    return [text for unit in read(module, content).units for text in unit.texts]


def read(module, content):
    data = content.encode() if isinstance(content, str) else content
    return module.read(data, "sample", source="en", target="de")


def translated(module, content, rewrite=upper, failures=None):
    """The translated file, as text if it was given as text. Without `failures` no unit may fail."""
    document, edits = read(module, content), []
    for unit in document.units:
        try:
            edits += unit.fill([rewrite(text) for text in unit.texts], "")
        except LineError:
            if failures is None:
                raise
            failures.append(unit)
    data = document.encode(edited(document.text, edits))
    return data.decode() if isinstance(content, str) else data


def visible(text):
    """Without short tags and white space."""
    return "".join(TAG.sub("", text).split())
