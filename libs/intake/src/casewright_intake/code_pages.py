"""Which code page a text is in.

A table is mostly ASCII, and charset-normalizer misjudges the few other bytes in it. So the
code pages under which those bytes spell possible words are chosen first, and it breaks ties.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import partial

_SAMPLE_BYTES = 200_000
_SAMPLE_WORDS = 500
# Bytes from "@" up can be the second half of a double-byte character, so they never split a word.
_WORD_BYTES = re.compile(rb"[\x40-\x7b\x7d-\xff]+")
# Four accented letters in a row, or a thorn within a word, which is a misread Turkish letter.
_UNLIKELY_LATIN = re.compile(r"[^\x00-\x7f]{4}|.þ")
# Five Hebrew letters have another form at the end of a word.
_MISPLACED_FINAL = re.compile("[ךםןףץ].|.[כמנצ]$")
_RARE_LETTER = re.compile("[ђѓєѕјљњћќўџґΐΰϊϋ]", re.IGNORECASE)
# Two signs with no letter at all, or an odd sign after one, are halves of wider characters.
_SPLIT_CHARACTER = re.compile(r"^[^\w\x00-\x7f]{2}$|[^\x00-\x7f][@\[\\^`{~]")
_PUNCTUATION = re.compile(
    r"[\x00-@\[-`{-~\xa0€‘’“”„«»–—…•™№]|^[£¥¿¡]|[£¥°®²³ºª]$"
    r"|(?<![^\x00-\x7f])[°§©®×·´±µ½¼¾](?![^\x00-\x7f])"
)

_WESTERN = (
    *("àâæçéèêëîïôœùûüÿ", "äöüßé", "áéíñóúü", "áâãàçéêíóôõú", "àèéìòù"),
    *("åæøé", "åäöéšž", "áðéíóúýþæö"),
)
_CENTRAL = ("ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áäčďéíľňóôšťúýž", "áéíóöőúüű", "ăâîşţ", "čćđšž")


def guess_code_page(content: bytes) -> str:
    """Raise UnicodeError if the bytes are text in none of the code pages known here."""
    return code_pages_for(content)[0]


def code_pages_for(content: bytes) -> list[str]:
    """Those that fit equally well, the likeliest first."""
    found = _WORD_BYTES.findall(content[:_SAMPLE_BYTES])
    words = list(dict.fromkeys(word for word in found if not word.isascii()))[:_SAMPLE_WORDS]
    scores = {
        code_page: sum(judge(word.decode(code_page, "replace")) * len(word) for word in words)
        for code_page, judge in _JUDGES.items()
        if _decodes(content, code_page)
    }
    best = max(scores.values(), default=0)
    if not best:
        raise UnicodeError("no code page fits")
    tied = [code_page for code_page, score in scores.items() if score >= best * 0.999]
    if len(tied) == 1 or tied[0] in _LATIN:
        return tied
    return _by_naturalness(b" ".join(words), tied)


def _by_naturalness(sample: bytes, code_pages: list[str]) -> list[str]:
    """First the code page that gives the most of some language's frequent letters."""
    from charset_normalizer.constant import FREQUENCIES

    def naturalness(code_page: str) -> float:
        letters = [c for c in sample.decode(code_page, "ignore").lower() if not c.isascii()]
        frequent = FREQUENCIES[_LANGUAGES[code_page]][: 100 if code_page in _DOUBLE else 12]
        share = sum(letter in frequent for letter in letters) / max(len(letters), 1)
        # Any Korean is also well-formed Chinese, but Chinese seldom stays Korean for long.
        if code_page == "cp949" and len(letters) >= 5:
            return share + 0.5
        # Hebrew reads as Cyrillic or Greek without any capital, which is seldom so well-formed.
        if code_page == "cp1255" and len(letters) >= 5:
            return share + 0.5
        return share + (0.25 if code_page in ("cp1251", "gb18030") else 0)

    return sorted(code_pages, key=naturalness, reverse=True)


def _decodes(content: bytes, code_page: str) -> bool:
    try:
        content.decode(code_page)
    except UnicodeDecodeError:
        return False
    return True


def _usual_case(word: str) -> bool:
    return word.isupper() or word[1:] == word[1:].lower()


def _latin(alphabets: tuple[str, ...], word: str) -> float:
    if _SPLIT_CHARACTER.search(word):
        return 0.5
    parts = [part for part in _PUNCTUATION.split(word) if not part.isascii()]
    return min((_latin_part(alphabets, part) for part in parts), default=1)


def _latin_part(alphabets: tuple[str, ...], part: str) -> float:
    accented = {char.lower() for char in part.replace("İ", "I") if not char.isascii()}
    if not part.isalpha() or (len(part) > 1 and not re.search("[A-Za-z]", part)):
        return 0.01
    if not _usual_case(part.replace("ß", "")) or _UNLIKELY_LATIN.search(part):
        return 0.5
    return 1 if any(accented <= set(alphabet) for alphabet in alphabets) else 0.7


def _script(script: str, word: str) -> float:
    parts = [part for part in _PUNCTUATION.split(word) if not part.isascii()]
    letters = "".join(parts)
    if not letters:
        return 0.9
    if not letters.isalpha() or not all(script in unicodedata.name(c, "") for c in letters):
        return 0
    if script == "HEBREW":
        return 0.3 if any(map(_MISPLACED_FINAL.search, parts)) else 1
    if not all(map(_usual_case, parts)):
        return 0.3
    # Misread text is often all capitals, and a script without case cannot fail the test above.
    if not any(map(str.islower, letters)):
        return 0.9
    return 0.95 if _RARE_LETTER.search(letters) else 1


def _double_byte(code_page: str, common: tuple[tuple[int, int], ...], word: str) -> float:
    """Each of these standards keeps its everyday characters in a few ranges."""
    codes = [int.from_bytes(c.encode(code_page, "replace")) for c in word if not c.isascii()]
    everyday = sum(any(low <= code <= high for low, high in common) for code in codes)
    rare = sum(code > 0xFF for code in codes) - everyday
    return (everyday + rare / 2) / max(len(codes), 1)


_LATIN = {
    "cp1252": _WESTERN,
    "cp1254": ("çğıöşüâ",),
    "cp1250": _CENTRAL,
    "cp1257": ("ąčęėįšųūž", "āčēģīķļņšūž"),
    "mac_roman": _WESTERN,
    "cp850": _WESTERN,
}
_SCRIPTS = {"cp1251": "CYRILLIC", "cp1253": "GREEK", "cp1255": "HEBREW", "cp1256": "ARABIC"}
_DOUBLE = {
    "gb18030": ("gb2312", ((0xA1A1, 0xA3FE), (0xB0A1, 0xD7FE))),
    "cp932": ("cp932", ((0x8140, 0x8396), (0x889F, 0x9872))),
    "cp949": ("cp949", ((0xA1A1, 0xA3FE), (0xB0A1, 0xC8FE))),
    "cp950": ("cp950", ((0xA140, 0xC67E),)),
}
_LANGUAGES = {
    "cp1251": "Russian",
    "cp1253": "Greek",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "gb18030": "Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "cp950": "Chinese",
}
_JUDGES: dict[str, Callable[[str], float]] = {
    **{page: partial(_latin, alphabets) for page, alphabets in _LATIN.items()},
    **{page: partial(_script, script) for page, script in _SCRIPTS.items()},
    **{page: partial(_double_byte, *standard) for page, standard in _DOUBLE.items()},
}
