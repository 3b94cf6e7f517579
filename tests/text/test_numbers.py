from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from levt_jax.text.numbers import decimal_value, localised, notation, number_spans, plain_digits


def numbers(text):
    return [text[slice(*span)] for span in number_spans(text)]


@pytest.mark.parametrize("frame", ["{}", "It is {}.", "({}), or {}"])
def test_a_number_is_found_whole(frame):
    for number in (
        *("7", "2,300,417", "0.75", ".5", "12 000", "1’250.50", "-3", "−0.5", "4.19.2", "9:45", "2/3"),
        *("10⁹", "10⁻³", "2^32", "1e-9", "¾", "1½", "MP3", "H₂O", "m²", "٣٤", "１２"),
    ):
        assert numbers(frame.replace("{}", number)) == [number] * frame.count("{}")


def test_ranges_lists_and_units_stay_apart():
    assert numbers("5-10, 20 -30 in 2020 100 of 8mg, COVID-19") == [
        "5",
        "10",
        "20",
        "30",
        "2020",
        "100",
        "8",
        "19",
    ]


@pytest.mark.parametrize(
    ("number", "source", "target", "expected"),
    [
        ("2,300.5", "en", "de", "2.300,5"),
        ("-0.75", "en-US", "de_AT", "-0,75"),
        ("2,300.5", "en", "fr", "2\u00a0300,5"),
        ("2,300.5", "en", "de_CH", "2’300.5"),
        ("2.300,5", "de", "en", "2,300.5"),
        ("2,300.5", "en", "ja", "2,300.5"),
        ("2,300.5", "en", "xx", "2,300.5"),
        *((same, "en", "de", same) for same in ("2024", "4.19.2", "9:45", "1,2", "10⁹", "¾", "01.5", "MP3")),
    ],
)
def test_only_a_plain_quantity_is_localised(number, source, target, expected):
    assert localised(number, source, target) == expected


@given(st.decimals(0, 10**12, places=2), st.sampled_from(["de", "fr", "de-CH", "zh"]))
def test_localising_keeps_the_value(value: Decimal, language):
    written = localised(f"{abs(value):,}", "en", language)
    assert numbers(written) == [written]
    assert decimal_value(plain_digits(written), notation(language)[0]) == value
