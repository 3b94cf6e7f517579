import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from levt_jax.checks import findings, foreign_language


def kinds(source, translation, pair="en de"):
    return [finding.kind for finding in findings(source, translation, *pair.split())]


def rows(table):
    return [line.strip().split(" | ") for line in table.strip().splitlines()]


SOUND = """
    en de | 2,300,417 and 0.75 | 2.300.417 und 0,75
    en de | 2,300,417 and 0.75 | 2,300,417 und 0.75
    en de | 2,300,417 people | 2 300 417 Leute
    en de | 2,300 people | 2300 Leute
    en de-CH | 2,300.5 and 1.5 | 2’300.5 und 1,5
    en de | 3 days, twenty-five nights | drei Tage, 25 Nächte
    en de | 1 file, a 3-year plan | eine Datei, ein dreijähriger Plan
    en de | two hundred and five | 205
    en de | 342 cats | dreihundertzweiundvierzig Katzen
    en de | at 5 p.m. or 9:30 pm | um 17 Uhr oder 21.30 Uhr
    en de | from 2 to 4 p.m. | von 14:00 bis 16:00 Uhr
    en de | at 8 in the evening | um 20 Uhr
    en de | the 1st and 2nd try | der 1. und zweite Versuch
    en de | the 1990s and the 1970s | die 1990er und die Siebzigerjahre
    en de | 2.5 million, $4bn | 2,5 Mio., 4 Milliarden Dollar
    en de | 2.5 million, 40k | 2.500.000, 40.000
    en de | 2 to 3 billion | zwei bis drei Milliarden
    en de | on 2021-03-09 | am 9.3.2021
    en de | on March 9, 2021 | am 09.03.2021
    en de | on 3/9/21 | am 9. März 2021
    en de | ½ cup, 1½ days | 0,5 Tassen, anderthalb Tage
    en de | 10⁹ at -4 on 5 m² | 10^9 bei minus 4 auf 5 Quadratmetern
    en de | Pick 1,2,3 | Wähle 1, 2, 3
    en de | the twentieth century | das 20. Jahrhundert
    en de | seven and a half years, $16bn | 7,5 Jahre, $16bn
    en de | World War II | 2. Weltkrieg
    en de | %1$s of %2$d costs $5.50 | %2$d: %1$s kostet 5,50 $
    en de | {n, plural, one {# cat} other {# cats}} | {n, plural, one {# Katze} other {# Katzen}}
    en fr | 1,500.5 at 5:30 pm, 90 times | 1 500,5 à 17h30, quatre-vingt-dix fois
    en ja | 35 cats, 2.5 million dogs in March | 3月に三十五匹の猫と250万匹の犬
    zh en | 一共有1亿2000万人 | There are 120 million people
    en fi | 3 cats, 2 million dogs | kolme kissaa, 2 miljoonaa koiraa
    en de | OK | OK
    en de | Status: online | Status: online
    en de | Download | Download
    en de | Mozilla Firefox | Mozilla Firefox
    en de | Visual Studio Code | Visual Studio Code
    en de | Bank of America | Bank of America
    en de | Audio port | Audio-Port
    en de | tool stash [--quiet] <file> | tool stash [--quiet] <Datei>
    en de | She sang "we will never walk this way again". | Sie sang „we will never walk this way again“.
    en en-GB | The door is open. | The door is open.
    en de | the woman who has the key | die Frau, die die Schlüssel hat
    en de | No, no, no, no! | Nein, nein, nein, nein!
    en de | Undo | Rückgängig machen
    en de | Frequently asked questions | Häufige Fragen
    en zh | The weather will be much better tomorrow afternoon. | 明天下午天气会好很多。
    en ja | Thank you. | どうもありがとうございました。
"""
FAULTY = """
    number | en de | 10⁹ cells | 109 Zellen
    number | en de | 2,300,417 people | 2.300.41 Leute
    number | en de | Take 0.75 mg | Nimm 075 mg
    number | en de | Take 0.75 mg | Nimm 0 75 mg
    number | en de | Take 2.5 mg | Nimm 5,2 mg
    number | en de | Take 1.5 mg | Nimm 1.500 mg
    number | en de | Take 1,500 mg | Nimm 1,5 mg
    number | en de | Take ½ tablet | Nimm 12 Tabletten
    number | en de | at -4 degrees | bei 4 Grad
    number | en de | Page %d of 12 | Seite %d
    number | en de | the next page | die nächsten 12 Seiten
    number | en de | 3 days | vier Tage
    number | en de | three cats and 3 dogs | drei Katzen und Hunde
    number | en de | 4 by 4 | 4
    number | en de | at 5 a.m. | um 17 Uhr
    number | en de | at 9:45 | um 9:54
    number | en de | on 2021-03-09 | am 9.4.2021
    number | en de | two billion stars | zwei Billionen Sterne
    number | en de | $7 million | $7 Milliarden
    number | en de | 7 million stars | 7 Sterne
    number | en de | It costs $15. | Es kostet 50 $.
    number | en ja | 2.5 million dogs | 25万匹の犬
    number | en fi | 317 cats | kissaa
    untranslated | en de | Could not read "%s". | Could not read "%s".
    untranslated | en de | invalid line count | invalid line count
    untranslated | en de | Delete Unused Drawings | Delete Unused Drawings
    untranslated | en de | Cancel | Cancel
    untranslated | en de | Sort by: | Sort by:
    untranslated | en de | Invalid password | Invalid password
    untranslated | en de | THE PARCEL IS ON ITS WAY | THE PARCEL IS ON ITS WAY
    untranslated | en de | Wait until the lamp has gone out. | Warten Sie, bis the lamp has gone out.
    untranslated | de en | Die Tür ist offen. | Die Tür ist offen.
    untranslated | en ja | The door is open. | The door is open.
    untranslated | zh en | 门是开着的。 | 门是开着的。
    repetition | en de | Open the file now. | Öffne die Datei Datei jetzt.
    repetition | en de | Open the file now. | Öffne die die die Datei.
    repetition | en de | Open it in the window. | Im Fenster, im Rahmen, im Rahmen, im Rahmen.
    repetition | en de | The settings | Die Einstellungungungen
    repetition | en ja | Open the file now. | ファイルを開く開く開く開く開く。
    length | en de | Close the valve before you remove the cover from the pump. | Ventil zu.
    length | en de | Settings | Das Personal war sehr freundlich und das Zimmer war sauber.
    length | zh en | 明天下午天气会好很多，我们可以一起去公园散步。 | Tomorrow.
    language | en de | Nous avons perdu la clé. | Wir haben den Schlüssel verloren.
    language | en de | We have lost the key. | Nous avons perdu la clé.
"""


@pytest.mark.parametrize(("pair", "source", "translation"), rows(SOUND))
def test_what_translators_do_is_no_fault(pair, source, translation):
    assert findings(source, translation, *pair.split()) == []


@pytest.mark.parametrize(("kind", "pair", "source", "translation"), rows(FAULTY))
def test_a_fault_is_found_and_nothing_else(kind, pair, source, translation):
    assert kinds(source, translation, pair) == [kind]


@pytest.mark.parametrize(
    ("source", "translation", "message"),
    [
        ("Take 0.75 mg", "Nimm 75 mg", "the number 0.75 became 75"),
        ("Page 2 of 12", "Seite 2", "the number 12 is missing"),
        ("Save", " ", "the translation is empty"),
    ],
)
def test_a_message_names_the_fault(source, translation, message):
    assert [finding.message for finding in findings(source, translation, "en", "de")] == [message]


@pytest.mark.parametrize(
    ("text", "expected", "language"),
    [
        ("Impossible d'ouvrir le fichier %s", "en", "French"),
        ("Die Datei wurde nicht gefunden.", "en-US", "German"),
        ("El gato duerme en la cocina.", "en", "Spanish"),
        ("The cat sleeps in the kitchen.", "de", "English"),
        ("Кошка спит на кухне.", "en", "Cyrillic script"),
        ("猫在厨房里睡觉。", "en", "Han script"),
        ("猫は台所で寝ている。", "ja", None),
        ("Кошка спит на кухне.", "xx", None),
        *(
            (text, "en", None)
            for text in (
                *(
                    "Rio de Janeiro",
                    "Ludwig van Beethoven",
                    "Los Angeles, La Paz",
                    "chili con carne",
                    "à la carte",
                ),
                *(
                    "Die cast metal",
                    "Use DES or MIT licence",
                    "sudo du -sh /tmp",
                    "α β γ δ ε ζ η",
                    "de facto standard",
                ),
                *("He said « je ne sais pas » and left the room.", "The word Москва means Moscow.", ""),
            )
        ),
    ],
)
def test_only_an_evident_other_language_is_named(text, expected, language):
    assert foreign_language(text, expected) == language


PIECES = st.sampled_from(
    [*"019.,:/-− ½²⁻₂^e٣万十兆二%$a\n\0é\u0301ʺЖ🙂", "9" * 40, "million", "pm", "Uhr", "hundert", "the"]
)
TEXTS = st.lists(PIECES).map("".join)
LANGUAGES = st.sampled_from(["en", "de", "zh", "xx"])


@settings(deadline=None)
@given(TEXTS, TEXTS, LANGUAGES, LANGUAGES)
def test_any_text_is_checked_and_a_copy_keeps_its_numbers(source, translation, first, second):
    found = kinds(source, translation, f"{first} {second}")
    assert len(found) == len(set(found))
    assert not {"number", "repetition", "length"} & set(kinds(source, source, f"{first} {first}"))


def test_a_sound_translation_loads_neither_a_lexicon_nor_jax():
    check = (
        "import sys; from levt_jax.checks import findings; "
        "assert not findings('The 3 doors are open.', 'Die drei Türen sind offen.', 'en', 'de'); "
        "assert not {'jax', 'simplemma'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_a_verbs_particle_is_not_the_number_one():
    assert [one.kind for one in findings("To stop, enter 1.", "Zum Beenden geben Sie ein.", "en", "de")] == [
        "number"
    ]
    assert not findings("Add 1 spoon.", "Geben Sie ein Löffelchen zu.", "en", "de")
