"""Counting tokens without a tokeniser, and fitting texts into a number of them."""

import re
from bisect import bisect_right
from collections.abc import Sequence

IMAGE_TOKENS = 1600
CUT = "\n[The rest is cut for lack of room.]"

_PIECE_CHARACTERS_MAX = 6
_ASCII_PIECE = re.compile(r" ?[A-Z]?[a-z]{1,4}| ?[A-Z]{1,2}| ?[!-~]|[\x00-\x7f]")


def estimate(text: str) -> int:
    """Tokens are estimated on the high side: one for four letters, a digit or a sign, and two for a
    Chinese character."""
    extra_bytes = len(text.encode(errors="replace")) - len(text)
    return len(_ASCII_PIECE.findall(text)) + extra_bytes


def cut(text: str, tokens: int) -> str:
    """The text, or as much of its start as fits together with a line that says so."""
    if _size(text, tokens) <= tokens:
        return text
    lengths = range(1, min(len(text), tokens * _PIECE_CHARACTERS_MAX))
    kept = bisect_right(lengths, tokens - estimate(CUT), key=lambda n: estimate(text[:n]))
    return text[:kept] + CUT


def share_out(texts: Sequence[str], weights: Sequence[float], tokens: int) -> list[str]:
    """Cuts the texts that are largest for their weight, until all fit."""
    sizes = [_size(text, tokens) for text in texts]
    fitted, weight_left = list(texts), sum(weights)
    for index in sorted(range(len(texts)), key=lambda i: sizes[i] / weights[i]):
        share = int(tokens * weights[index] / weight_left)
        if sizes[index] > share:
            fitted[index] = cut(texts[index], share)
        tokens -= min(share, sizes[index])
        weight_left -= weights[index]
    return fitted


def _size(text: str, limit: int) -> int:
    """Stops counting somewhere past the limit, so that a huge text costs no more than a long."""
    return estimate(text[: (limit + 1) * _PIECE_CHARACTERS_MAX])
