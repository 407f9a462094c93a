"""Mends a text layer whose fonts do not say what their ligatures are, or finds it past mending."""

import re
import unicodedata
from collections.abc import Callable

from casewright_intake.documents.pdf_text import UNKNOWN, Box, TextRun

# What Calibri's ligatures turn into when a PDF is printed without their meanings.
_MISNAMED = {"Ɵ": "ti", "Ʃ": "tt", "ƞ": "tf", "Ō": "ft", "ƫ": "tti", "ĸ": "ffi"}
_MISNAMED_IN_WORD = re.compile("(?<=[a-z])[Ōĸ]|(?<=[A-Za-z])[ƟƩƞƫ]|[Ɵƫ](?=[a-z])")
# Other writers give a ligature any free code: "Informa.on", "Informa5on", "InformaAon".
_STRAY = r"[!-&(-,.0-Z\[-`{-~]"
_STRAY_BEFORE_ENDING = re.compile(rf"[a-z]{{2}}{_STRAY}(?:on|ng|ve|ent|es|cal|al)s?\b")
_STRAY_IN_WORD = re.compile(
    rf"(?<=[A-Za-z])(?![A-Z]){_STRAY}(?=[a-z])|(?<=[a-z])[A-Z](?=[a-z])"
    rf"|(?<!\S)(?![A-Z]){_STRAY}(?=[a-z]{{2}})|{UNKNOWN}"
)
_HOLE = re.compile(UNKNOWN)
_LIGATURE = "(?:ff[il]?|f[iljtb]|tti?|t[if]|Th|[sc]t)"
_HOLES_MAX = 4


def is_garbage(runs: list[TextRun]) -> bool:
    """Whether the fonts map to the wrong characters, so that only OCR can read the page."""
    text = "".join(run.text for run in runs).replace(" ", "")
    if len(text) < 20:
        return UNKNOWN in text
    odd = sum(char == UNKNOWN or "\u0180" <= char <= "\u02af" for char in text)
    if odd > len(text) * 0.15:
        return True
    marks = sum(unicodedata.category(char)[0] in "PS" and char not in "._-…|*=<" for char in text)
    if marks > len(text) * 0.4 and sum(char.isalpha() for char in text) < len(text) * 0.3:
        return True
    # A shifted alphabet keeps its letters, but loses its vowels.
    words = re.findall(r"[A-Za-z]{4,}", " ".join(run.text for run in runs if "<<" not in run.text))
    letters = "".join(word for word in words if len(set(word)) > 2).lower()
    return len(letters) >= 60 and sum(map(letters.count, "aeiouy")) < len(letters) * 0.24


def repair(runs: list[TextRun], look_at: Callable[[Box, int], str], known: dict[str, str]) -> None:
    """`look_at` reads a line by OCR. `known` carries checked words from page to page."""
    strays = any(_STRAY_BEFORE_ENDING.search(run.text) for run in runs)
    holes = _STRAY_IN_WORD if strays else _HOLE
    for run in runs:
        words = _renamed(run.text).split(" ")
        if new := [word for word in words if word not in known and _is_mendable(word, holes)]:
            seen = look_at(run.box, run.quarters)
            known.update({word: _mended(word, holes, seen) for word in new})
        run.text = " ".join(_spelt(word, known) for word in words)
        run.words = [(_spelt(_renamed(word), known), box) for word, box in run.words]


def _renamed(text: str) -> str:
    return _MISNAMED_IN_WORD.sub(lambda match: _MISNAMED[match[0]], text)


def _spelt(word: str, known: dict[str, str]) -> str:
    """What is still unknown are bullets, icons and tick boxes."""
    return known.get(word, word).replace(UNKNOWN, " ")


def _is_mendable(word: str, holes: re.Pattern[str]) -> bool:
    return 0 < len(holes.findall(word)) <= _HOLES_MAX and bool(re.search("[a-z]", word))


def _mended(word: str, holes: re.Pattern[str], seen: str) -> str:
    """OCR only fills the holes: the rest of the word stays as exact as it was."""
    core = word.rstrip(".,:;)")
    pattern, start = "", 0
    for hole in holes.finditer(core):
        other = "[A-Za-z]" if hole[0] == UNKNOWN else re.escape(hole[0])
        pattern += f"{re.escape(core[start : hole.start()])}(?:{_LIGATURE}|{other})"
        start = hole.end()
    match = re.search(pattern + re.escape(core[start:]), seen)
    return match[0] + word[len(core) :] if match else word
