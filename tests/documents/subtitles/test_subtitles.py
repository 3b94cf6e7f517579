import random
import re
from xml.etree import ElementTree

import pytest

from levt_jax.documents.subtitles import srt, webvtt
from levt_jax.documents.units import edited
from levt_jax.errors import LevtError, LineError

TIMES = re.compile(r"^\d\d:\d\d:\d\d[,.]\d{3} --> .*", re.MULTILINE)


def shout(text):
    return re.sub(r"(<[^<>]*>)|\w", lambda part: part[1] or part[0].upper(), text)


def clock(seconds, module):
    return f"00:{seconds // 60:02}:{seconds % 60:02}{',' if module is srt else '.'}000"


def file_of(module, *payloads):
    """Cues of two seconds. None is a pause."""
    cues = (
        f"{index + 1}\n{clock(2 * index, module)} --> {clock(2 * index + 2, module)}\n{payload}\n"
        for index, payload in enumerate(payloads)
        if payload is not None
    )
    return "\n".join(["WEBVTT\n", *cues] if module is webvtt else cues)


def read(module, content, source="en"):
    return module.read(
        content.encode() if isinstance(content, str) else content, "a", source=source, target="de"
    )


def texts(module, *payloads):
    return [text for unit in read(module, file_of(module, *payloads)).units for text in unit.texts]


def translated(module, content, rewrite=shout, source="en"):
    document = read(module, content, source)
    edits = [edit for unit in document.units for edit in unit.fill(list(map(rewrite, unit.texts)), "")]
    return document.encode(edited(document.text, edits))


def payloads_of(content):
    blocks = content.decode().strip().split("\n\n")
    return [block.split("\n", 2)[2] for block in blocks if block != "WEBVTT"]


def cues(module, payloads, rewrite=shout):
    return payloads_of(translated(module, file_of(module, *payloads), rewrite))


@pytest.mark.parametrize(
    ("payloads", "expected"),
    [
        (
            ["I think that\nwe should", "go home. Now", "or never!"],
            "I think that we should go home.|Now or never!",
        ),
        (["Ask Mr.", "Lee about", "London."], "Ask Mr. Lee about London."),
        (["I think...", "...that we go."], "I think that we go."),
        (["I think", None, "that we go."], "I think|that we go."),
        (["- Are you\n- No, I am", "not."], "Are you|No, I am not."),
        (["-Yes. -No.", "-5 is cold - very."], "Yes.|No.|-5 is cold - very."),
        (
            ["[door slams] Who is", "there? (SIGHS)", "[music]", "so"],
            "door slams|Who is there?|SIGHS|music|so",
        ),
        (["The app (a beta) is [um] new."], "The app (a beta) is [um] new."),
        (["IT IS (ALMOST) DONE."], "IT IS (ALMOST) DONE."),
        (["MAN: Stop", "OLD MAN (ON TV):\nwhy?"], "MAN|Stop|OLD MAN|ON TV|why?"),
        (["BILL: Hi.", "Rose Lee: Hi.", "Step 1: Go.", "Rose Lee: No."], "Hi.|Hi.|Step 1|Go.|No."),
        (["♪ Row your boat ♪", "♪ down the stream ♪"], "Row your boat|down the stream"),
        (
            ["PARIS, 1944", "Jo was the one", "The end\nWas near"],
            "PARIS, 1944|Jo was the one|The end|Was near",
        ),
        (["<i>It is</i>", "<i>all <b>so</b> slanted.</i>"], "It is all <g1>so</g1> slanted."),
        (["It <i>is", "<i>half</i> slanted."], "It <g1>is half</g1> slanted."),
        (["{\\an8}Up here.", "1984", "♪♪"], "Up here."),
    ],
)
@pytest.mark.parametrize("module", [srt, webvtt])
def test_sentences(module, payloads, expected):
    assert texts(module, *payloads) == expected.split("|")


def test_captions_without_punctuation_are_joined_up_to_a_size():
    found = texts(srt, *(f"and then we saw number {index}" for index in range(40)))
    assert all(125 < len(text) < 270 for text in found[:-1])
    assert " ".join(found).count("and then") == 40


def test_a_translation_is_divided_at_its_comma_and_wrapped_in_balance():
    german = "Als wir am späten Abend endlich zu Hause ankamen, war die <g1>alte Tür schon offen</g1>."
    payloads = ["{\\an8}When we finally got home late", "in the evening the <i>old door was open</i>."]
    assert cues(srt, payloads, lambda _: german) == [
        "{\\an8}Als wir am späten Abend\nendlich zu Hause ankamen,",
        "war die <i>alte Tür schon offen</i>.",
    ]


def test_styles_are_opened_again_in_each_cue():
    payloads = ['<font color="red">One <i>two</i></font>', '<font color="red"><i>three four.</i></font>']
    assert cues(srt, payloads, lambda _: "<g1>Aaaa bbbb cccc</g1> dddd.") == [
        '<font color="red"><i>Aaaa bbbb</i></font>',
        '<font color="red"><i>cccc</i> dddd.</font>',
    ]


def test_no_cue_is_left_empty():
    assert cues(srt, ["Speed", "limit", "sign."], lambda _: "Temposchild.") == ["Temposchild."] * 3


def test_a_script_without_spaces_is_divided_too():
    assert cues(srt, ["If it rains", "we stay here."], lambda _: "如果下雨，我们就留在这里。") == [
        "如果下雨，",
        "我们就留在这里。",
    ]


def test_speakers_keep_their_lines_and_marks():
    assert cues(srt, ["<i>- [laughs] Yes.\n- No...</i>", "...never."]) == [
        "<i>- [LAUGHS] YES.\n- NO...</i>",
        "...NEVER.",
    ]
    assert cues(webvtt, ["<v Jo>so\n<v.loud Al>we &amp; you", "<v Jo>go</v>"]) == [
        "<v Jo>SO\n<v.loud Al>WE &amp; YOU",
        "<v Jo>GO</v>",
    ]


def test_a_file_of_long_lines_is_not_wrapped():
    line = "This line is a good deal longer than those that a broadcaster would allow."
    assert cues(srt, [line]) == [line.upper()]


def test_rolling_captions_are_read_once_and_keep_their_timestamps():
    rolling = (
        "WEBVTT\n\n00:00.000 --> 00:02.000\n \n{}\n\n00:02.000 --> 00:02.010\n{first}\n \n\n"
        "00:02.010 --> 00:04.000\n{first}\n{}\n"
    )
    content = rolling.format("so<00:01.000><c> today</c>", "we<00:03.000><c> sail</c>", first="so today")
    written = translated(webvtt, content, {"so today we sail": "also heute segeln wir"}.get).decode()
    assert written == rolling.format("also <00:01.000>heute", "segeln <00:03.000>wir", first="also heute")


def test_only_the_text_of_cues_changes():
    content = (
        "WEBVTT title\nKind: captions\nLanguage: {}\n\nSTYLE\n::cue {{ color: red }}\n\nREGION\nid:top\n\n"
        "NOTE a --> b\nmore\n\nintro\n00:01.000 --> 00:02.000 region:top align:left\n<c.red>{}</c>\n  \n"
        '00:02.000 --> 00:03.000\n{{"kind": "data"}}\n\n00:03.000 --> 00:04.000\n'
    )
    assert translated(webvtt, content.format("en", "Hi.")).decode() == content.format("de", "HI.")


def test_srt_as_people_write_it():
    content = "\n0:0:1.5-->0:0:2 X1:4\n{}\n7\n00:00:03:000 --> 00:00:04,000\n{}\n\n0:1:05,0 --> 0:1:06,0\n{}"
    written = translated(srt, content.format("One.", "Two\n\nlines\n12", "End."))
    assert written.decode() == content.format("ONE.", "TWO LINES 12", "END.")


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("module", [srt, webvtt])
def test_encodings_and_line_ends(module, encoding, newline):
    source, result = (file_of(module, one).replace("\n", newline) for one in ("- Café\n- So", "- CAFÉ\n- SO"))
    assert translated(module, source.encode(encoding), str) == source.encode(encoding)
    assert translated(module, source.encode(encoding)) == result.encode(encoding.replace("cp1252", "utf-8"))


@pytest.mark.parametrize(
    ("language", "encoding", "text"), [("ru", "cp1251", "Привет"), ("pl", "cp1250", "Żółć")]
)
def test_a_code_page_is_that_of_the_source_language(language, encoding, text):
    for content in (file_of(srt, text).encode(encoding), file_of(srt, text)):
        assert read(srt, content, language).units[0].texts == [text]


@pytest.mark.parametrize(
    ("module", "content", "message"),
    [
        (srt, "Just prose.", "line 1: a cue needs"),
        (srt, file_of(srt, "A") + "\n2\nB\n", "line 5: a cue needs"),
        (srt, file_of(srt, "A") + "\n2\n00:00:03,000 -> 00:00:04,000\nB\n", "line 6: these are not"),
        (srt, file_of(srt, "A", "word " * 2001), "line 7: a cue has over 10,000"),
        (srt, file_of(srt, "<i>" * 51), "line 3: a cue's tags are nested"),
        (webvtt, file_of(srt, "A"), "line 1: a WebVTT file begins"),
        (webvtt, file_of(webvtt, "A\n\nB"), "line 7: this text is in no cue"),
        (webvtt, "WEBVTT\nLanguage: fr\n", "the source language is 'fr'"),
    ],
    ids=range(8),
)
def test_refusals(module, content, message):
    with pytest.raises(LevtError, match=message):
        read(module, content)


def test_a_translation_that_loses_a_tag_fails_its_unit():
    with pytest.raises(LineError, match="loses"):
        cues(srt, ["It is <i>so</i>."], lambda _: "Es ist so.")


def random_payloads(draw):
    words = [
        "we",
        "The",
        "boat,",
        "sank.",
        "Oh!",
        "so...",
        "...and",
        "[wind]",
        "♪",
        "12",
        "<b>far</b>",
        "MAN:",
    ]

    def line():
        text = draw.choice(["", "", "- "]) + " ".join(draw.choices(words, k=draw.randint(1, 7)))
        return f"<i>{text}</i>" if draw.random() < 0.2 else text

    payloads = ["\n".join(line() for _ in range(draw.randint(1, 3))) for _ in range(40)]
    return [None if draw.random() < 0.1 else payload for payload in payloads]


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("module", [srt, webvtt])
def test_any_file_keeps_its_bytes_and_its_words(module, seed):
    content = file_of(module, *random_payloads(random.Random(seed)))
    assert translated(module, content, str) == content.encode()

    def words(data):
        return re.findall(r"\w+|[♪\[\]-]", re.sub("<.*?>", "", " ".join(payloads_of(data))))

    assert words(translated(module, content)) == [word.upper() for word in words(content.encode())]


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("module", [srt, webvtt])
def test_whatever_the_model_writes_stays_text(module, seed):
    draw = random.Random(seed)
    nasty = [
        "\n\n",
        "\r",
        "\0",
        "\u2028",
        "-->",
        "<i>",
        "</b>",
        "{\\an8}",
        "&",
        " ",
        "00:00:01,000 --> 00:00:02,000",
    ]

    def rewrite(text):
        kept = text if "<" in text or draw.random() < 0.7 else "ja"
        return "".join([*draw.choices(nasty, k=2), kept, *draw.choices(nasty, k=3)])

    content = file_of(module, *random_payloads(draw))
    result = translated(module, content, rewrite)
    assert TIMES.findall(result.decode()) == TIMES.findall(content)
    assert result.count(b"-->") == content.count("-->") == len(payloads_of(result))
    assert read(module, result).units
    for payload in payloads_of(result):
        as_xml = payload if module is webvtt else payload.replace("&", "&amp;")
        assert "".join(ElementTree.fromstring(f"<p>{as_xml}</p>").itertext()).strip()
        assert module is webvtt or "{\\" not in payload


def test_a_label_of_ordinary_words_is_translated_and_names_are_reported():
    labels = ["DANGER", "STEP ONE", "Remember", "Remember", "BILL", "DR. OKAFOR", "WILL", "TURNIP"]
    document = read(
        srt, file_of(srt, *(f"{label}: go {n}." for n, label in enumerate(labels)), "Thanks, Turnip.")
    )
    assert [text for unit in document.units for text in unit.texts if text[-1] != "."] == labels[:4]
    ((line, notice),) = document.notices
    assert (line, notice.partition(": ")[2]) == (19, ", ".join(labels[4:]))
