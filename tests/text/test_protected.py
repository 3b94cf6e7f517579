import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from levt_jax.errors import LevtError, LineError
from levt_jax.text import protected
from levt_jax.text.protected import compile_pattern, find_protected


def found(text, *patterns):
    spans = find_protected(text, [compile_pattern(pattern) for pattern in patterns])
    return [(text[slice(*item.span)], item.kind) for item in spans]


VALUES = [
    *("%s", "%d", "%1$d", "%(name)s", "%(n)05.2f", "%-10s", "%.*f", "%lld", "%@", "%%", "%1", "%L1", "%Y"),
    *("%{count}", "%<count>d", "%<PRIu64>", "%user_name%"),
    *(
        "{}",
        "{0}",
        "{name}",
        "{user.name!r:>10}",
        "{0:{width}}",
        "{0,-8:C}",
        "{n, number, integer}",
        "{ $who }",
    ),
    *("{{ limit }}", "{{{html}}}", "{{ a | b('<i>') }}", "${total + 1}", "#{name}", "$HOME", "$USER$"),
    *("https://example.org/a_b?c=1&d=%20#e", "www.example.org", "https://example.org/Cat_(animal)"),
    *("https://example.org/{{ id }}/edit", "https://example.org/wiki/猫", "mailto:jo@example.org"),
    *("jo@example.org", "jo.o'neil+tag@mail.example.co.uk", "jörg@münchen.example"),
    *("`ls -l`", "``a ` b``", "<code>a <b>c</b></code>", '<ph id="1">%s</ph>'),
    *("€45", "45 €", "$1,299.99", "US$ 5", "1 000,50 €", "£3bn", "EUR 45", "45\u00a0USD", "¥500"),
    *('<x id="1" equiv-text="{{ a > b }}"/>', '<ph id="1"/>', "<filename>", "<unk>", "<0/>"),
    *("&amp;", "&copy;", "&brandName;"),
    *("%#@songs@", "%2$#@songs@", "$(SITE_NAME)", "$t(menu.open)", '$t(n, {"count": 2})', "$[officename]"),
    *(
        ":attribute",
        "%ROWCOUNT",
        "%count",
        "%user",
        "@VERSION@",
        "###EMAIL###",
        "*|FNAME|*",
        "[[x]]",
        "<%= n %>",
    ),
    *(
        "%qs",
        "%q+#D",
        "%wu",
        "%<const char%>",
        "%<-march=%s%>",
        "%<a>b%>",
        "%[1]s",
        "%'d",
        "%-d",
        "%Ey",
        "%:z",
    ),
    *("%Y-%m-%d", "%d.%m.%y", "%H:%M:%S", "%B %d, %Y", "%Y%m%d", "%Y-%m-%dT%H:%M"),
    *(r"\u00e9", r"\x1b", r"\(name)", "\\\\"),
    *(r"E:\Music\Old", r"C:\new\table.txt", r"C:\Program Files (x86)\My App\run.exe", r"\\host\share"),
    *(r"..\bin", r"HKEY_USERS\Software\Acme", r"src\main", "C:/Users/jo", "D:\\", r"C:\\Temp\\a"),
    *("/tmp", "/etc/apt/sources.list.d/", "~/.config/app", "../a/b", "./run", "/home/%s/notes", "/dev/sd*"),
    *("src/main.c", "lib/util", ".git/config", "build/", "$HOME/.profile", "text/html"),
    *("-v", "-rf", "-O2", "-Wall", "-fno-inline", "--dry-run", "--color=auto", "--jobs=%d", "--[no-]tags"),
    *("min_width", "MAX_PATH", "__init__", "_private_key", "x86_64", "getName", "toURL", "ReadOnlyError"),
    *(
        "a.b.c",
        "os.path.join()",
        "java.lang.String",
        "f()",
        "std::vector",
        "ls(1)",
        "0xFF",
        "U+00E9",
        "#00ff7f",
    ),
    *(
        "cat.png",
        "README.TXT",
        "my-notes.tar.gz",
        "größe.csv",
        "1.txt",
        "%s.bak",
        "*.po",
        ".gitignore",
        "main.c",
    ),
    *("example.org", "v2.1", "4.19.0", "1.2.3-rc1", "3.x", "192.168.100.200"),
]
MARKS = [
    *(r"\n", r"\t", r"\'"),
    *("<br>", "<br />", "<img src=a.png alt='a > b'>", "<!-- a <b> c -->", "<p>", "</s>", "{% endif %}"),
    *(
        "&nbsp;",
        "&#8212;",
        "&#x201C;",
        "🙂",
        "❤",
        "👍🏽",
        "👩‍👩‍👧",
        "🇩🇪",
        "1️⃣",
        "🏴\U000e0067\U000e0062\U000e007f",
    ),
]


@pytest.mark.parametrize("frame", ["{}", "See {} now.", "See {}.", "(see {}), “{}”"])
def test_each_kind_of_span_is_found_whole(frame):
    for span, kind in [(value, "value") for value in VALUES] + [(mark, "mark") for mark in MARKS]:
        assert found(frame.replace("{}", span)) == [(span, kind)] * frame.count("{}")


@pytest.mark.parametrize(
    "prose",
    [
        "50% of them, 20 % off, 50%off, 100%ig, 10%-15%, a 5%-increase",
        "a < b and c > d; a<b and c>d; x <3 y>; 1<2",
        "R&D; Q&A, this & that; AT&T",
        "Meet me @ noon, or @jo. It costs 45 euros at 10:30.",
        "don`t and can`t",
        "Acme™ © 2020, Ke$ha, the $ sign",
        "the set {a, b, c} and {some more words}",
        "and/or, read/write/execute, km/h, 3/4, 1/2.5, TCP/IP, w/o, yes / no, 5 /day, and /or, 12/31/2020",
        "e.g. this, i.e., that, at 5 p.m., a.k.a. the U.S.A., a Ph.D., z.B. No.5, the end.Next one...and so",
        "a well-known fact - or not -really, pre- and -post, wait--what, -5 degrees, so --and this",
        "-Open the window",
        "-A dog sleeps",
        "Note:this is 10:30, a ratio of 1:2 :) or :D",
        "iPhone, McDonald, eBay, PowerPoint, macOS, kWh, mRNA",
        "_File, Save _As, Pre_ferences, an _emphasised_ word, ____",
        "file(s), [sic], [1] (see above), #1, #winning",
        "0.25, 1.100.112, 1.000.000.000, 2.500.000,50 and 24.12.2021",
        "赤い自転車を買った。",
    ],
)
def test_prose_is_left_alone(prose):
    assert found(prose) == []


def test_placeholders_and_tags():
    assert found("Hi {{user.name}}, you have %1$d <b>new</b> messages.") == [
        ("{{user.name}}", "value"),
        ("%1$d", "value"),
        ("<b>", "open"),
        ("</b>", "close"),
    ]


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        (
            "Pay €45 at https://example.org/a_b or ask jo@example.org.",
            ["€45", "https://example.org/a_b", "jo@example.org"],
        ),
        ("%sTop speed for {name}", ["%s", "{name}"]),
        ("Give %s the <b>red</b> ball (%d).", ["%s", "<b>", "</b>", "%d"]),
        ("%dx%d at %d%%", ["%d", "%d", "%d", "%%"]),
        (r"One\nTwo\n\nmax_size\tthree", [r"\n", r"\n", r"\n", "max_size", r"\t"]),
        (r"Plan A:\nGo on.\nstop", [r"\n", r"\n"]),
        (r"Copy C:\Old Files\a.txt to D:\New today.", [r"C:\Old Files\a.txt", r"D:\New"]),
        ("%d/%d at %s/s, %s.Then %sfailed", ["%d", "%d", "%s", "%s", "%s"]),
        ("<b>on</b>/off in <b>/tmp</b>", ["<b>", "</b>", "<b>", "/tmp", "</b>"]),
        ("Run find -name or the -delete option.", ["-name", "-delete"]),
        ("Needs version 3.10 and 2.5 MB.", ["3.10"]),
        ("die --force-Option, ein max_size-Wert", ["--force", "max_size"]),
        ("打开a_b.txt或者/var/tmp。", ["a_b.txt", "/var/tmp"]),
        ("See the [user guide](docs/start 'x') [now](a_(b).md).", ["docs/start", "[", "](a_(b).md)"]),
        (
            r"At\nhttp://a.org \njo@a.org \nC:\Tmp",
            [r"\n", "http://a.org", r"\n", "jo@a.org", r"\n", r"C:\Tmp"],
        ),
        ("In 2020 $5 was a lot.", ["$5"]),
        ("请看https://example.org或者jo@example.org。", ["https://example.org", "jo@example.org"]),
        (
            '<a href="https://example.org/%s">www.example.org</a>',
            ['<a href="https://example.org/%s">', "www.example.org", "</a>"],
        ),
    ],
)
def test_neighbours_stay_apart(text, spans):
    assert [span for span, _ in found(text)] == spans


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("<b><i>a</i></B>", "open open close close"),
        ("<b>a<br>b<x/></b>", "open mark value close"),
        ("<b><i>a</b></i>", "open mark close mark"),
        ("</b>a<b>", "mark mark"),
        ('[a <b>b</b>](c/d "e") ![f](g.png) [h][ref]', "open open close close open close open close"),
        ("[![a](b.svg)](c)", "open open close close"),
        (r"Say \"yes\" [b]now[/b] \"", "open close open close mark"),
        ('<bx id="1"/>a<ex id="1"/> <0>b</0>', "open close open close"),
    ],
)
def test_only_properly_nested_tags_are_pairs(text, kinds):
    assert [kind for _, kind in found(text)] == kinds.split()


@pytest.mark.parametrize("text", ["{n, plural, one {# boat} other {# boats}}", "A {g,select,other{{x}}}."])
def test_icu_branches_fail_the_line(text):
    with pytest.raises(LineError, match="not supported"):
        found(text)
    assert found(f"`{text}`") == [(f"`{text}`", "value")]


@pytest.mark.parametrize(
    ("spans", "movable"),
    [
        ("%1$s %(n)d %1 %L2 %[1]s %{a} %NAME %a_b% {0} {a} {{a}} :a_b $(A) %1$#@n@ %<int%>", True),
        ("https://example.org/a%20b%C3%A9 /tmp C:\\A €5 a_b --all /home/{user}/a", True),
        ("%s %d %02X %@ %qs %#@n@ %% {} {:>4} /home/%s/a https://example.org/%s %<%s%> %s.txt", False),
        ("<b> </b> <x1/> <br> &amp; \\n 🙂", False),
    ],
)
def test_only_spans_that_need_no_turn_are_movable(spans, movable):
    for span in spans.split():
        assert [(one.span, one.movable) for one in find_protected(span)] == [((0, len(span)), movable)], span


def test_patterns_add_values_and_never_cut_another_span():
    assert found("Order SKU-12 now", r"SKU-\d+", r"x*") == [("SKU-12", "value")]
    assert found("<h1>Part 2</h1>", r"\d") == [("<h1>", "open"), ("2", "value"), ("</h1>", "close")]
    assert found("see id:{name} here", r"id:\{") == [("id:{name}", "value")]


@pytest.mark.parametrize("pattern", ["", "(", "a{2,1}", "(?au)x"])
def test_a_bad_pattern_is_explained(pattern):
    with pytest.raises(LevtError, match="pattern to protect"):
        compile_pattern(pattern)


def test_a_runaway_pattern_fails_the_line(monkeypatch):
    monkeypatch.setattr(protected, "PATTERN_SECONDS", 0.01)
    with pytest.raises(LineError, match="simplify"):
        found("a" * 100 + "!", r"(a|aa)+$")


@given(
    st.lists(
        st.sampled_from([*VALUES, *MARKS, *'<>/{}%$&`@ a1.[]()\\"-_', "<b>", "</b>", "<i>", "</i>"])
    ).map("".join)
)
def test_spans_are_ordered_and_pairs_balance(text):
    spans = find_protected(text, [compile_pattern("a.")])
    assert all(left.span[1] <= right.span[0] for left, right in itertools.pairwise(spans))
    assert all(0 <= item.span[0] < item.span[1] <= len(text) for item in spans)
    depths = [0, *itertools.accumulate({"open": 1, "close": -1}.get(item.kind, 0) for item in spans)]
    assert min(depths) == depths[-1] == 0


def test_schemes_placeholders_are_values_that_keep_their_turn():
    text = "From ~a to '~s', ~about ~5"
    assert [(text[slice(*one.span)], one.movable) for one in find_protected(text)] == [
        ("~a", False),
        ("~s", False),
    ]


def test_empty_elements_that_cling_to_words_are_a_pair():
    kinds = [one.kind for one in find_protected("Click <x1/>here<x2/> on the <x3/>th of <x4/> days")]
    assert kinds[:2] == ["open", "close"] and not {"open", "close"} & set(kinds[2:])
