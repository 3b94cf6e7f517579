"""A close match keeps its words wherever the two sources agree."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from levt_jax import MemoryMatch
from levt_jax.requests import Request, Translation
from levt_jax.translation.drafts.close_matches import with_words_of_match
from levt_jax.translation.drafts.three_way import merged_three_ways
from levt_jax.translation.options import Options
from tests import toy

TEXTS = st.lists(st.sampled_from("abcde"), max_size=8).map(" ".join)


@given(TEXTS, TEXTS)
def test_a_side_that_changes_nothing_gives_way(base, changed):
    assert merged_three_ways(base, changed, base) == merged_three_ways(base, base, changed) == changed


@pytest.mark.parametrize(
    ("line", "own", "expected"),
    [
        ("Copy 2 items", "2 Elemente kopieren", "2 Posten kopieren"),
        ("Paste 2 files", "2 Dateien einfügen", "2 Dateien einfügen"),
        ("Paste 3 items", "3 Elemente einfügen", "3 Elemente einfügen"),
        ("Paste 2 items in %s", "2 Elemente einfügen in %s", "2 Posten einfügen in %s"),
    ],
)
def test_only_what_the_sources_differ_in_changes(line, own, expected):
    draft = "Posten (zwei) einfügen" if "3" in line else "2 Posten einfügen"
    request = Request(line, draft=draft, match=MemoryMatch("Paste 2 items", draft, 0.8, "memory", 1))
    plan = toy.plan(request, Options(), family="autoregressive", inline_terms="annotate")
    assert plan.base.source == "Paste 2 items" and plan.base.segments
    base = Translation(source="", text="2 Elemente einfügen")
    assert with_words_of_match(plan, Translation(source=line, text=own), base).text == expected
