import pytest

from levt_jax.documents.short_tags import ShortTags
from levt_jax.errors import LineError


@pytest.fixture
def tags():
    tags = ShortTags("a text with <g1> in it")
    assert [tags.pair("[", "]"), tags.pair("(", ")"), tags.single("*")] == [
        ("<g2>", "</g2>"),
        ("<g3>", "</g3>"),
        "<x4/>",
    ]
    return tags


def test_tags_may_change_places_and_text_stays_text(tags):
    assert tags.restore("<x4/>a<g3><g1><g2>b</g2></g3>", str.upper) == "*A(<G1>[B])"


@pytest.mark.parametrize(
    "translation",
    [
        "<g2><g3></g2></g3><x4/>",
        "</g2><g2><g3></g3><x4/>",
        "<g2></g2><g3></g3>",
        "<g2></g2><g3></g3><x4/><x4/>",
    ],
)
def test_tags_must_nest_and_come_once(tags, translation):
    with pytest.raises(LineError, match="loses, repeats or crosses"):
        tags.pieces(translation)
