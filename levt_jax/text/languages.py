"""Languages as files and people write them: `de`, `de_DE`, `deu`, `German`, `Deutsch`."""

import re
import unicodedata
from collections.abc import Iterable

# Each language has its ISO 639 codes, its English name and its own. Those that head most glossaries
# also have their names in the languages they are often paired with.
_NAMES = {
    "af": "afr afrikaans",
    "am": "amh amharic አማርኛ",
    "ar": "ara arabic العربية arabisch arabe",
    "az": "aze azerbaijani azərbaycanca",
    "be": "bel belarusian беларуская",
    "bg": "bul bulgarian български bulgarisch",
    "bn": "ben bengali bangla বাংলা",
    "bo": "bod tib tibetan",
    "bs": "bos bosnian bosanski",
    "ca": "cat catalan català",
    "cs": "ces cze czech čeština tschechisch",
    "cy": "cym wel welsh cymraeg",
    "da": "dan danish dansk dänisch",
    "de": "deu ger german deutsch allemand alemán alemão tedesco duits tyska tysk saksa niemiecki němčina "
    "német germană almanca немецкий німецька ドイツ語 德语 德語 德文 독일어",
    "el": "ell gre greek ελληνικά griechisch",
    "en": "eng english englisch anglais inglés inglese engels engelska engelsk englanti angielski angličtina "
    "angol engleză ingilizce αγγλικά английский англійська الإنجليزية 英語 英语 英文 영어",
    "eo": "epo esperanto",
    "es": "spa spanish español castellano spanisch espagnol espanhol spagnolo spaans",
    "et": "est estonian eesti",
    "eu": "eus baq basque euskara",
    "fa": "fas per persian farsi فارسی",
    "fi": "fin finnish suomi finnisch",
    "fr": "fra fre french français französisch francés francese frans",
    "ga": "gle irish gaeilge",
    "gl": "glg galician galego",
    "gu": "guj gujarati ગુજરાતી",
    "ha": "hau hausa",
    "he": "heb iw hebrew עברית",
    "hi": "hin hindi हिन्दी",
    "hr": "hrv croatian hrvatski kroatisch",
    "hu": "hun hungarian magyar ungarisch",
    "hy": "hye arm armenian հայերեն",
    "id": "ind indonesian",
    "is": "isl ice icelandic íslenska",
    "it": "ita italian italiano italienisch italien",
    "ja": "jpn jp japanese 日本語 japanisch japonais japonés 日语",
    "ka": "kat geo georgian ქართული",
    "kk": "kaz kazakh қазақша",
    "km": "khm khmer",
    "kn": "kan kannada ಕನ್ನಡ",
    "ko": "kor korean 한국어 koreanisch",
    "la": "lat latin",
    "lb": "ltz luxembourgish lëtzebuergesch",
    "lo": "lao",
    "lt": "lit lithuanian lietuvių",
    "lv": "lav latvian latviešu",
    "mk": "mkd mac macedonian македонски",
    "ml": "mal malayalam മലയാളം",
    "mn": "mon mongolian монгол",
    "mr": "mar marathi मराठी",
    "ms": "msa may malay melayu",
    "mt": "mlt maltese malti",
    "my": "mya bur burmese",
    "nb": "no nob nor norwegian norsk bokmål norwegisch",
    "ne": "nep nepali नेपाली",
    "nl": "nld dut dutch nederlands niederländisch néerlandais",
    "nn": "nno nynorsk",
    "pa": "pan punjabi ਪੰਜਾਬੀ",
    "pl": "pol polish polski polnisch polonais",
    "ps": "pus pashto پښتو",
    "pt": "por portuguese português portugiesisch portugais",
    "ro": "ron rum romanian română rumänisch",
    "ru": "rus russian русский russisch russe ruso",
    "si": "sin sinhala සිංහල",
    "sk": "slk slo slovak slovenčina slowakisch",
    "sl": "slv slovenian slovene slovenščina",
    "sq": "sqi alb albanian shqip",
    "sr": "srp serbian српски srpski",
    "sv": "swe swedish svenska schwedisch",
    "sw": "swa swahili kiswahili",
    "ta": "tam tamil தமிழ்",
    "te": "tel telugu తెలుగు",
    "th": "tha thai ไทย",
    "tl": "tgl fil tagalog filipino",
    "tr": "tur turkish türkçe türkisch",
    "ug": "uig uyghur ئۇيغۇرچە",
    "uk": "ukr ukrainian українська ukrainisch",
    "ur": "urd urdu اردو",
    "uz": "uzb uzbek",
    "vi": "vie vietnamese",
    "xh": "xho xhosa",
    "yo": "yor yoruba",
    "zh": "zho chi cmn chinese 中文 汉语 漢語 简体中文 繁體中文 中国語 chinesisch chinois chino",
    "zu": "zul zulu",
}

# Regions as glossaries' headers spell them out, for the languages that differ most between them.
_REGION_NAMES = {
    "at": "austria, austrian, österreich",
    "au": "australia, australian",
    "be": "belgium, belgien, belgique",
    "br": "brazil, brazilian, brasil",
    "ca": "canada, canadian, kanada",
    "ch": "switzerland, swiss, schweiz, schweizer, suisse",
    "cn": "china, prc",
    "de": "germany, deutschland",
    "es": "spain, españa",
    "fr": "france, frankreich",
    "gb": "uk, united kingdom, great britain, british",
    "it": "italy, italia",
    "mx": "mexico, mexican",
    "nl": "netherlands",
    "pt": "portugal",
    "tw": "taiwan",
    "us": "usa, united states, american",
}
# Elsewhere the main region has the language's own code, as in `de-DE`. Portuguese has two.
_MAIN_REGIONS = {"en": ("us",), "pt": (), "sv": ("se",), "zh": ("cn", "hans", "hans-cn")}

_CODE = re.compile(r"([a-z]{2,3})((?:[-_][a-z]{4})?(?:[-_](?:[a-z]{2}|\d{3}))?)")
_QUALIFIED = re.compile(r"([^(\[]+)[(\[]([^()\[\]]+)[)\]]")


def _plain(name: str) -> str:
    decomposed = unicodedata.normalize("NFKD", name.strip().rstrip(".:").casefold())
    return "".join(character for character in decomposed if not unicodedata.combining(character))


_CODES = {_plain(name): code for code, names in _NAMES.items() for name in (code, *names.split())}
_REGIONS = {_plain(name): code for code, names in _REGION_NAMES.items() for name in names.split(",")}


def identify(label: str) -> str | None:
    """The lower-case tag of the language that a code or name stands for, if it is a known one."""
    label = _plain(label)
    if label in _CODES:
        return _CODES[label]
    if (code := _CODE.fullmatch(label)) and code[1] in _CODES:
        return _CODES[code[1]] + code[2].replace("_", "-")
    if (qualified := _QUALIFIED.fullmatch(label)) and (language := identify(qualified[1])):
        qualifier = qualified[2]
        if (inner := identify(qualifier)) and matches(inner, language):  # German (de-CH)
            return inner
        return identify(f"{language}-{_REGIONS.get(qualifier, qualifier)}") or language  # English (US)
    words = re.split("[-_ ]+", label)
    for name, region in ((words[0], words[1:]), (words[-1], words[:-1])):  # German_Austria, Swiss German
        if name in _CODES and " ".join(region) in _REGIONS:
            return f"{_CODES[name]}-{_REGIONS[' '.join(region)]}"
    return None


def tag(label: str) -> str:
    """The one spelling of a language that is used for comparing. Unknown codes are kept."""
    return identify(label) or _plain(label).replace("_", "-")


def primary(label: str) -> str:
    """The language without its region or script: `pt` for `pt-BR`."""
    return tag(label).partition("-")[0]


def matches(first: str, second: str) -> bool:
    """Whether one is the other or a variety of it: `en` matches `en-US`, which does not match `en-GB`."""
    (language, *these), (other, *those) = tag(first).split("-"), tag(second).split("-")
    return language == other and (set(these) <= set(those) or set(those) <= set(these))


def is_main_variety(label: str) -> bool:
    """Whether it names the region that the language alone is taken to mean: `de-DE`, but not `de-CH`."""
    language, _, region = tag(label).partition("-")
    return region in _MAIN_REGIONS.get(language, (language,))


def closest(wanted: str, offered: Iterable[str]) -> list[str]:
    """Those on offer that match: the very same first, then the more general, then the main variety."""
    matching = [label for label in offered if matches(wanted, label)]
    return sorted(
        matching,
        key=lambda label: (tag(label) != tag(wanted), tag(label).count("-"), not is_main_variety(label)),
    )
