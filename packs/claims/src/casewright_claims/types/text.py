"""Comparing what people typed, and joining words into sentences."""

import re
import unicodedata
from collections.abc import Iterable

_LISTED_MAX = 10
_JOINT = re.compile(r"(?<=\w)[\s_-]+(?=\w)")
_SIGNS = re.compile(r"[^a-z0-9]+")
_BREAKS = re.compile(r"[\s\x00-\x1f\x7f]+")


def folded(text: str) -> str:
    """The text without letter case, full-width forms or spare spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def bare(text: str) -> str:
    """Equal for texts that differ only in letter case, spaces and punctuation."""
    if text.isascii():
        return _SIGNS.sub("", text.lower())
    # Marks stay: in many scripts they are the vowels.
    return "".join(char for char in folded(text) if unicodedata.category(char)[0] in "LMN")


def label(text: str) -> str:
    """Equal for `Side Collision` and `side_collision`, but not for `A+` and `A-`."""
    return _JOINT.sub("", folded(text))


def one_line(text: str) -> str:
    return _BREAKS.sub(" ", text).strip()


def sentence(text: str) -> str:
    """The text with a full stop. It may start with a file's name, so its letters stay."""
    return text if text.endswith((".", "!", "?", "。")) else f"{text}."


def listing(items: Iterable[str], conjunction: str = "and") -> str:
    """`a, b and c`. A long list ends in a count of the rest."""
    words = list(items)
    if len(words) > _LISTED_MAX:
        words[_LISTED_MAX:] = [f"{len(words) - _LISTED_MAX} more"]
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
