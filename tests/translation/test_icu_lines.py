from levt_jax.requests import Constraint, Request, TermResult, Translation
from levt_jax.translation.icu_lines import without_choices

BOATS = "{n, plural, one {# boat} other {# boats}}"


def with_terms(request):
    """The text, and after it each term."""
    text, terms = request.text, []
    for term in request.terms:
        text += f" {term.target}"
        span = (len(text) - len(term.target), len(text))
        terms.append(TermResult(source=term.source, target=term.target, applied=True, span=span))
    return Translation(source=request.text, text=text, terms=tuple(terms), flags=request.forbid, passes=1)


def translate(*requests, model=with_terms):
    parts, joined = without_choices(requests, "en", "ru")
    return joined([model(part) for part in parts])


def test_each_line_gets_one_result_and_a_bad_one_fails_alone():
    plain, bad, boats = translate(Request("Hello"), Request(BOATS[:-1]), Request(BOATS, forbid=("x",)))
    assert (plain.text, bad.text, bad.source) == ("Hello", "", BOATS[:-1])
    assert "not a valid ICU message" in bad.error
    assert boats.text == "{n, plural, one {# boat} few {# boats} many {# boats} other {# boats}}"
    assert (boats.source, boats.flags, boats.passes) == (BOATS, ("x",), 4)


def test_a_term_has_a_true_span_in_each_branch_that_holds_its_source():
    terms = (Constraint(source="boats", target="Boote"), Constraint(source="it", target="C#"))
    [result] = translate(Request(f" It''s late. We see '{{' {BOATS}", terms))
    assert [result.text[slice(*term.span)] for term in result.terms] == ["C#", "Boote", "Boote", "Boote"]
    assert len({term.span for term in result.terms}) == 4


def test_a_term_without_a_source_goes_in_every_branch_of_one_sentence():
    terms = (Constraint(target="Acme"),)
    one, several = translate(Request(BOATS, terms), Request(f"Hello there. We see {BOATS}.", terms))
    assert one.text.count("Acme") == len(one.terms) == 4
    assert "needs a source" in several.error


def test_a_branch_that_fails_fails_the_line():
    [failed] = translate(Request(BOATS), model=lambda part: Translation(source=part.text, error="too long"))
    [lossy] = translate(Request(BOATS), model=lambda part: Translation(source=part.text, text="Boote"))
    assert (failed.error, failed.text, lossy.text) == ("too long", "", "")
    assert "loses or repeats" in lossy.error
