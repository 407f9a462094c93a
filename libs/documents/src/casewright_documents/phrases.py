"""Finding phrases in a text whatever its case, accents and punctuation."""

import re
import unicodedata
from collections.abc import Iterable

_ACCENT = re.compile("[\u0300-\u036f]")
_GLUED = re.compile("(?<=[a-z]{2})(?=[A-Z][a-z])")
_UNMISTAKABLE_CHARACTERS = 10
_NOT_A_WORD = re.compile(r"[\W_]+")


def fold(text: str) -> str:
    """Lower-case words without accents, one space apart."""
    parted = _GLUED.sub(" ", text)
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", parted.casefold()))
    return _NOT_A_WORD.sub(" ", plain).strip()


class Phrases:
    """Matches whole words in folded text, also where OCR has dropped the spaces between them."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self.folded = sorted(filter(None, map(fold, phrases)), key=lambda each: (-len(each), each))
        options = "|".join(_pattern(phrase) for phrase in self.folded)
        self.pattern = re.compile(options or "(?!)")

    def __bool__(self) -> bool:
        return bool(self.folded)

    def search(self, folded: str) -> re.Match[str] | None:
        return self.pattern.search(folded)


def _pattern(phrase: str) -> str:
    words = " ?".join(map(re.escape, phrase.split()))
    if phrase[-1].isdigit():
        words += r"(?!\d)"
    # Chinese has no spaces to mark the ends of a word, and a long phrase needs none.
    if not phrase.isascii() or len(phrase) >= _UNMISTAKABLE_CHARACTERS:
        return words
    return f"(?<![a-z]){words}(?![a-z])"
