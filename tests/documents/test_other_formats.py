"""What may be translated line by line, and what would be corrupted by that."""

import io
from pathlib import Path

import pytest

from levt_jax.documents.formats import format_of, structured_kind


def kind(name, content):
    return structured_kind(Path(name), io.BufferedReader(io.BytesIO(content.encode())))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('[{"title": "Hello"}]\n', "JSON"),
        ('[\n  "Hello",\n  "Good by', "JSON"),
        ("# Ours\nen:\n  hello: Hello\n", "YAML"),
        ("---\nhello: Hello\n", "YAML"),
        ('app_title: Shop\nbye: "Goodbye"\n', "YAML"),
        ("0:00:01.000,0:00:02.000\nHello", "a subtitle file"),
        ("<?php return ['a' => 'Hi'];", "source code"),
        ("#!/bin/sh\necho Hi", "source code"),
        ("// Ours\nusing System.IO;\n", "source code"),
        ('export default {a: "Hi"}', "source code"),
    ],
)
def test_evident_structure_is_known_without_a_name(content, expected):
    assert kind("-", content) == expected


@pytest.mark.parametrize(
    "content",
    [
        "[Music] Hello.\n",
        "[1]\n",
        '["Hello," he said] and left.\n',
        '["a", "b"] is a list.\n',
        "Note: save often.\nWarning: it is hot.\n",
        "error: no such file\nwarning: the disk is full\n",
        "ingredients:\n  - flour\n  - eggs\n",
        "jo_lee: hello\nal_ray: hi\njo_lee: bye\n",
        "---\nChapter one.\n",
        'import data from "Excel" and save it\n',
        "use gloves;\nwash your hands.\n",
        "<script> tags are not allowed.\n",
        "",
    ],
)
def test_prose_is_lines(content):
    assert kind("-", content) is None


def test_names_of_code_but_not_of_languages():
    assert all(kind(f"a.{extension}", "Hello") for extension in ("sbv", "php", "js", "vue", "rc", "py"))
    assert not any(kind(f"a.{extension}", "Hello") for extension in ("txt", "en", "pl", "cs", "el", "sl"))
    assert {format_of(Path(name)).name for name in ("a.Rmd", "a.qmd", "a.mdown")} == {"markdown"}
