import pytest

from levt_jax.text import languages


@pytest.mark.parametrize(
    ("label", "tag"),
    [
        (" DE ", "de"),
        ("de_CH", "de-ch"),
        ("ger", "de"),
        ("Francais", "fr"),
        ("日本語", "ja"),
        ("English (UK)", "en-gb"),
        ("German (Germany)", "de-de"),
        ("German (2024)", "de"),
        ("Swiss German", "de-ch"),
        ("English_United_Kingdom", "en-gb"),
        ("German [de-AT]", "de-at"),
        ("zh-Hant-TW", "zh-hant-tw"),
        ("es-419", "es-419"),
        ("dog", None),
        ("de-ice", None),
        ("", None),
    ],
)
def test_codes_and_names_are_identified(label, tag):
    assert languages.identify(label) == tag


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("en", "en-US", True),
        ("English", "EN_us", True),
        ("zh-TW", "zh-Hant-TW", True),
        ("no", "nb-NO", True),
        ("gsw", "GSW-ch", True),
        ("en-GB", "en-US", False),
        ("en", "enm", False),
    ],
)
def test_a_language_matches_its_varieties(first, second, expected):
    assert languages.matches(first, second) == languages.matches(second, first) == expected


def test_the_same_variety_is_closest_and_then_the_plain_language():
    offered = ["pt-pt", "fr", "pt", "pt-br"]
    assert languages.closest("pt-BR", offered) == ["pt-br", "pt"]
    assert languages.closest("pt", offered) == ["pt", "pt-pt", "pt-br"]
