import collections
import random

import pytest
from justhtml import JustHTML

from levt_jax.documents.prose import html
from levt_jax.errors import LevtError
from tests.documents.prose.translators import read, texts, translated, visible, wild


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<p>One long\n   sentence.<p>Caf&eacute; &amp; AT&T", ["One long sentence.", "Café & AT&T"]),
        (
            "<p><b>See <a><i>the guide </i></a>first.</b><sup>1</sup> Then <code>a</code>.",
            ["See <g1>the guide</g1> first.", "Then <x1/>."],
        ),
        ("<a>Home</a> | <a>About us</a>", ["Home", "About us"]),
        ("<b>H</b>ello <i></i><a>you</a><img> all", ["<g1>Hello</g1> <g2>you</g2> all"]),
        ("<img> Click <img><img> to<!-- a --> go<wbr>ing", ["Click <x1/> to going"]),
        ("Jo<br>Main Street<br>The fastest way<br>to ship", ["Jo", "Main Street", "The fastest way to ship"]),
        ("<a>One<div>two</div></a>a < b", ["One", "two", "a < b"]),
        ("<title>a <b> c</title><p>12 %", ["a <b> c"]),
    ],
)
def test_what_the_model_reads(source, expected):
    assert texts(html, source) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<p>\n  a\n  b&nbsp;\n</p>", "<p>\n  A B&nbsp;\n</p>"),
        ("<script>a<b>c</script><style>d</style><pre>e<b>f</b></pre>g", None),
        ("<pre>{{</pre>a }}", "<pre>{{</pre>A }}"),
        ("<textarea placeholder=a>b</textarea>", '<textarea placeholder="A">b</textarea>'),
        (
            "<p translate=no title=a>b <i translate=yes>c</i><p>d",
            "<p translate=no title=a>b <i translate=yes>C</i><p>D",
        ),
        (
            "<ul><li class='a notranslate'>b<ul><li>c</ul><li>d",
            "<ul><li class='a notranslate'>b<ul><li>c</ul><li>D",
        ),
        ("<table><tr translate=no><td>a<td>b<tr><td>c", "<table><tr translate=no><td>a<td>b<tr><td>C"),
        ("<div><b translate=no>a</div><p>b", "<div><b translate=no>a</div><p>B"),
        (
            "a <a href=b title='c'>d</a> <img ALT=\"e\" src=f>",
            "A <a href=b title='C'>D</a> <img ALT=\"E\" src=f>",
        ),
        ("<input type=submit value=a><input value=b>", '<input type=submit value="A"><input value=b>'),
        (
            "<meta name=description content='a'><meta name=robots content=b>",
            "<meta name=description content='A'><meta name=robots content=b>",
        ),
        ("<!DOCTYPE html><html><p>a", '<!DOCTYPE html><html lang="de"><p>A'),
        ("<!DOCTYPE html><p>a", '<!DOCTYPE html><html lang="de"><p>A'),
        (
            "<html lang=en xml:lang='en'><p lang=en-US>a <i lang=fr>b</i>",
            '<html lang="de" xml:lang="de"><p lang="de">A <i lang=fr>b</i>',
        ),
        (
            "---\na: b\n---\n<p {% if c > 1 %}hidden{% endif %}>d {{ e }}<?php f->g ?>",
            "---\na: b\n---\n<p {% if c > 1 %}hidden{% endif %}>D {{ e }}<?php f->g ?>",
        ),
        ('<img alt="a {{ _("b") }}">', '<img alt="A {{ _("b") }}">'),
        ("<![if a]><![b>c<svg><text>d</text></svg>", "<![if a]><![b>C<svg><text>d</text></svg>"),
    ],
)
def test_text_is_translated_and_the_rest_stays(source, expected):
    assert translated(html, source) == (expected or source[:-1] + source[-1].upper())


def test_what_the_model_writes_stays_text():
    written = translated(html, "<p title=a>b", lambda _: '"<b>&amp; {{ c }}\0')
    assert written == '<p title="&quot;&lt;b&gt;&amp;amp; &#123;{ c }}">"&lt;b&gt;&amp;amp; &#123;{ c }}'


def test_an_attribute_moves_with_its_tag():
    words = {"a <g1>b</g1> c <x2/> d": "<x2/> e <g1>f</g1>", "g": "h", "i": "j"}
    written = translated(html, "a <a title='g'>b</a> c <img alt='i'> d", words.get)
    assert written == "<img alt='j'> e <a title='h'>f</a>"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (b"<meta charset=iso-8859-1>\x93a\xe9", b"<meta charset=iso-8859-1>\x93a\xe9 \xe4&#20013;"),
        (
            b'<meta content="text/html; charset=koi8-r">\xc1',
            b'<meta content="text/html; charset=koi8-r">\xc1 &#228;&#20013;',
        ),
        (b"<!-- <meta charset=koi8-r> -->\xe9", b"<!-- <meta charset=koi8-r> -->\xe9 \xe4&#20013;"),
        (b"<meta charset=utf-8>\xe9", "<meta charset=utf-8>é ä中".encode()),
        ("<meta charset=latin1>é".encode(), "<meta charset=latin1>é ä中".encode()),
        (b'<html lang="de">a', b'<html lang="de">a &#228;&#20013;'),
        (b"<p>a", "<p>a ä中".encode()),
        ("<p>a".encode("utf-16"), "<p>a ä中".encode("utf-16")),
        ("<meta charset=latin1>a".encode("utf-8-sig"), "<meta charset=latin1>a ä中".encode("utf-8-sig")),
    ],
)
def test_a_browser_reads_the_translation_in_the_encoding_of_the_page(source, expected):
    assert translated(html, source, lambda text: f"{text} ä中") == expected


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("<p>a\n<!-- b", "line 2: .* never ends"),
        ("<p>a\n\n<script>b", "line 3: .* never ends"),
        ("<a b " * 5000, "line 1: .* never ends"),
        ("<div>" * 5000, "nested more than 1,000"),
        ("<p>" * 500_001, "more than 500,000 tags"),
    ],
    ids=["comment", "script", "tag", "nesting", "tags"],
)
def test_damage_and_limits(source, message):
    with pytest.raises(LevtError, match=message):
        read(html, source)


def _inline(chance, depth=0):
    name = chance.choice(["b", "em", "span title='a tip'", "x-y", "a href=u" if depth == 0 else "i"])
    start = "<img>" if name.startswith("a") else ""
    choices = [
        lambda: chance.choice(["word", "Größe", "&lt;i&gt;", "&nbsp;", "end.", "\n  ", "1 < 2"]),
        lambda: chance.choice(
            ["<code>c</code>", "<img alt=pic>", "<br>", "<!-- c -->", "<b translate=no>k</b>"]
        ),
        lambda: f"<{name}>{start}{_inline(chance, depth + 1)}</{name.split()[0]}>",
    ]
    usable = [choices[0], *choices[: 2 if depth > 2 else 3]]
    return chance.choice([" ", " ", ""]).join(chance.choice(usable)() for _ in range(chance.randint(1, 5)))


def _page(seed):
    chance = random.Random(seed)
    frames = [
        "<p>{}",
        "<h2>{}</h2>",
        "<ul><li>{}<li>{}</ul>",
        "<table><tr><td>{}<td>{}</table>",
        "<pre>{}</pre>",
    ]
    blocks = [chance.choice(frames).format(_inline(chance), _inline(chance)) for _ in range(5)]
    return '<!DOCTYPE html><html lang="de"><meta charset=utf-8><title>A page</title>' + "\n".join(blocks)


def _parsed(page):
    """Each element with its ancestors, the text that must stay, and the rest, by a browser's rules."""
    elements, words = collections.Counter(), []

    def walk(node, path, keeps):
        for child in node.children or []:
            if child.name == "#text" and keeps:
                elements[path, child.data] += 1
            elif child.name == "#text":
                words.append(child.data)
            elif child.name in ("#comment", "br", "!doctype"):
                elements[child.name] += 1
            else:
                fixed = {
                    name: "" if name in ("alt", "title") else value for name, value in child.attrs.items()
                }
                own = (*path, child.name, *fixed.items())
                elements[own if child.to_text().strip() else child.name] += 1
                walk(child, own, keeps or child.name in ("pre", "code") or "translate" in fixed)

    walk(JustHTML(page, sanitize=False).root, (), False)
    return elements, "".join("".join(words).split())


def test_the_identity_gives_the_same_bytes():
    for seed in range(50):
        assert translated(html, _page(seed), lambda text: text) == _page(seed)


def test_any_translation_keeps_the_structure_and_is_read_as_written():
    for seed in range(150):
        elements, words = _parsed(translated(html, _page(seed), wild))
        assert elements == _parsed(_page(seed))[0], seed
        for text in texts(html, _page(seed)):
            assert "<x" in text or text in ("pic", "a tip") or visible(wild(text)) in words, seed


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('<a><i class="md-18 material-icons">login</i> Sign in</a>', ["Sign in"]),
        ("Use <b class=material-symbols-outlined title=Bin>delete</b> now", ["Use <x1/> now", "Bin"]),
        ("<button><mat-icon>home</mat-icon>Home</button>", ["Home"]),
        ("<p><a hreflang=fr>Fran&ccedil;ais (Canada)</a><p><a hreflang=en-GB><b>English</b></a>", []),
        ("<p><a hreflang=it>IT</a><p><a>Español</a><option value=zh>简体中文", []),
        ("<p><a hreflang=fr>French</a><p><a hreflang=fr>Our report</a>", ["French", "Our report"]),
        ("<p><a>IT</a><p>English<option>English", ["IT", "English", "English"]),
        ("<option value=no>No<option value=en_US>English", ["No"]),
        ("1<sup>st</sup> and <b>2</b><sup>nd</sup> m<sup>2</sup>", ["1st and <g1>2nd</g1> m<g2>2</g2>"]),
        ("<p>1,500<p><b>2.5</b><p>7<p>10:30<p>1.2.3<p>03.04.2026<option>1,500", ["1,500", "2.5"]),
        ("<p>1.2<h2>Scope</h2><h2>3.1</h2><dt>Version<dd>3.11", ["Scope", "Version"]),
        (
            "<table><tr><th>No<th>Release<th>Load<tr><td>1<td>3.11<td>2.5</table>",
            ["No", "Release", "Load", "2.5"],
        ),
    ],
)
def test_icons_languages_ordinals_and_figures(source, expected):
    assert texts(html, source) == expected
    assert translated(html, source, lambda text: text) == source


def test_a_raised_suffix_goes_and_the_locale_is_set():
    page = (
        '<meta property="og:locale" content="{}"><meta property="og:locale:alternate" content=fr><p>{}'.format
    )
    assert translated(html, page("en_US", "1<sup>st</sup> try"), {"1st try": "1. Mal"}.get) == page(
        "de_DE", "1. Mal"
    )
