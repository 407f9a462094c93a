"""Where words stand: from their places on a sheet as it lies, to boxes on the upright page."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from casewright_contracts.documents import Box

WHOLE = 10_000
"""A page's width or height, in the unit of a box."""

# Turning blurs a picture a little, so a skew that nobody sees is left.
_SKEW_DEGREES_MIN = 0.3


class Word(NamedTuple):
    """A rectangle by its middle, measured rightwards and downwards from the sheet's middle."""

    text: str
    x: float
    y: float
    width: float
    height: float
    angle: float = 0.0  # In radians, clockwise.

    def turned(self, angle: float) -> "Word":
        """Where it is once the sheet is turned clockwise by `angle`."""
        cos, sin = math.cos(angle), math.sin(angle)
        x, y = self.x * cos - self.y * sin, self.x * sin + self.y * cos
        return Word(self.text, x, y, self.width, self.height, self.angle + angle)

    def moved(self, scale: float, x: float, y: float) -> "Word":
        middle = self.x * scale + x, self.y * scale + y
        return Word(self.text, *middle, self.width * scale, self.height * scale, self.angle)


class Placed(NamedTuple):
    text: str
    sides: tuple[int, int, int, int]


def turn_for(direction: float) -> float:
    """The degrees to the left that make writing upright which runs in `direction`."""
    degrees = math.degrees(direction)
    square = round(degrees / 90) * 90
    return float(square if abs(degrees - square) < _SKEW_DEGREES_MIN else round(degrees, 2)) % 360


def placed(words: Iterable[Word], size: tuple[float, float], turn: float) -> list[Placed]:
    """Their sides on a sheet of `size` that is turned left, on a canvas that just holds it."""
    angle = -math.radians(turn)
    width, height = _extent(*size, angle)
    found = []
    for word in (word.turned(angle) for word in words) if turn else words:
        across, down = _extent(word.width, word.height, word.angle)
        sides = (
            _share(word.x - across / 2, width),
            _share(word.y - down / 2, height),
            _share(word.x + across / 2, width),
            _share(word.y + down / 2, height),
        )
        found.append(Placed(word.text, sides))
    return found


def boxes_in(text: str, words: Iterable[Placed]) -> Iterator[Box]:
    """`words` are those of `text`, in its order. One that is spelt otherwise there has no box."""
    position = slack = 0
    for word, sides in words:
        while text[position : position + 1].isspace():
            position += 1
        # An accent that was printed apart is joined to its letter in the text.
        start = text.find(word, position, position + slack + len(word))
        if start < 0:
            slack += len(word) + 2
        elif word:
            position, slack = start + len(word), 0
            yield Box(start, position, *sides)


def _extent(width: float, height: float, angle: float) -> tuple[float, float]:
    cos, sin = abs(math.cos(angle)), abs(math.sin(angle))
    return width * cos + height * sin, width * sin + height * cos


def _share(offset: float, side: float) -> int:
    return min(WHOLE, max(0, round((offset / (side or 1) + 0.5) * WHOLE)))
