"""From a line to its segments and back, with canvases written by hand."""

import pytest

from levt_jax import Constraint, Glossary
from levt_jax.config import SearchConfig
from levt_jax.translation.options import Options
from levt_jax.translation.rendering import assemble, canvas_parts, joined
from levt_jax.translation.span_guard import SpanGuard
from tests import toy


def plan(line, given=(), glossary=None, search=None, model=None, **options):
    options = Options(**options, glossary=glossary and Glossary(glossary))
    planned = toy.plan(toy.request(line, given), options, search, **model or {})
    return planned.terms, planned.segments


def render(line, canvas, given=()):
    """In `canvas`, each # is the next lock, and the text between is what the model wrote."""
    terms, (segment,) = plan(line, given)
    tokens, marks = [], []
    for index, text in enumerate(canvas.split("#")):
        free = toy.tokenizer().encode_source(text, attached=not text.startswith(" ")) if text.strip() else []
        locked = segment.forms[index][0].pieces if index < len(segment.forms) else []
        tokens, marks = tokens + free + locked, marks + [-1] * len(free) + [index] * len(locked)
    parts = canvas_parts(segment, tokens, marks, toy.tokenizer())
    parts = SpanGuard(line, [lock for lock in segment.locks if lock.members]).cleaned(parts)
    return assemble(joined(parts), terms, {})[0]


@pytest.mark.parametrize(
    ("line", "canvas", "expected"),
    [
        (
            "Give %s the <b>red</b> ball (%d).",
            "Gib # den # roten # Ball #.",
            "Gib %s den <b>roten</b> Ball (%d).",
        ),
        ("%s is here.", "Hier ist #.", "Hier ist %s."),
        ("Here is %s.", "# ist hier.", "%s ist hier."),
        ("Hi %s, come", "Hallo # komm", "Hallo %s komm"),
        ("Move %dpx left", "Um # px nach links", "Um %dpx nach links"),
        ("Pay\u00a0€45 now", "Zahle # jetzt", "Zahle\u00a0€45 jetzt"),
        ("One<br/>two", "Eins # zwei", "Eins<br/>zwei"),
        ('Open "%s" now', "Öffne # jetzt", 'Öffne "%s" jetzt'),
        ("Found %d .5-inch disks", "Es sind # .5-Zoll-Platten", "Es sind %d .5-Zoll-Platten"),
        ("I have %d<b>new</b> books", "Ich habe # neue # Bücher", "Ich habe %d<b>neue</b> Bücher"),
        ("Wait %ds please", "Bitte # warten", "Bitte %d warten"),
        ("Open the %s file", "Die #-Datei öffnen", "Die %s-Datei öffnen"),
        ("Found %d files", "Fand #-Dateien", "Fand %d Dateien"),
        ("Use %s,%d here", "Nimm #, # hier", "Nimm %s,%d hier"),
    ],
)
def test_protected_spans_keep_the_sources_spacing(line, canvas, expected):
    assert render(line, canvas) == expected


@pytest.mark.parametrize(
    ("canvas", "target", "expected"),
    [
        ("Der #es", "Hund", "Der Hund es"),
        ("Er sagt „#“.", "Hund", "Er sagt „Hund“."),
        ("Er sagt „ja“ #.", "Hund", "Er sagt „ja“ Hund."),
        ("Ein Tier (#)", "Hund", "Ein Tier (Hund)"),
        ("赤い#を", "自転車", "赤い自転車を"),
    ],
)
def test_terms_stand_apart_except_where_the_script_or_a_bracket_says_not(canvas, target, expected):
    assert render("A dog", canvas, [Constraint(target=target)]) == expected


@pytest.mark.parametrize(
    ("line", "canvas", "expected"),
    [
        ("Pay $5 or fifty", "Zahle # oder $50", "Zahle $5 oder $50"),
        ("Pay $5 now", "Zahle # und $5 jetzt", "Zahle $5 und jetzt"),
        ("Save 50 percent, %s", "Spare 50%, #", "Spare 50%, %s"),
        ("Hi %s now", "Hallo # %d", "Hallo %s d"),
        ("Pay €45, now", "Zahle #,50", "Zahle €45 ,50"),
        ("See https://example.org/a.", "Sieh #-Seite", "Sieh https://example.org/a -Seite"),
    ],
)
def test_the_model_cannot_repeat_or_extend_a_protected_span(line, canvas, expected):
    assert render(line, canvas) == expected


def test_what_the_vocabulary_lacks_is_protected_unless_a_term_covers_it():
    line = "the cow in Łódź™ and Łeba"
    by_glossary = toy.plan(toy.request(line), Options(glossary=Glossary({"Łeba": "Leba"})))
    for planned in (by_glossary, toy.plan(toy.request(line, ["Łeba"]))):
        assert [lock.text for lock in planned.protected] == ["Łódź™"]


def locks(segments):
    return [[lock.text for lock in segment.locks] for segment in segments]


def test_order_follows_the_source_unless_given():
    given = [
        Constraint(source="cat", target="K"),
        Constraint(target="X"),
        Constraint(source="dog", target="H"),
    ]
    assert locks(plan("The dog sees a cat", given)[1]) == [["H", "X", "K"]]
    assert locks(plan("The dog sees a cat", given, order="given")[1]) == [["K", "X", "H"]]


def test_a_given_term_outranks_the_glossary_and_is_not_found_inside_a_span():
    given = [Constraint(source="dog", target="Köter")]
    assert locks(plan("A {dog} dog, a dog", given, {"dog": "Hund"})[1]) == [["{dog}", "Köter", "Hund"]]


def test_a_term_carries_a_protected_span_only_if_its_target_has_it():
    assert locks(plan("See %d files", [], {"%d files": "%d Dateien"})[1]) == [["%d Dateien"]]
    assert locks(plan("See %d files", [Constraint(source="%d files", target="Dateien")])[1]) == [
        ["%d", "Dateien"]
    ]
    assert locks(plan("See www.a.org now", [Constraint(target="www.a.org")])[1]) == [["www.a.org"]]


def test_each_term_goes_to_its_sentence_and_none_is_cut():
    given = [Constraint(target="X"), Constraint(source="yes. No", target="JN")]
    _, segments = plan("One cow. Say yes. No more. A dog.", given, {"dog": "Hund"})
    assert locks(segments) == [["X"], ["JN"], ["Hund"]]


def test_a_long_sentence_is_cut_at_commas_and_loses_no_word():
    line = ", ".join(["the cow sees the frog"] * 30)
    _, segments = plan(line, search=SearchConfig(split_clauses_over=40))
    assert " ".join(line[slice(*segment.span)] for segment in segments) == line
    assert all(
        len(segment.source) <= 42 and line[segment.span[0] :].startswith("the cow") for segment in segments
    )


def test_outer_markup_and_wordless_text_are_not_shown_to_the_model():
    line = "<p>the cow</p>"
    assert [line[slice(*segment.span)] for segment in plan(line)[1]] == ["the cow"]
    assert plan("%s: 12")[1] == []


@pytest.mark.parametrize(("form", "expected"), [("append", ["cow", "vaca"]), ("replace", ["", "vaca"])])
def test_inline_terms_go_into_the_source_and_are_locked_only_in_hard_mode(form, expected):
    size, given = toy.tokenizer().source_size, [Constraint(source="cow", target="vaca")]
    for mode, locked in (("soft", []), ("hard", ["vaca"])):
        _, segments = plan("the cow sees", given, model={"inline_terms": form}, mode=mode)
        by_factor = [[token % size for token in segments[0].source if token // size == f] for f in (1, 2)]
        assert [toy.tokenizer().decode(tokens)[0] for tokens in by_factor] == expected
        assert locks(segments) == [locked]
