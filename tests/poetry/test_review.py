"""The review page for poems, and poems that are typed a couplet a line."""

import re

import pytest

from levt_jax.poetry.poems import in_verse_lines
from levt_jax.poetry.review import review_page
from levt_jax.poetry.verse import Concession, KeyWord, Verse, VerseLine


def line(source, text, partners=(), forced=False):
    return VerseLine(
        source=source,
        text=text,
        syllables=4,
        stress="0101",
        rhyme="yn",
        partners=partners,
        forced=forced,
        guessed=(),
    )


def key(number, source, kept_as):
    return KeyWord(
        line=number, source=source, priority=1, translations=("lune",), demanded=True, kept_as=kept_as
    )


def test_a_page_shows_form_key_words_and_concessions_and_users_text_stays_text():
    verse = Verse(
        genre="free",
        lines=(
            line("moonlit moon <script>", "la lune {x}", (3,)),
            line("明月光", "la nuit"),
            line("sand", "la dune", (1,), forced=True),
        ),
        key_words=(key(1, "moon", "lune"), key(2, "明月", None)),
        given_up=(Concession(demand="syllables", lines=(2,), firm=True, reason="4 syllables, not <5>"),),
    )
    page = review_page([verse, Verse(error="too <long>")], title="a&b", source="en", target="fr")
    first, second, third = re.findall("<tr><th class=.line. scope.*", page)
    assert re.findall("<mark[^>]*>(.*?)</mark>", first) == ["moon", "lune"]
    assert 'class="unmet">明月</mark>光' in second and "not &lt;5&gt;" in second
    assert "<b>A</b> yn" in first and "<b></b> yn" in second and "<b>A</b> yn" in third and "forced" in third
    assert "<b>1 of 2</b> terms kept" in page and "too &lt;long&gt;" in page and "a&amp;b" in page
    assert "<script>" not in page and "la <mark" in first and "{x}" in first


@pytest.mark.parametrize(
    ("typed", "lines"),
    [
        (
            "山高月色小，水落石声寒。|孤舟人未返，夜半客衣单。",
            "山高月色小，|水落石声寒。|孤舟人未返，|夜半客衣单。",
        ),
        ("山高月色小 水落石声寒", "山高月色小|水落石声寒"),
        (
            "夜|山高月色小,水落石声寒?孤舟人未返,夜半客衣单.",
            "夜|山高月色小,|水落石声寒?|孤舟人未返,|夜半客衣单.",
        ),
        ("山高月色小，水落石声寒。|我想起了你|也想起了那一年的雪|风停了", None),
        ("山高，水落石声寒。", None),
        ("The moon, the night", None),
    ],
)
def test_couplets_are_parted_in_classical_chinese_alone(typed, lines):
    assert in_verse_lines(typed.split("|")) == (lines or typed).split("|")
