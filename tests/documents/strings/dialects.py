"""For each format of app strings, a way to write a file and a reader that owes nothing to ours."""

import json
import re
from collections.abc import Callable
from typing import NamedTuple
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import javaproperties
import openstep_plist
import yaml


class Dialect(NamedTuple):
    file_name: str
    write: Callable[[dict[str, str]], str]
    read: Callable[[bytes], dict[str, str]]


def write_android(strings, wrap=escape):
    def content(text):
        return wrap('"' + re.sub(r"""[\\"']""", r"\\\g<0>", text).replace("\n", r"\n") + '"')

    lines = [f'    <string name="{key}">{content(text)}</string>\n' for key, text in strings.items()]
    return f"<resources>\n{''.join(lines)}</resources>\n"


def read_android(data):
    """By the rules of Android's guide to string resources."""
    return {one.get("name"): _as_aapt_reads(one.text or "") for one in ElementTree.fromstring(data)}


def _as_aapt_reads(written):
    assert not written.lstrip().startswith(("@", "?")), "a reference"
    text, is_quoted, characters = "", False, iter(written.strip(" \n\t"))
    follows_space = False
    for character in characters:
        if character in " \n\t" and not is_quoted:
            text += "" if follows_space else " "
        elif character == '"':
            is_quoted = not is_quoted
        elif character != "\\":
            assert character != "'" or is_quoted, "an apostrophe that is not escaped"
            text += character
        elif (code := next(characters)) == "u":
            text += chr(int("".join(next(characters) for _ in range(4)), 16))
        else:
            text += {"n": "\n", "t": "\t"}.get(code, code)
        follows_space = character in " \n\t" and not is_quoted
    return text


def write_apple(strings):
    return "".join(
        f'/* note */\n"{key}" = {json.dumps(text, ensure_ascii=False)};\n\n' for key, text in strings.items()
    )


def _yaml(**style):
    return Dialect(
        "en.yml", lambda strings: yaml.safe_dump(strings, allow_unicode=True, **style), yaml.safe_load
    )


DIALECTS = {
    "json": Dialect("en.json", lambda strings: json.dumps(strings, indent=2), json.loads),
    "json on one line": Dialect(
        "en.json", lambda strings: json.dumps(strings, ensure_ascii=False), json.loads
    ),
    "yaml": _yaml(width=30),
    "yaml in single quotes": _yaml(default_style="'"),
    "yaml in literal blocks": _yaml(default_style="|"),
    "yaml in folded blocks": _yaml(default_style=">", width=20),
    "yaml in braces": _yaml(default_flow_style=True),
    "android": Dialect("strings.xml", write_android, read_android),
    "android in CDATA": Dialect(
        "strings.xml", lambda strings: write_android(strings, "<![CDATA[{}]]>".format), read_android
    ),
    "apple": Dialect("en.strings", write_apple, lambda data: openstep_plist.loads("{" + data.decode() + "}")),
    "properties": Dialect(
        "en.properties", lambda strings: javaproperties.dumps(strings, timestamp=False), javaproperties.loads
    ),
}
