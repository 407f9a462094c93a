"""The geometry of strips of text on a page that may be turned, skewed or seen at a slant."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np
from PIL import Image

from casewright_intake.documents.boxes import Word
from casewright_intake.documents.lines import TextSpan
from casewright_intake.documents.ocr import Corners

# A squarer strip, such as one digit, does not show which way it runs.
_LONG = 2.0


@dataclass(frozen=True)
class Strip:
    x: float
    y: float
    length: float
    height: float
    angle: float  # The direction of reading, in radians clockwise from rightwards.

    @classmethod
    def around(cls, corners: Corners) -> "Strip":
        along = (corners[1] - corners[0] + corners[2] - corners[3]) / 2
        across = (corners[3] - corners[0] + corners[2] - corners[1]) / 2
        if math.hypot(*across) > math.hypot(*along):
            along, across = across, along
        x, y = corners.mean(axis=0)
        angle = math.atan2(along[1], along[0])
        return cls(x, y, max(1, math.hypot(*along)), max(1, math.hypot(*across)), angle)

    @property
    def long(self) -> bool:
        return self.length >= self.height * _LONG

    def turned(self, quarters: int) -> "Strip":
        length, height = (self.height, self.length) if quarters % 2 else (self.length, self.height)
        return Strip(self.x, self.y, length, height, self.angle + quarters * math.pi / 2)

    def about_middle(self, size: tuple[int, int], angle: float) -> "Strip":
        """Measured from the middle of its picture, once that is turned clockwise by `angle`."""
        middle = Word("", self.x - size[0] / 2, self.y - size[1] / 2, 0, 0).turned(angle)
        return replace(self, x=middle.x, y=middle.y, angle=self.angle + angle)

    def facing(self, direction: float) -> "Strip":
        """Read as the page does, unless it plainly runs across the page."""
        quarters = round((direction - self.angle) / (math.pi / 2))
        if self.long:
            return self.turned(2 * round((direction - self.angle) / math.pi))
        return replace(self.turned(quarters), angle=direction)

    def crosses(self, direction: float) -> bool:
        return abs(math.sin(self.angle - direction)) > 0.35

    def words(self, text: str) -> list[Word]:
        """Each word's share of the strip, by the usual widths of its characters."""
        ends = [0.0, *accumulate(map(_width_of, text))]
        cos, sin, unit = math.cos(self.angle), math.sin(self.angle), self.length / (ends[-1] or 1)
        words = []
        for word in re.finditer(r"\S+", text):
            start, end = ends[word.start()] * unit, ends[word.end()] * unit
            along = (start + end - self.length) / 2
            x, y = self.x + along * cos, self.y + along * sin
            words.append(Word(word[0], x, y, end - start, self.height, self.angle))
        return words

    def cut_from(self, picture: Image.Image) -> Image.Image:
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        x = self.x - (cos * self.length - sin * self.height) / 2
        y = self.y - (sin * self.length + cos * self.height) / 2
        return picture.transform(
            (round(self.length), round(self.height)),
            Image.Transform.AFFINE,
            (cos, -sin, x, sin, cos, y),
            Image.Resampling.BICUBIC,
            fillcolor="white",
        )


def _width_of(char: str) -> float:
    if unicodedata.east_asian_width(char) in "WF":
        return 1.8
    return 0.6 if char in " .,:;'/-()|!Iijltfr" else 1.2 if char.isupper() or char in "mw" else 1.0


def direction_of(strips: Sequence[Strip]) -> float:
    """The way most of the text runs, or its opposite: shapes alone cannot tell the two apart."""
    long = [strip for strip in strips if strip.long]
    if not long:
        return 0.0
    angles = np.array([strip.angle for strip in long])
    weights = np.array([strip.length / strip.height for strip in long])
    agree = np.abs(np.sin(angles[:, None] - angles)) < 0.17
    best = agree[np.argmax(agree @ weights)]
    return float(np.angle((weights**2 * np.exp(2j * angles))[best].sum()) / 2)


def upright(read: Sequence[tuple[Strip, str]], direction: float) -> list[TextSpan]:
    """Where each text would be, had the page been scanned straight."""
    if not read:
        return []
    cos, sin = math.cos(direction), math.sin(direction)
    strips = [strip for strip, _ in read]
    xs = np.array([strip.x * cos + strip.y * sin for strip in strips])
    ys = np.array([strip.y * cos - strip.x * sin for strip in strips])
    slopes = np.array([math.tan(strip.angle - direction) for strip in strips])
    weights = np.array([strip.length / strip.height for strip in strips])
    # In a photo taken at a slant, lines fan out: their slope changes down the page.
    sure = weights > 5
    if sure.sum() >= 4 and np.ptp(ys[sure]) > np.ptp(ys) / 3:
        fan = np.polyfit(ys[sure], slopes[sure], 1, w=weights[sure])
        ys = ys - np.polyval(fan, ys) * (xs - xs.mean())
    return [
        TextSpan(
            f" {text}",
            x - strip.length / 2,
            x + strip.length / 2,
            y,
            strip.height * 0.8,
            strip.words(text),
        )
        for (strip, text), x, y in zip(read, xs, ys, strict=True)
    ]
