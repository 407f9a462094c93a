"""Reads one picture of a page, whichever way up it is, and says when that failed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from PIL import Image, ImageOps

from casewright_intake.documents import ocr, textless_pictures
from casewright_intake.documents.boxes import placed, turn_for
from casewright_intake.documents.collector import UnnumberedPage
from casewright_intake.documents.lines import TextLine, headings_of, lines_of, text_of, words_of
from casewright_intake.documents.strips import Strip, direction_of, upright

_SURE = 0.95
_LEGIBLE = 0.8
_KEPT = 0.6
# A strip's height varies with its letters, so only a clear difference marks a heading.
_HEADING_RATIO = 1.25
_WORDS_CHARACTERS_MIN = 25
# A number plate or a road sign does not say which way up a photo is.
_TURN_CHARACTERS_MIN = 40


@dataclass(frozen=True)
class Scan:
    lines: Sequence[TextLine] = ()
    confidence: float | None = None
    flaw: str | None = None
    blank: bool = False
    size: tuple[int, int] = (1, 1)
    turn: float = 0.0

    @property
    def sheet(self) -> UnnumberedPage:
        return UnnumberedPage(
            text_of(self.lines),
            headings_of(self.lines, _HEADING_RATIO),
            self.confidence,
            words=placed(words_of(self.lines), self.size, self.turn),
            turn=self.turn,
        )

    def problem(self, subject: str) -> str | None:
        return self.flaw and f"{subject} is {self.flaw} to read. Ask for a clearer scan or photo."


@dataclass(frozen=True)
class _Read:
    strip: Strip
    text: str
    score: float
    final: bool


def scan(picture: Image.Image) -> Scan:
    """`picture` is RGB."""
    if textless_pictures.is_white(picture):
        return Scan(blank=True)
    direction, reads = _read_all(ImageOps.autocontrast(picture, preserve_tone=True))
    kept = [read for read in reads if read.text and read.score >= _KEPT]
    if all(len(read.text) < 2 for read in kept):  # Wheels and posts pass for lone characters.
        kept = []
    lines = _lines(kept, direction)
    turn = turn_for(direction) if len(text_of(lines)) >= _TURN_CHARACTERS_MIN else 0.0
    confidence = round(_confidence(reads), 3) if reads else None
    found = Scan(lines, confidence, size=picture.size, turn=turn)
    characters = sum(len(read.text) for read in kept if read.score >= _LEGIBLE)
    if confidence and confidence >= _LEGIBLE and characters >= _WORDS_CHARACTERS_MIN:
        return found
    if not kept and textless_pictures.is_blank(picture):
        return Scan(blank=True)
    if confidence and confidence >= _SURE and characters > 3:
        return found
    failed = sum(read.strip.long and read.score < _LEGIBLE for read in reads)
    flaw = textless_pictures.flaw_of(picture) or ("too blurred or faint" if failed >= 4 else None)
    return replace(found, confidence=confidence if lines else None, flaw=flaw)


def quarters_to_upright(picture: Image.Image) -> int:
    """How many quarter turns to the left make its writing upright. `picture` is RGB."""
    direction, _, _ = _orient(ImageOps.autocontrast(picture, preserve_tone=True))
    return round(direction / (math.pi / 2)) % 4


def _read_all(picture: Image.Image) -> tuple[float, list[_Read]]:
    """The direction of reading, and the strips, measured from the middle of `picture`."""
    direction, done, rest = _orient(picture)
    degrees, pitch = 0, _pitch(done)
    if math.cos(direction) < 0.9:
        # Short strips, such as a lone digit, are only found when they are nearly upright.
        degrees = round(math.degrees(direction) / 30) * 30
        picture = picture.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
        direction -= math.radians(degrees)
        done, rest = [], [strip.facing(direction) for strip in _find(picture)]
    reads = done + [_skim(picture, strip, pitch) for strip in rest]
    reads = [_second_try(picture, _checked(picture, read), direction) for read in reads]
    back = math.radians(degrees)
    return direction + back, [
        replace(read, strip=read.strip.about_middle(picture.size, back)) for read in reads
    ]


def _orient(picture: Image.Image) -> tuple[float, list[_Read], list[Strip]]:
    """The direction of reading, the few long strips that settled it, and the unread others."""
    strips = _find(picture)
    direction = direction_of(strips)
    strips = [strip.facing(direction) for strip in strips]
    strips.sort(key=lambda strip: (strip.crosses(direction), -min(strip.length / strip.height, 15)))
    probes, rest = [_skim(picture, strip) for strip in strips[:3]], strips[3:]
    if _confidence(probes) < 0.98:
        turned = [_skim(picture, probe.strip.turned(2)) for probe in probes]
        if _confidence(turned) > _confidence(probes):
            return direction + math.pi, turned, [strip.turned(2) for strip in rest]
    return direction, probes, rest


def _find(picture: Image.Image) -> list[Strip]:
    return [Strip.around(corners) for corners in ocr.find(picture)]


def _second_try(picture: Image.Image, read: _Read, direction: float) -> _Read:
    """A card or a note in the margin may lie the other way from the rest of the page."""
    across = read.strip.crosses(direction)
    if not read.strip.long or read.score >= (_SURE if across else _LEGIBLE):
        return read
    other = _skim(picture, read.strip.turned(2))
    if other.score > read.score:
        other = _checked(picture, other)
    return other if other.score > max(read.score + (0 if across else 0.1), _LEGIBLE) else read


def _skim(picture: Image.Image, strip: Strip, pitch: float = 0) -> _Read:
    return _Read(strip, *ocr.skim(strip.cut_from(picture), pitch))


def _checked(picture: Image.Image, read: _Read) -> _Read:
    return read if read.final else _Read(read.strip, *ocr.recognise(read.strip.cut_from(picture)))


def _pitch(reads: Sequence[_Read]) -> float:
    """The width of a character in strip heights, or 0 if that is not known."""
    legible = [read for read in reads if read.text and read.score >= _LEGIBLE]
    characters = sum(len(read.text) for read in legible)
    return sum(read.strip.length / read.strip.height for read in legible) / (characters or 1)


def _confidence(reads: Sequence[_Read]) -> float:
    """Weighted by length, so that a line that gave nothing counts for as much as it hides."""
    weights = [read.strip.length / read.strip.height for read in reads]
    total = sum(read.score * weight for read, weight in zip(reads, weights, strict=True))
    return total / sum(weights) if reads else 1.0


def _lines(reads: Sequence[_Read], direction: float) -> list[TextLine]:
    """The page's own lines, then those that run another way, such as a stamp's."""
    lines: list[TextLine] = []
    while reads:
        same = [math.cos(read.strip.angle - direction) > 0.93 for read in reads]
        along = [(read.strip, read.text) for read, on in zip(reads, same, strict=True) if on]
        lines += lines_of(upright(along, direction))
        reads = [read for read, on in zip(reads, same, strict=True) if not on]
        direction = reads[0].strip.angle if reads else direction
    return lines
