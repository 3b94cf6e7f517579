import re
import tracemalloc
from dataclasses import replace
from html.parser import HTMLParser

import pytest

from levt_jax.documents.review import ReviewPage
from levt_jax.errors import LevtError
from levt_jax.requests import TermResult, Translation

DOG = TermResult(source="dog", target="Köter", applied=True, span=(4, 9), source_span=(2, 5))
UNMET = TermResult(source="dog", target="Köter", applied=False, span=None, source_span=(2, 5))
GOOD = Translation(source="A dog.", text="Ein Köter.", terms=(DOG,))


def review(path, title="Boats"):
    return ReviewPage(path, title=title, source="en", target="de")


def written(path, translations, title="Boats"):
    with review(path, title) as page:
        for line, translation in enumerate(translations, start=1):
            page.add(line, translation)
    return path.read_text(encoding="utf-8")


def test_problems_come_first_and_terms_are_marked(tmp_path):
    translations = [
        GOOD,
        Translation(source="A dog.", text="Ein Hund.", terms=(UNMET,)),
        Translation(source=""),
        Translation(source="Long.", text="Lang.", warnings=("it was split",)),
        Translation(source="", error="it is too long"),
    ]
    page = written(tmp_path / "review.html", translations)
    assert re.findall(r'scope="row">(\d+)', page) == ["5", "2", "4", "1"]
    assert re.findall(r"<mark [^>]*?(unmet)?\">(.*?)</mark>", page) == [
        ("unmet", "dog"),
        ("", "dog"),
        ("", "Köter"),
    ]
    assert re.findall(r"<b>(.*?)</b>", page) == ["1", "2", "1", "1 of 2"]
    assert all(note in page for note in ("it is too long", "Term not applied: dog → Köter", "it was split"))


def test_confidence_is_shown_and_a_doubtful_term_is_named(tmp_path):
    rated = [replace(GOOD, terms=(replace(DOG, confidence=value),)) for value in (1.0, 0.5, 0.4999, 0.0)]
    page = written(tmp_path / "review.html", rated)
    assert re.findall(r'scope="row">(\d+)', page) == ["3", "4", "1", "2"]
    assert re.findall(r'Köter</mark><sup [^>]*data-confidence="(.*?)"', page) == ["49%", "0%", "100%", "50%"]
    assert page.count("Doubtful term: dog → Köter") == 2
    assert "<b>2</b> doubtful" in page


def test_a_term_without_a_confidence_shows_none(tmp_path):
    body = written(tmp_path / "review.html", [GOOD]).partition("<body>")[2]
    assert not re.search("confidence|doubtful|%", body, re.IGNORECASE)


def test_users_text_stays_text(tmp_path):
    def structure(text):
        term = TermResult(source=text, target=text, applied=False, span=(0, 3), source_span=(1, 4))
        terms = (term, replace(term, applied=True, span=(4, 5), confidence=0.1))
        translation = Translation(source=text, text=text, terms=terms, warnings=(text,), error=text)
        tags, data = [], []
        parser = HTMLParser()
        parser.handle_starttag = lambda tag, attributes: tags.append((tag, [key for key, _ in attributes]))
        parser.handle_data = data.append
        parser.feed(written(tmp_path / "review.html", [translation], title=text))
        return tags, "".join(data)

    markup = """"'></title></p><script>alert(1)</script><img src=x>&amp;{title}"""
    tags, text = structure(markup + "\0\ud800")
    assert tags == structure("plain")[0]
    assert text.count(markup) == structure("plain")[1].count("plain")


def test_a_failed_run_leaves_the_old_page(tmp_path):
    path = tmp_path / "review.html"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), review(path) as page:
        page.add(1, GOOD)
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_bad_path_is_reported_before_any_work(tmp_path):
    with pytest.raises(LevtError, match="Cannot write"), review(tmp_path / "missing" / "review.html"):
        pytest.fail("The block ran.")


def test_memory_does_not_grow_with_the_input(tmp_path):
    path = tmp_path / "review.html"
    tracemalloc.start()
    with review(path) as page:
        for line in range(1000):
            page.add(line, Translation(source="word " * 1000, text="Wort"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 5
