"""Telling files that a translation line by line would corrupt from plain lines of prose."""

import itertools
import re

# A corpus names its files by their language, so `.cs`, `.el`, `.ml`, `.pl` and `.sh` are not listed.
OTHER_EXTENSIONS = re.compile(
    r"""\.(?: json[5c]|toml|ini|cfg|conf|ftl|stringsdict|plist|res[xw]|rc2?|xml|xaml|svg|tmx|tbx|csv|ipynb
    | mdx|rst|adoc|asciidoc|org|tex|texi|typ|pod | ass|ssa|sbv|ttml|dfxp|smi|lrc
    | [cm]?[jt]sx?|vue|svelte|astro|php|phtml|jsp|aspx|cshtml|razor|erb|ejs|hbs|twig|njk|jinja2?|j2|liquid|pug
    | haml|s?css|less|py|rb|pm|lua|r|jl|go|rs|java|kts?|scala|groovy|gradle|swift|dart|qml|exs?|erl|hs|vb
    | [ch](?:pp|xx)?|cc|mm?|sql|bash|zsh|bat|cmd|ps1
    | docm?|xlsx?|pptx?|od[tsp]|rtf|pdf|epub|idml|mo|qm|zip|gz|png|jpe?g|gif|webp|mp[34] )""",
    re.VERBOSE,
)

_JSON_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_JSON_TOKEN = rf"[\s\[\]{{}},:]|{_JSON_STRING}(?=\s*+(?:[\]}},:]|\Z))|-?\d[\d.eE+-]*+|true|false|null"
# Only a file's start is seen, so an array may break off anywhere.
_JSON_ARRAY = rf'\s*+(?=\[[\s\[{{]*+")(?:{_JSON_TOKEN})++(?:"(?:[^"\\\n]|\\.)*+\\?|[a-z]{{1,4}})?\Z'
_CODE = r"""(?xm) \#!\ ?/ | \s*+<(?:\?php|template>\s*+<|script[^>\n]*+>\r?$)
    | (?:\s++|//.*+|/\*(?s:.*?)\*/|\#\ .*+)*+
      (?: \#include\ *+[<"] | (?:using\ System[\w.]*+|package\ \w++\.[\w.]++|use\ strict);
        | ["']use\ strict["']; | import\ .*\ from\ ["'][^\s"']++["']; | export\ default\ \{
        | module\.exports\ *+= | (?:export\ )?(?:const|var)\ \w++\ =\ [{\[] )"""
_SUBTITLES = r"WEBVTT|\s*\d+\s+\d\d:\d\d:\d\d[,.]\d+ -->|\s*\d+:\d\d:\d\d\.\d+,\d+:\d\d|\[Script Info\]"
_STARTS = {
    "XML": r"\s*<\?xml",
    "HTML": r"(?i)\s*<(?:!doctype|html)",
    "JSON": r'\s*\{\s*"[^"\n]*"\s*:|' + _JSON_ARRAY,
    "a subtitle file": _SUBTITLES,
    "RTF": r"\{\\rtf",
    "PDF": r"%PDF-",
    "an archive": r"PK\x03\x04|\x1f\x8b",
    "source code": _CODE,
}

_YAML_KEY = re.compile(r"(?P<indent> *+)(?:- )?(?P<key>[a-z][\w.-]*+):(?: ++(?P<value>.*+))?")
_YAML_LINES = 20


def other_kind(start: str) -> str | None:
    """What a file is that begins so, if it is evidently not prose."""
    if _is_yaml(start):
        return "YAML"
    return next((kind for kind, pattern in _STARTS.items() if re.match(pattern, start)), None)


def _is_yaml(start: str) -> bool:
    """`Note: this` and `error: that` are prose. It takes nested keys, or identifiers and quoted values."""
    lines = [line.rstrip() for line in start.splitlines() if line.strip() and line.lstrip()[0] != "#"]
    is_declared = bool(lines) and (lines[0] == "---" or lines[0].startswith("%YAML"))
    lines = [line for line in lines[:_YAML_LINES] if not line.startswith(("---", "%YAML"))]
    matches = [_YAML_KEY.fullmatch(line) for line in lines]
    if not lines or not matches[0]:
        return False
    if not all(key or line.startswith((" ", "- ")) for key, line in zip(matches[:-1], lines, strict=False)):
        return False  # The last line may be cut off.
    keys = list(filter(None, matches))
    is_nested = any(
        not outer["value"] and len(inner["indent"]) > len(outer["indent"])
        for outer, inner in itertools.pairwise(keys)
    )
    coded = [
        key
        for key in keys
        if re.search(r"[_.A-Z]", key["key"]) or re.fullmatch(r"([\"']).*\1", key["value"] or "")
    ]
    is_flat = len({key["key"] for key in keys}) == len(keys) > 1 and 2 * len(coded) > len(keys)
    return is_declared or is_nested or is_flat
