"""Finding phrases in a text whatever its case, accents and punctuation."""

import re
import unicodedata
from collections.abc import Iterable

_ACCENT = re.compile("[\u0300-\u036f]")
_NOT_A_WORD = re.compile(r"[\W_]+")


def fold(text: str) -> str:
    """Lower-case words without accents, one space apart."""
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))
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
    # Chinese has no spaces to mark the ends of a word.
    return f"(?<![a-z]){words}(?![a-z])" if phrase.isascii() else words
