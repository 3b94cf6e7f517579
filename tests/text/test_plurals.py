import pytest

from levt_jax.errors import LineError
from levt_jax.text.plurals import categories, source_category


@pytest.mark.parametrize(
    ("language", "expected"),
    [("de", "one other"), ("de_AT", "one other"), ("pl", "one few many other"), ("zh-Hant", "other")],
)
def test_categories(language, expected):
    assert categories(language) == tuple(expected.split())


def test_an_unknown_language_is_not_given_two_forms():
    with pytest.raises(LineError, match="plural rules of 'xx'"):
        categories("xx")


@pytest.mark.parametrize(
    ("category", "source", "target", "available", "expected"),
    [
        ("one", "en", "ru", "one other", "one"),
        ("few", "en", "ru", "one other", "other"),
        ("other", "en", "ja", "one other", "other"),
        ("one", "ja", "de", "other", "other"),
        ("other", "ru", "en", "one few many other", "many"),  # The Russian `other` is for fractions.
        ("zero", "en", "ar", "zero one other", "zero"),
        ("zero", "en", "lv", "zero one other", "other"),  # The Latvian `zero` also serves 10.
        ("other", "en", "de", "one", "one"),
    ],
)
def test_source_category(category, source, target, available, expected):
    assert source_category(category, source, target, available.split()) == expected
