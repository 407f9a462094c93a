"""Mends a text layer whose fonts do not say what their ligatures are, or finds it past mending."""

import re
import unicodedata
from collections.abc import Callable

from casewright_intake.documents.pdf_text import UNKNOWN, Box, Run

# What Calibri's ligatures turn into when a PDF is printed without their meanings.
_MISNAMED = {"Ɵ": "ti", "Ʃ": "tt", "ƞ": "tf", "Ō": "ft", "ƫ": "tti", "ĸ": "ffi", "Ĩ": "f"}
_MISNAMED_IN_WORD = re.compile("(?<=[A-Za-z])[{}]|[ƟƩƞƫ](?=[a-z])".format("".join(_MISNAMED)))
_HOLED_WORD = re.compile(f"[A-Za-z{UNKNOWN}]*{UNKNOWN}[A-Za-z{UNKNOWN}]*")
_LIGATURE = "(?:ff[il]?|f[iljtb]|tti?|t[if]|Th|[sc]t|[A-Za-z])"
_HOLES_MAX = 4


def is_garbage(runs: list[Run]) -> bool:
    """Whether the fonts map to the wrong characters, so that only OCR can read the page."""
    text = "".join(run.text for run in runs).replace(" ", "")
    if len(text) < 20:
        return UNKNOWN in text
    odd = sum(char == UNKNOWN or "\u0180" <= char <= "\u036f" for char in text)
    if odd > len(text) * 0.15:
        return True
    marks = sum(unicodedata.category(char)[0] in "PS" and char not in "._-…|*=" for char in text)
    if marks > len(text) * 0.4 and sum(char.isalpha() for char in text) < len(text) * 0.3:
        return True
    # A shifted alphabet keeps its letters, but loses its vowels.
    words = re.findall(r"[A-Za-z]{5,}", " ".join(run.text for run in runs if "<<" not in run.text))
    voiceless = sum(not re.search("[aeiouy]", word, re.IGNORECASE) for word in words)
    return len(words) >= 8 and voiceless > len(words) * 0.3


def repair(runs: list[Run], look_at: Callable[[Box, int], str], known: dict[str, str]) -> None:
    """`look_at` reads a line by OCR. `known` carries mended words from page to page."""
    for run in runs:
        run.text = _MISNAMED_IN_WORD.sub(lambda match: _MISNAMED[match[0]], run.text)
        holed = [word for word in _HOLED_WORD.findall(run.text) if _is_mendable(word)]
        if new := [word for word in holed if word not in known]:
            seen = look_at(run.box, run.quarters)
            for word in new:
                match = re.search(word.replace(UNKNOWN, _LIGATURE), seen)
                known[word] = match[0] if match else word
        mended = _HOLED_WORD.sub(lambda match: known.get(match[0], match[0]), run.text)
        # What is left are bullets, icons and tick boxes.
        run.text = mended.replace(UNKNOWN, " ")


def _is_mendable(word: str) -> bool:
    return word.count(UNKNOWN) <= _HOLES_MAX and any(char.islower() for char in word)
