import collections
import random

import pytest
from markdown_it import MarkdownIt

from levt_jax.documents.prose import markdown
from levt_jax.errors import LevtError, LineError
from tests.documents.prose.translators import read, texts, translated, upper, visible, wild


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("One long\nsentence.\n\nÄnother.\n", ["One long sentence.", "Änother."]),
        ("> - One long\n>   sentence.\n> - [x] Done\n", ["One long sentence.", "Done"]),
        ("**All [of it](u)**", ["All <g1>of it</g1>"]),
        ("See [***the guide***](u) or `make`.", ["See <g1>the guide</g1> or <x2/>."]),
        ("Run [`make`](u)[^1] now.\n\n[^1]: A note.", ["Run <x1/> now.", "A note."]),
        ("It ends.[^1] It goes on.[^2]", ["It ends.", "It goes on."]),
        ("[Home](a) | [About us](b)", ["Home", "About us"]),
        ("Fish &amp; chips \\*now\\*", ["Fish & chips *now*"]),
        ("It is $x^2$, or $5-$10.", ["It is <x1/>, or $5-$10."]),
        (
            "Replace <file> with <kbd>Ctrl</kbd> or <https://a.example>.",
            ["Replace <x1/> with <x2/> or <x3/>."],
        ),
        ("Jo Smith  \nMain Street", ["Jo Smith", "Main Street"]),
        ("The fastest way\\\nto ship", ["The fastest way to ship"]),
        ("Type <g1> or \\<x1/\\> `now`", ["Type <x2/> or <x1/> <x3/>"]),
        ("| a \\| b | `c` |\n|-|-|\n| d |\n", ["a | b", "d"]),
    ],
)
def test_what_the_model_reads(source, expected):
    assert texts(markdown, source) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("---\ntitle: a\n---\nText\n\n---\nMore\n---\n", "---\ntitle: a\n---\nTEXT\n\n---\nMORE\n---\n"),
        (
            "+++\na = 1\n+++\n\n    code\n\n```sh\nls\n```\nb",
            "+++\na = 1\n+++\n\n    code\n\n```sh\nls\n```\nB",
        ),
        ("1. one\r\n   two\r\n\r\n   > three\r\n", "1. ONE TWO\r\n\r\n   > THREE\r\n"),
        ('a [b](c.md "d") ![e](f.png (g))', 'A [B](c.md "D") ![E](f.png (G))'),
        ("[![a](b)](c) d", "[![A](b)](c) D"),
        (
            "a [b], [b][], [c][b], ![b] and [`d`]\n\n[b]: u 'e'\n[`d`]: v\n[//]: # (f)\n",
            "A [B][b], [B][b], [C][b], ![B][b] AND [`d`]\n\n[b]: u 'E'\n[`d`]: v\n[//]: # (f)\n",
        ),
        ("a [b][defined.elsewhere]", "A [B][defined.elsewhere]"),
        ("## a {#b}\n\nc\n===\n", "## A {#b}\n\nC\n===\n"),
        ("> [!NOTE]\n> a\n> b\n\n> [!tip]- c\n> d", "> [!NOTE]\n> A B\n\n> [!tip]- C\n> D"),
        (
            '!!! note "a b"\n\n    c\n    d\n\n        code\n\n???+ tip\n    e\n\n=== "f"\n    g\n',
            '!!! note "A B"\n\n    C D\n\n        code\n\n???+ tip\n    E\n\n=== "F"\n    G\n',
        ),
        (":::tip a\nb\n:::\n\n:::note[c]\nd\n:::\n", ":::tip A\nB\n:::\n\n:::note[C]\nD\n:::\n"),
        ("a {{ b | c_d_ }} [e]({{ f }}/g){: .h} i", "A {{ b | c_d_ }} [E]({{ f }}/g){: .h} I"),
        ("{% if a %}\nb\n{% else %}c{% endif %}", "{% if a %}\nB\n{% else %}C{% endif %}"),
        (
            "{% highlight c %}\na\n\nb\n{% endhighlight %}\nc",
            "{% highlight c %}\na\n\nb\n{% endhighlight %}\nC",
        ),
        ("{{< note >}}\na\n{{< /note >}}", "{{< note >}}\nA\n{{< /note >}}"),
        ("`{{` and `}}`", "`{{` AND `}}`"),
        (
            "[TOC]\n\na\n: b [[c]] \\(d_1\\)\n\n$$\ne\n=\nf\n$$\n",
            "[TOC]\n\nA\n: B [[c]] \\(d_1\\)\n\n$$\ne\n=\nf\n$$\n",
        ),
        ('> <p title="a">\n> b\n> c\n> </p>', '> <p title="A">\n> B C\n> </p>'),
        (
            'a <img\nalt="b"> <span translate="no">c</span> d',
            'A <img\nalt="B"> <span translate="no">c</span> D',
        ),
        (
            '<div translate="no">\n\na ![b](c "d")\n\n</div>\n\ne',
            '<div translate="no">\n\na ![b](c "d")\n\n</div>\n\nE',
        ),
        (
            '<div class="notranslate">\n\na</div>\n\nb <code> c',
            '<div class="notranslate">\n\na</div>\n\nB <code> C',
        ),
        ("a [b] * c_d \\[e\\]", "A [B] * C_D [E]"),
    ],
)
def test_text_is_translated_and_the_rest_stays(source, expected):
    assert translated(markdown, source) == expected


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        ("a", "1. Mai", "1\\. Mai"),
        ("# a", "1. Mai #", "# 1. Mai \\#"),
        ("a[^1] b", "c <x1/> d", "c[^1] d"),
        ("- a", "- b", "- \\- b"),
        ("a", "*b* <c> snake_case {{ d }}", "\\*b\\* \\<c\\> snake_case &#123;&#123; d }}"),
        ("a * b", "*c*", "\\*c\\*"),
        ("https://a.example/~b/_c", "d https://a.example/~b/_c", "d https://a.example/~b/_c"),
        ("| a |\n|-|", "b | c", "| b \\| c |\n|-|"),
        ("a [b](u)", "c!<g1>d</g1>", "c\\![d](u)"),
        ("a **b** c", "d <g1>„e“</g1>s", "d <strong>„e“</strong>s"),
        ("a _b_ [c](u)", "<g2>d</g2> e <g1>f</g1>", "[d](u) e _f_"),
        ("> one two three  \n> four five", "a b c d e", "> a b c  \n> d e"),
    ],
)
def test_what_the_model_writes_stays_text(source, translation, expected):
    assert translated(markdown, source, lambda _: translation) == expected


@pytest.mark.parametrize(
    "translation", ["a", "<g1>a <g2>b</g2></g1>", "<g1></g1> a <g2>b</g2>", "<g1>.</g1><g2>.</g2>"]
)
def test_lost_words_and_lost_nested_or_empty_links_fail_their_unit(translation):
    with pytest.raises(LineError):
        translated(markdown, "a [b](u) [c](v)", lambda _: translation)


def test_links_to_translated_headings_still_lead_there():
    source = "[a](#get-started) [b](#use-1)\n\n# Get `started`!\n# Use\n# Use\n# Other\n"
    assert translated(markdown, source).splitlines()[2:] == [
        '# <a id="get-started"></a>GET `started`!',
        "# USE",
        '# <a id="use-1"></a>USE',
        "# OTHER",
    ]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_as_people_save_them(encoding, newline):
    source = "---\na: b\n---\n# café\n\nc\nd\n\n```\ne\n```".replace("\n", newline)
    expected = "---\na: b\n---\n# CAFÉ\n\nC D\n\n```\ne\n```".replace("\n", newline)
    assert translated(markdown, source.encode(encoding)) == expected.encode(
        encoding.replace("cp1252", "utf-8")
    )
    assert [unit.line for unit in read(markdown, source.encode(encoding)).units] == [4, 6]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("a\n\n" + ">" * 5000 + " b", "line 3: .* nested more than 100"),
        ("*a* " * 300_000, "more than 500,000"),
        (("|a" * 500 + "\n" + "|-" * 500 + "\n" + "a\n" * 500 + "\n") * 10, "more than 500,000"),
    ],
    ids=["nesting", "marks", "cells"],
)
def test_limits(source, message):
    with pytest.raises(LevtError, match=message):
        read(markdown, source)


def _inline(chance, depth=0, in_link=False):
    def inner(in_link=in_link):
        return f"so {_inline(chance, depth + 1, in_link)} far"

    choices = [
        lambda: chance.choice(["word", "Größe", "a\\*b", "&amp;", "it's", "(yes)", "2 * 3", "end.", "a_b"]),
        lambda: chance.choice(["`co de`", "![pic ture](i.png)", '<img alt="pic">', "<!-- c -->"]),
        lambda: (mark := chance.choice(["*", "**", "_", "~~"])) + inner() + mark,
        lambda: f"<u>{inner()}</u>",
        lambda: chance.choice(["[ref]", "[ref][]", f"[{inner(True)}][ref]", f"[{inner(True)}](u 'title')"]),
    ]
    usable = choices[: 2 if depth > 1 else 4 if in_link else 5]
    return " ".join(chance.choice([choices[0], *usable])() for _ in range(chance.randint(1, 3)))


def _document(seed):
    chance = random.Random(seed)
    frames = [
        "Say {}\nand {}",
        "## Say {}",
        "Say {}\n===",
        "- Say {}\n  and {}\n- Say {}",
        "> 1. Say {}  \n>    And {}",
        "| Say {} | b |\n|-|-|\n| c | Say {} |",
        "```\ncode {}\n```",
        "<div>\nSay <b>it</b> now\n</div>",
    ]
    blocks = [chance.choice(frames).format(*(_inline(chance) for _ in range(3))) for _ in range(4)]
    return "\n\n".join([*blocks, "[ref]: /u\n"]).replace("\n", chance.choice(["\n", "\r\n"]))


def _parsed(text):
    """The blocks in order, the inline markup in any order, and all text, by another parser."""
    blocks, inline, words = [], collections.Counter(), []

    def walk(tokens):
        for token in tokens:
            if token.type == "text":
                words.append(token.content)
            elif token.type == "html_inline":
                inline[token.content.split()[0].strip("<>").replace("del", "s")] += 1
            elif token.type != "softbreak":
                name = "/" * (token.nesting < 0) + token.tag
                code = token.content if token.type == "code_inline" else ""
                inline[name + token.attrs.get("href", token.attrs.get("src", "")) + code] += 1

    for token in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text):
        blocks.append((token.type, token.tag, token.content if token.type == "fence" else ""))
        walk(token.children or [])
    return blocks, inline, "".join("".join(words).split())


def test_the_identity_gives_the_same_bytes():
    for seed in range(50):
        assert translated(markdown, _document(seed), lambda text: text) == _document(seed)


def test_any_translation_keeps_the_structure_and_is_read_as_written():
    failures, count = [], 0
    for seed in range(120):
        source = _document(seed)
        before, after = _parsed(source), _parsed(translated(markdown, source, wild, failures))
        assert after[:2] == before[:2], seed
        for unit in read(markdown, source).units:
            count += 1
            is_plain = (
                unit.texts[0].startswith("Say") and "<x" not in unit.texts[0] and "now" not in unit.texts[0]
            )
            if is_plain and unit.texts not in [failed.texts for failed in failures]:
                assert visible(wild(unit.texts[0])) in after[2], seed
        assert _parsed(translated(markdown, source, upper))[2].replace("REF", "") == before[
            2
        ].upper().replace("REF", "")
    assert len(failures) < count / 50


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("---\n\nFirst slide.\n\n---\n\nSecond.", ["First slide.", "Second."]),
        ("---\n\n# Title\n\n---\n", ["Title"]),
        ("---\r\n\r\nNote: this.\r\n\r\n---\r\n", ["Note: this."]),
        ("---\n# Title\n\n- One\n---\n", ["Title", "One"]),
        *((f"---\n{keys}---\nText", ["Text"]) for keys in ("", "# c\n", "\ntitle: a\n", "My Title: a\n")),
        ("---\r\n# c\r\ntags:\r\n- a\r\n---\r\nText", ["Text"]),
        ('import data from "Excel" and save it', ['import data from "Excel" and save it']),
        ("export default settings to a file", ["export default settings to a file"]),
        ("import { A } from './A'\n\nimport B from 'b';\n\nexport const c = 1\n\nText", ["Text"]),
        ("It is 5$/month or 50$/year.", ["It is 5$/month or 50$/year."]),
        ("Give $/month or else $/year, not US$ but A$.", ["Give $/month or else $/year, not US$ but A$."]),
        ("It is 2$\\times$ or $a b$ here.", ["It is 2<x1/> or <x2/> here."]),
        ("See @fig-map in [@lee, p. 3] now.", ["See <x1/> in <x2/> now."]),
    ],
)
def test_prose_that_looks_like_an_extension_is_read(source, expected):
    assert texts(markdown, source) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Done :tada: Open the dashboard.", ["Done", "Open the dashboard."]),
        (":warning: Ask us. :+1::white_check_mark: **Then** go :x:", ["Ask us.", "<g1>Then</g1> go"]),
        ("We :heart: it. Click :gear: Setup.", ["We <x1/> it. Click <x2/> Setup."]),
        ("At 10:30:45 use a:b:c or `:d:`", ["At 10:30:45 use a:b:c or <x1/>"]),
        ('<i class="material-icons">login</i> The 2<sup>nd</sup> step', ["The 2nd step"]),
        (
            "|A|B|\n|-|-|\n|Limit|1,500|\n|Factor|2.5|\n|Python|3.11|",
            ["A", "B", "Limit", "1,500", "Factor", "2.5", "Python"],
        ),
        (
            "|A|Time|Time (s)|\n|-|-|-|\n|1.2|Scope|\n|B|10.30|10.30|",
            ["A", "Time", "Time (s)", "Scope", "B", "10.30"],
        ),
        ("# 1.2\n\n[1.3](a)\n\n12.5%\n\n§ 4.1\n\n1.4  \nScope", ["12.5%", "Scope"]),
    ],
)
def test_emoji_codes_icons_ordinals_and_figures(source, expected):
    assert texts(markdown, source) == expected
    assert translated(markdown, source, lambda text: text) == source


def test_emoji_codes_and_figures_keep_their_places():
    page = "# {}:tada: {}\n\n[{}](#tada-done) :a_b: {}\n\n|{}|\n|-|\n".format
    words = {"Done": "Fertig", "Go": "Los", "Now": "Nun", "1,500": "1.500"}
    written = translated(markdown, page("", "Done", "Go", "Now", "1,500"), words.get)
    assert written == page('<a id="tada-done"></a>', "Fertig", "Los", "Nun", "1.500")
