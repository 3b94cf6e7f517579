import contextlib
import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from levt_jax.errors import LevtError
from levt_jax.evaluation import drawing, sentences
from levt_jax.evaluation.examples import MAX_TERMS, Example, read_examples, with_term_list, write_sources
from levt_jax.evaluation.term_usage import Share, count_terms
from levt_jax.glossary.pairs import Pair
from levt_jax.requests import Constraint

DOG, CAT = Constraint(source="dog", target="Hund"), Constraint(source="cat", target="Katze")
PLAIN = [Example("A dog, a cat.", "Ein Hund, eine Katze."), Example("Hello.", "Hallo.")]
EN_DE = Pair("en", "de")

DINU = "0\t21\tdog\tHund\tcat\tKatze\t\t\n1\t51\t\t\t\t\t\t\n"
WMT23 = '[{"de": "Hund", "en": "dog"}, {"en": "cat", "de": "Katze"}]\n[]\n'
SGML = '<srcset>\n<doc docid="a">\n<seg id="1"> {} </seg>\n<seg id="2"> R&regs &amp; age < 5 </seg>\n</doc>\n'
TAGGED = SGML.format('two <term id="7" src="dog" tgt="Hund|Köter"> dogs </term> bark')


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def write(name, content):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return write


@pytest.mark.parametrize(
    "content", [DINU, WMT23, DINU.replace("dog", '"dog"'), DINU.replace("\n", "\n\t \n")]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_term_lists(write, content, encoding):
    path = write("list", (content + "\n").replace("\n", "\r\n").encode(encoding))
    assert [example.terms for example in with_term_list(PLAIN, path, EN_DE)] == [(DOG, CAT), ()]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("dog\tHund\n", "line 1: expected the row number 0.*--dictionary"),
        ("0\t1\tdog\tHund\n2\t3\tcat\tKatze\n", "line 2: expected the row number 1"),
        ("0\t1\tdog\n", "line 1: a term lacks"),
        ("0\t1\tdog\tHund\n", "has 1 lines but the source has 2"),
        ("[]\n[1]\n", "line 2: write one JSON list"),
        ('[{"en": "dog", "fr": "chien"}]\n[]\n', "line 1: .*'en', 'fr'.*--source and --target"),
        ('[{"en": "dog", "de": "\\ud800"}]\n[]\n', "line 1"),
        ("0\t1" + "\ta\tb" * (MAX_TERMS + 1) + "\n1\t2\n", "sentence 1 has over 200 terms"),
    ],
)
def test_faults_in_term_lists_are_located(write, content, message):
    with pytest.raises(LevtError, match=message):
        with_term_list(PLAIN, write("list", content), EN_DE)


def test_sgml_terms_take_the_listed_forms_and_the_references_wording(write):
    reference = SGML.format("zwei <term id='7' tgt='Hund|Köter'> Hunde </term> bellen")
    assert read_examples(write("en.sgm", TAGGED), write("de.sgm", reference)) == [
        Example(
            "two dogs bark",
            "zwei Hunde bellen",
            (Constraint(source="dogs", target=["Hund", "Köter", "Hunde"]),),
            listed=(Constraint(source="dogs", target=["Hund", "Köter"]),),
        ),
        Example("R&regs & age < 5", "R&regs & age < 5"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TAGGED.replace("</term>", ""), "line 3: a tag is nested or not closed"),
        (TAGGED.replace("bark", "\nbark"), "line 3: put each segment on a line"),
        (TAGGED.replace("Hund|Köter", ""), "line 3: a term lacks"),
        (TAGGED.replace('id="2"', 'id="3"'), "line 4 is segment '3'"),
        ("plain\ntext\n", "no <seg>"),
    ],
)
def test_faults_in_sgml_are_located(write, content, message):
    with pytest.raises(LevtError, match=message):
        read_examples(write("en.sgm", content), write("de.sgm", TAGGED))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("de", b"a\n\xff\n", "de, line 2: byte 1"),
        ("de", b"\n\n", "holds no text"),
        ("de.gz", gzip.compress(b"a\nb\n", mtime=0)[:-5], "incomplete gzip"),
        ("de.jsonl", b"{}\n{}\n", "plain text"),
    ],
)
def test_faults_in_references_are_named(write, name, content, message):
    with pytest.raises(LevtError, match=message):
        read_examples(write("en", "a\nb\n"), write(name, content))


def test_a_test_set_has_a_limit(write, monkeypatch):
    monkeypatch.setattr(sentences, "MAX_LINES", 2)
    with pytest.raises(LevtError, match="limit of 2 lines"):
        sentences.read_text(write("en", "a\nb\nc\n"))


@pytest.mark.parametrize("name", ["saved.tsv", "saved.jsonl"])
def test_saved_sources_read_back(write, name):
    examples = [Example('"A dog."', "a", (DOG, Constraint(target="Katze"))), Example("", "b")]
    write_sources(examples, path := write(name, ""))
    assert read_examples(path, write("de.gz", gzip.compress(b"a\nb\n", mtime=0))) == examples


@pytest.mark.parametrize(
    "example", [Example("a\tb", "c"), Example("a", "b", (Constraint(target=["b", "c"]),))]
)
def test_tsv_refuses_what_it_cannot_hold(write, example):
    with pytest.raises(LevtError, match=r"sentence 1.*\.jsonl"):
        write_sources([example], path := write("saved.tsv", "kept"))
    assert path.read_text() == "kept"


@st.composite
def corruptions(draw):
    data = draw(st.sampled_from([DINU, WMT23, TAGGED, ""])).encode()
    start = draw(st.integers(0, len(data)))
    noise = st.binary(max_size=20) | st.sampled_from([b"\t", b"\n", b"\r", b'"', b"[", b"<", b"null", b"|"])
    return data[:start] + draw(noise) + data[start + draw(st.integers(0, 6)) :]


@given(corruptions())
def test_any_bytes_give_a_result_or_an_error_for_the_user(write, data):
    with contextlib.suppress(LevtError):
        with_term_list(PLAIN, write("list", data), EN_DE)
    for name in ("any", "any.sgm", "any.tsv", "any.jsonl", "any.gz"):
        with contextlib.suppress(LevtError):
            read_examples(write(name, data), write("de.sgm", TAGGED))
        with contextlib.suppress(LevtError):
            drawing.commonest_words(write(name, data))


def held_by_references(examples):
    return count_terms([one.reference for one in examples], [one.terms for one in examples])


@pytest.mark.parametrize(("name", "held"), [("iate.414", Share(446, 452)), ("wikt.727", Share(871, 884))])
def test_the_lists_of_dinu_et_al(shared, name, held):
    prefix = shared / "data/terms_dinu2019" / name
    source, reference, terms = (prefix.with_name(f"{name}.{end}") for end in ("en", "de", "terminology.tsv"))
    assert held_by_references(with_term_list(read_examples(source, reference), terms)) == held


def test_the_wmt_terminology_tasks(shared):
    folder = shared / "data/wmt_terminology"
    tagged = read_examples(folder / "wmt21.dev.en-fr.en.sgm", folder / "wmt21.dev.en-fr.fr.sgm")
    assert held_by_references(tagged) == Share(901, 901)
    plain = read_examples(folder / "wmt23.deen.de", folder / "wmt23.deen.en")
    listed = with_term_list(plain, folder / "wmt23.deen.term.proper", Pair("de", "en"))
    assert held_by_references(listed) == Share(11353, 11364)
