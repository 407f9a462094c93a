"""Finds quotations on a page's picture.

A picture's address names a quotation by a mark, never by its words: addresses end up in logs.
"""

import zlib
from typing import Annotated, NamedTuple

from pydantic import StringConstraints

from casewright_contracts.documents import Box, Page

MARKS_MAX = 30
_PLACES_MAX = 10

Mark = Annotated[str, StringConstraints(pattern=r"^[1-9][0-9]{0,4}-[0-9a-f]{8}$")]


class Rectangle(NamedTuple):
    """In ten-thousandths of the picture's width and height, from its top left."""

    left: int
    top: int
    right: int
    bottom: int


def mark_of(quote: str) -> Mark:
    """The `mark` that highlights a quotation on a page's picture. One picture takes up to 30.

    With the quotation's spaces removed, it is the number of characters, a hyphen, and the CRC-32 of
    their UTF-8 as eight hex digits. It does not hold the words, since addresses end up in logs.
    """
    letters = "".join(quote.split())
    return f"{max(1, len(letters))}-{zlib.crc32(letters.encode()):08x}"


def rectangles(page: Page, mark: Mark) -> list[Rectangle]:
    """One for each line of the quotation, wherever the page says it. None if it has no boxes."""
    found: list[Rectangle] = []
    for start, end in _places(page.text, mark)[:_PLACES_MAX]:
        last = None
        for box in (box for box in page.boxes if box.start < end and start < box.end):
            new = _part_of(box, start, end)
            if last and page.text[last.end : box.start] in ("", " ") and _is_level(last, box):
                old = found.pop()
                new = Rectangle(*map(min, old[:2], new[:2]), *map(max, old[2:], new[2:]))
            found.append(new)
            last = box
    return found


def _places(text: str, mark: Mark) -> list[tuple[int, int]]:
    size, _, checksum = mark.partition("-")
    length, wanted = int(size), int(checksum, 16)
    offsets = [offset for offset, char in enumerate(text) if not char.isspace()]
    letters = "".join(text.split())
    places = [
        (offsets[at], offsets[at + length - 1] + 1)
        for at in range(len(letters) - length + 1)
        if zlib.crc32(letters[at : at + length].encode()) == wanted
    ]
    # "9.00" is not meant where the page says "19.00", unless it says it nowhere else.
    whole = [
        (a, b) for a, b in places if not any(map(str.isalnum, text[a - 1 : a] + text[b : b + 1]))
    ]
    return whole or places


def _part_of(box: Box, start: int, end: int) -> Rectangle:
    """Chinese has no spaces, so a whole line may be one box."""
    step = (box.right - box.left) / (box.end - box.start)
    left = box.left + round(step * max(0, start - box.start))
    return Rectangle(left, box.top, box.right - round(step * max(0, box.end - end)), box.bottom)


def _is_level(first: Box, second: Box) -> bool:
    return first.top < (second.top + second.bottom) / 2 < first.bottom
