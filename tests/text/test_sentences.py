import itertools
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from levt_jax.text.sentences import clause_spans, sentence_spans


def english(text, keep=()):
    return sentence_spans(text, "en-US", keep)


def pieces(split, text, keep=()):
    return [text[start:end] for start, end in split(text, keep)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["It rains.", "Does it?", "Yes!", "Really?!", "Well...", "Fine"],
        ["Dr. Smith met J. K. Jones in the U.S. Senate, e.g. Monday.", "So did I.", "It's Jo's.", "Yes."],
        ["See No. 5 and Fig. 2 here.", "He said no.", "It costs 3.50 at example.org.", "Part 2.", "Part 3."],
        ["“Why?” he asked.", "“Because.”", "(She left.)", "„Gut.“", "<b>Stop.</b>", "<i>Go.</i>"],
        ["Ask Ms. Lee or me.", '"Stop.', "Save the file(s).", 'Now."', "Open File ▸ Send in System.IO."],
        ["Keep width < height.", "Then width > depth."],
        ["1. Open the lid.", "2. Pour %s.", "Done."],
        ["all in lower case.", "still two sentences."],
    ],
)
def test_sentences(sentences):
    assert pieces(english, " " + "  ".join(sentences) + " ") == sentences


def test_abbreviations_are_those_of_the_language():
    text = "Er kam am 3. Oktober bzw. Montag. Dann ging er."
    assert sentence_spans(text, "de") == [(0, 33), (34, 47)]


@pytest.mark.parametrize("unit", ["It rains. ", "好。", "A?", "“", "."])
def test_a_long_line_takes_linear_time(unit):
    start = time.process_time()
    english(unit * (200_000 // len(unit)))
    assert time.process_time() - start < 4


def test_unspaced_scripts_need_no_gap():
    sentences = ["雨が降る。", "「本当？」", "他说：“好。”", "“走吧！”"]
    assert pieces(english, "".join(sentences)) == sentences


@pytest.mark.parametrize("text", ["", " \t\u2028"])
def test_a_blank_line_has_no_sentence(text):
    assert english(text) == clause_spans(text) == []


def test_a_kept_span_is_not_cut_but_may_end_a_sentence():
    text = "Use Yahoo! Mail. Try Yahoo! Then stop."
    assert pieces(english, text, [(21, 27), (4, 15)]) == [
        "Use Yahoo! Mail.",
        "Try Yahoo!",
        "Then stop.",
    ]


def test_clauses():
    clauses = ["At 10:30,", "1,000 well-known people came;", "“look,”", "he said –", "and:", "go -", "now"]
    assert pieces(clause_spans, " ".join(clauses)) == clauses
    assert pieces(clause_spans, "雨が降り、風も—吹く") == ["雨が降り、", "風も—", "吹く"]


@given(st.text("Aa1 .!,—。”\n", max_size=30), st.data())
def test_only_white_space_is_lost_and_kept_spans_are_whole(text, data):
    edges = st.integers(0, len(text))
    keep = [
        (start, end) for start, end in data.draw(st.lists(st.tuples(edges, edges), max_size=3)) if start < end
    ]
    for split in (english, clause_spans):
        spans = split(text, keep)
        assert all(start < end for start, end in spans)
        assert all(left[1] <= right[0] for left, right in itertools.pairwise(spans))
        assert "".join("".join(pieces(split, text, keep)).split()) == "".join(text.split())
        assert all(any(start <= kept[0] and kept[1] <= end for start, end in spans) for kept in keep)
