import codecs
import io
import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from levt_jax.documents.lines import MAX_LINE_BYTES, Request, format_line, read_lines
from levt_jax.requests import Constraint, TermResult, Translation


def read(content, format="text"):
    return list(read_lines(io.BytesIO(content.encode() if isinstance(content, str) else content), format))


def test_lines_end_only_at_lf_and_crlf():
    texts = [request.text for request in read("\n   \r\na\u2028b\nc\rd\nlast")]
    assert texts == ["", "   ", "a\u2028b", "c\rd", "last"]


@pytest.mark.parametrize("content", [b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE])
def test_an_empty_file_has_no_lines(content):
    assert read(content) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_names_the_encoding(encoding):
    content = "\ufeffKöter 上 🙂\r\n\nzwei\n".encode(encoding)  # 上 is U+4E0A, so holds the byte of LF.
    assert read(content) == [Request("Köter 上 🙂"), Request(""), Request("zwei")]


@pytest.mark.parametrize(
    "content",
    [
        b"one\ncaf\xe9\nthree",
        b"one\nt\0w\0o\0\nthree",
        "one\n\ud800\nthree".encode("utf-16", "surrogatepass"),
    ],
)
def test_a_badly_encoded_line_fails_alone(content):
    one, two, three = read(content)
    assert (one, three) == (Request("one"), Request("three"))
    assert "save the file as UTF-8" in two.error


def test_an_overlong_line_fails_alone_without_being_held():
    stream = io.BytesIO(b"a" * MAX_LINE_BYTES + b"\r\n" + b"b" * 20 * MAX_LINE_BYTES + b"\nend")
    tracemalloc.start()
    longest, overlong, end = read_lines(stream, "text")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (longest.error, end) == (None, Request("end"))
    assert "1,000,000 bytes" in overlong.error
    assert peak < 8 * MAX_LINE_BYTES


def test_a_line_is_given_before_the_next_is_read():
    stream = io.BytesIO(b"one\ntwo\n")
    assert next(read_lines(stream, "text")) == Request("one")
    assert stream.tell() == 4


def test_tsv():
    terms = (Constraint(source="dog", target="Köter"), Constraint(target="rot"))
    assert read("A dog.\tdog ||| Köter\t\t|||rot\t\nPlain.", "tsv") == [
        Request("A dog.", terms),
        Request("Plain."),
    ]


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ('"A ""red"" dog."\tdog|||Köter', 'A "red" dog.'),
        ('"A dog."\t"dog|||Köter"', "A dog."),
        ('"A dog."\tdog|||Köter', '"A dog."'),
    ],
)
def test_tsv_as_a_spreadsheet_quotes_it(line, text):
    assert read(line, "tsv") == [Request(text, (Constraint(source="dog", target="Köter"),))]


def test_a_term_without_its_tab_is_not_taken_for_text():
    assert "a tab before each term" in read("A dog.;dog|||Köter", "tsv")[0].error


@pytest.mark.parametrize("column", ["Köter", "dog|||", "a|||b|||c", "dog|||Köter\rNext line."])
def test_a_bad_tsv_column_fails_its_line(column):
    bad, good = read(f"A dog.\t{column}\nFine.", "tsv")
    assert "column 2" in bad.error
    assert good == Request("Fine.")


def test_jsonl():
    terms = [{"source": "dog", "target": ["Hund", "Köter"]}, {"target": "rot"}]
    content = (
        json.dumps({"text": "A\ndog.", "terms": terms, "forbid": []}) + '\n \n{"text": "", "terms": null}'
    )
    expected = (Constraint(source="dog", target=("Hund", "Köter")), Constraint(target="rot"))
    assert read(content, "jsonl") == [Request("A\ndog.", expected), Request(""), Request("")]


def test_jsonl_forbids_words():
    content = '{"text": "a", "forbid": ["Köter", "alter Hund"]}\n{"text": "b", "forbid": null}'
    assert read(content, "jsonl") == [Request("a", forbid=("Köter", "alter Hund")), Request("b")]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("A dog.", "not JSON"),
        ('["A dog."]', "must be an object"),
        ("{}", "no 'text'"),
        ('{"text": 1}', "must be a string"),
        ('{"text": "a", "term": []}', "Did you mean 'terms'?"),
        ('{"text": "a", "text": "b"}', "given twice"),
        ('{"text": "a", "forbid": "Köter"}', "must be a list of words"),
        ('{"text": "a", "forbid": [["Köter"]]}', "must be a list of words"),
        ('{"text": "a", "forbid": [" "]}', "not blank"),
        ('{"text": "a", "forbid": ["\\ud800"]}', "surrogate"),
        ('{"text": "a", "terms": {"dog": "Hund"}}', "must be a list"),
        ('{"text": "a", "terms": ["Hund"]}', "a term must be an object"),
        ('{"text": "a", "terms": [{"traget": "Hund"}]}', "Did you mean 'target'?"),
        ('{"text": "a", "terms": [{"target": " "}]}', "not blank"),
        ('{"text": "a", "terms": [{"target": "\\ud800"}]}', "surrogate"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        pytest.param("1" * 5_000, "too long a number", id="long number"),
    ],
)
def test_a_bad_jsonl_line_is_explained(line, message):
    (request,) = read(line, "jsonl")
    assert message in request.error


FRAGMENTS = [
    b"\n",
    b"\r",
    b"\t",
    b"|||",
    b"{",
    b"}",
    b"[",
    b"]",
    b":",
    b",",
    b'"text"',
    b'"terms"',
    b'"target"',
]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.binary(max_size=3)).map(b"".join))
def test_any_bytes_give_one_request_a_line(content):
    for format in ("text", "tsv", "jsonl"):
        assert len(read("é\n".encode() + content + b"\n", format)) == content.count(b"\n") + 2
        read(codecs.BOM_UTF16_LE + content, format)
        read(codecs.BOM_UTF32_BE + content, format)


def test_jsonl_output():
    term = TermResult(source="dog", target="Köter", applied=True, span=(4, 9), source_span=(4, 7))
    translation = Translation(source="The dog.", text="Der Köter.", rounds=3, terms=(term,))
    assert format_line(7, translation, "jsonl").decode() == (
        '{"line": 7, "source": "The dog.", "text": "Der Köter.", "rounds": 3, "terms": [{"source": "dog", '
        '"target": "Köter", "applied": true, "span": [4, 9], "confidence": null}], '
        '"warnings": [], "error": null, "passes": 0, "score": null, "flags": [], "match": null}\n'
    )


@pytest.mark.parametrize(("confidence", "written"), [(0.98765, 0.988), (0.0, 0.0), (None, None)])
def test_confidence_is_written_to_three_places(confidence, written):
    term = TermResult(source=None, target="Hund", applied=True, span=(0, 4), confidence=confidence)
    line = format_line(1, Translation(source="dog", text="Hund", terms=(term,)), "jsonl")
    assert json.loads(line)["terms"][0]["confidence"] == written


def test_output_is_one_line_whatever_the_text_holds():
    translation = Translation(source="a\u2028b\x85", text="c\r\nd\ne\rf")
    assert format_line(1, translation, "text") == b"c d e f\n"
    (line,) = format_line(1, translation, "jsonl").decode().splitlines()
    assert (json.loads(line)["source"], json.loads(line)["text"]) == (translation.source, translation.text)
