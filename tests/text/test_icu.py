import random
import re

import pytest
from pyicumessageformat import Parser

from levt_jax.errors import LineError
from levt_jax.text.icu import IcuMessage
from levt_jax.text.plurals import category_of

BOATS = "{n, plural, one {# boat} other {# boats}}"


def shout(text):
    return re.sub(r"(\{\w+\}|<[^<>]*>)|\w", lambda part: part[1] or part[0].upper(), text)


def translated(message, rewrite=shout, target="de"):
    icu = IcuMessage(message, "en", target)
    return icu.translated([rewrite(text) for text in icu.texts])


def shown(message, values, language):
    """What a program displays."""

    def show(nodes, number=None):
        return "".join(node if isinstance(node, str) else value_of(node, number) for node in nodes)

    def value_of(node, number):
        value = values[node["name"]]
        if "options" not in node:
            return str(number if node.get("hash") else value)
        if node["type"] == "select":
            return show(node["options"].get(value, node["options"]["other"]))
        number = value - node["offset"]
        selectors = (f"={value}", category_of(number, language), "other")
        return show(next(node["options"][one] for one in selectors if one in node["options"]), number)

    return show(Parser().parse(message))


def random_message(draw, depth=0, in_plural=False):
    pieces = []
    for _ in range(draw.randint(1, 3)):
        if depth < 2 and draw.random() < (0.3 if depth else 0.6):
            pieces.append(random_choice(draw, depth))
        words = [
            "boat",
            "It''s here.",
            "it's",
            "'{'",
            "'}'",
            "{who}",
            "{n, number}",
            "<b>red</b>",
            "#",
            "Go!",
        ]
        pieces += draw.sample([*words, *["'#'"] * in_plural], draw.randint(0, 3))
    return " ".join(pieces)


def random_choice(draw, depth=0):
    opening, selectors = draw.choice(
        [
            ("n, plural,", ["=0", "=1", "one"]),
            (" m , plural , offset:1", ["=1", "one"]),
            ("g,select,", ["f", "m"]),
        ]
    )
    selectors = [*(one for one in selectors if draw.random() < 0.5), "other"]
    branches = (f"{one} {{{random_message(draw, depth + 1, 'plural' in opening)}}}" for one in selectors)
    return f"{{{opening} {' '.join(branches)}}}"


def random_cases(seed):
    draw = random.Random(seed)
    for _ in range(30):
        message = f"{random_message(draw, 1)} {random_choice(draw)} {random_message(draw, 1)}"
        values = {"n": draw.randint(0, 3), "m": draw.randint(1, 4), "g": draw.choice("fmx"), "who": "JO"}
        yield message, values


@pytest.mark.parametrize("seed", range(4))
def test_the_translation_displays_what_the_source_does(seed):
    for message, values in random_cases(seed):
        assert translated(message, str, "ru") == message
        assert shown(translated(message), values, "de") == shout(shown(message, values, "en"))


@pytest.mark.parametrize("seed", range(4))
def test_whatever_the_model_writes_is_displayed_as_written(seed):
    draw = random.Random(seed)
    for message, values in random_cases(seed):
        noise = "«" + "".join(draw.choices(["'", "{", "}", "#", "|", "{x}", " ", "a"], k=5)) + "»"
        edge = "".join(draw.choices("'{}#", k=2))
        noisy = translated(message, lambda text: f"{noise}{text}¦{edge}")  # noqa: B023
        displayed = shown(noisy, values, "de").replace(noise, "").replace(f"¦{edge}", "")
        assert displayed == shown(message, values, "en")


def test_only_the_sentence_with_the_choice_moves_into_its_branches():
    message = f"Done. We found {BOATS} today. Sail on?"
    assert IcuMessage(message, "en", "de").texts == [
        "Done.",
        "We found 1 boat today.",
        "We found 32 boats today.",
        "Sail on?",
    ]
    assert translated(message) == (
        "DONE. {n, plural, one {WE FOUND # BOAT TODAY.} other {WE FOUND # BOATS TODAY.}} SAIL ON?"
    )


def test_choices_in_different_sentences_do_not_multiply():
    message = " ".join(
        f"{{{name}, plural, one {{A {name}.}} other {{Some {name}s.}}}}" for name in "abcdefghij"
    )
    assert translated(message).count("plural") == 10


def test_choices_on_one_number_are_made_together():
    message = f"There {{n, plural, one {{is}} other {{are}}}} {BOATS}."
    assert IcuMessage(message, "en", "de").texts == ["There is 1 boat.", "There are 32 boats."]


@pytest.mark.parametrize(
    ("message", "target", "expected"),
    [
        (BOATS, "pl", "one {# BOAT} few {# BOATS} many {# BOATS} other {# BOATS}"),
        (BOATS, "ja", "other {# BOATS}"),
        ("{n, plural, =1 {a boat} other {# boats}}", "de", "=1 {A BOAT} other {# BOATS}"),
        ("{n, plural, zero {none} one {a} other {#}}", "de", "zero {NONE} one {A} other {#}"),
        # The Russian `one` also serves 21, which must not read "a boat".
        ("{n, plural, one {a} other {# b}}", "ru", "=1 {A} one {# B} few {# B} many {# B} other {# B}"),
        ("No. #{n, plural, other {#}}", "ja", "other {NO. '#'#}"),
        ("<b>Hi. {n, plural, other {Go}}</b>", "ja", "other {<b>HI. GO</b>}"),
        ("{n, plural, other {on {d, date, ::yMd} {d,time}}}", "ja", "other {ON {d, date, ::yMd} {d,time}}"),
        ("{n, plural, other {# {g, select, other {a}}}}", "ja", "other {{g, select, other {{n, number} A}}}"),
    ],
)
def test_branches(message, target, expected):
    assert translated(message, target=target) == f"{{n, plural, {expected}}}"


def test_each_category_is_translated_with_a_number_of_its_own():
    polish = {
        "1 boat": "Jedna łódź",
        "32 boats": "32 łodzie",
        "35 boats": "35 łodzi",
        "{n} boats": "{n} łodzi",
    }
    assert translated(BOATS, polish.get, "pl") == (
        "{n, plural, one {Jedna łódź} few {# łodzie} many {# łodzi} other {# łodzi}}"
    )
    with pytest.raises(LineError, match="loses"):  # In Russian it also stands for 21.
        translated(BOATS, lambda text: text.replace("1", "одна"), "ru")


@pytest.mark.parametrize(
    ("branch", "text"),
    [
        ("# of 32", "33 of 32"),
        ("#0 a", "{n}0 a"),
        ("#{x} a", "{n}{x} a"),
        ("<g32>#</g32> a", "<g32>32</g32> a"),
    ],
)
def test_an_example_is_never_taken_for_other_digits(branch, text):
    message = f"{{n, plural, other {{{branch}}}}}"
    assert IcuMessage(message, "en", "ja").texts == [text]
    assert translated(message, lambda text: f"{text}!", "ja") == message[:-2] + "!}}"


def test_an_ordinal_is_read_as_a_number():
    message = "Your {n, selectordinal, one {#st} two {#nd} few {#rd} other {#th}} trip"
    german, french = (
        {"Your 34th trip": "Ihre 34. Reise"},
        {"Your 1st trip": "Premier", "Your 34th trip": "34e"},
    )
    assert translated(message, german.get) == "{n, selectordinal, other {Ihre #. Reise}}"
    assert translated(message, french.get, "fr") == "{n, selectordinal, one {Premier} other {#e}}"


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        ("It's {who}", "Gibt's {who}", "Gibt's {who}"),
        ("It''s {who}", "Gibt's {who}", "Gibt''s {who}"),
        ("the {who}", "l'{who}", "l''{who}"),
        ("the <b>a</b>", "l'<b>a</b>", "l’<b>a</b>"),
        ("Type '{who}' {who}", "{who_}: {who}", "{who}: '{who}'"),
    ],
)
def test_apostrophes(source, translation, expected):
    written = translated(f"{{g, select, other {{{source}}}}}", lambda _: translation)
    assert written == f"{{g, select, other {{{expected}}}}}"


@pytest.mark.parametrize(
    "translation", ["<b>Boote</b>", "32 32 <b>Boote</b>", "32 Boote", "320 <b>Boote</b>"]
)
def test_a_translation_must_keep_arguments_and_tags(translation):
    with pytest.raises(LineError, match="loses or repeats"):
        translated("{n, plural, other {# <b>boats</b>}}", lambda _: translation)


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (BOATS[:-1], "not a valid ICU message"),
        ("{n, plural, one {a} one {b} other {c}}", "same selector twice"),
        ("{n, plural, offset:- other {c}}", "not a valid ICU message"),
        ("{n, plural, other {" * 100 + "}}" * 100, "not a valid ICU message"),
        (BOATS + "{0,choice,0#none|1#one}", "'choice' format"),
        (" and ".join(BOATS.replace("n,", f"n{index},") for index in range(40)), "levels"),
        (" and ".join(BOATS.replace("n,", f"n{index},") for index in range(9)), "over 500 branches"),
        ("word " * 30_000 + BOATS, "characters"),
    ],
    ids=range(8),
)
def test_refusals(message, reason):
    with pytest.raises(LineError, match=reason):
        IcuMessage(message, "en", "ru")
