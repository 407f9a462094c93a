"""OCR finds strips of text in a picture, and reads each strip. Both have a cheaper first try.

Finding first tries 0.3 to 0.8 megapixels, by the size of the letters. It uses 1 megapixel for small
print, or if it finds fewer than ten strips.

Reading first tries a light copy of the model. The full model reads every strip with a sum or a
date, and any with a character in doubt. Digits, accents and Chinese must be surer than plain words.
If a digit of a date could nearly as well be another, its part is given as `??`, so the date is left
out.
"""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from casewright_intake.documents import light_model, ocr_models
from casewright_intake.documents.collector import ReaderFailed

Corners = NDArray[np.float64]

# Finding text costs time and memory by the pixel, and needs far fewer of them than reading it.
_FIND_PIXELS = 1_000_000
_ENLARGE_MAX = 2.0
_SIDE_MAX = 4_000
# Letters of this many pixels are found as well as larger ones.
_LETTER_HEIGHT = 11
_SHRINK_MIN, _SHRINK_MAX = 0.55, 0.9
_STRIP_HEIGHT_MIN = 11
_STRIPS_MIN = 10

# The reader answers once for every 8 pixels, and must answer "nothing" between a doubled letter.
_CHARACTER_WIDTH = 14
_CHARACTER_WIDTH_MIN = 11
_STRETCH_MAX = 1.3
# A slip in a word is made up for later. One in a number, an accent or a Chinese character is not.
_WORDS = re.compile(r"[ -/:-~]+")
_SURE_OF_WORDS = 0.7
_SURE = 0.9
# The light model can be sure of a wrong digit, so it never has the last word on these.
_SUM_OR_DATE = re.compile(r"\d[.,] ?\d|\d[/-]\w+[/-]\d|(?<!\d)(?:19|20)\d\d(?!\d)|[$£€¥￥₹元]|\?\?")
# A sum is borne out by the sums around it. Nothing would show that a date's digit was a guess.
_DATE = re.compile(r"(?<![\d./-])(\d{1,4})([./-])(\d\d?)\2(\d{4}|\d\d)")
_RIVAL_DIGIT_SHARE = 1 / 3
# Narrow spaces get lost, and without this one neither the date nor the time can be read.
_DATE_BEFORE_TIME = re.compile(r"\d[./-]\d\d?[./-](?:19|20)\d\d(?=\d\d:\d\d)")


class Recognised(NamedTuple):
    text: str
    score: float
    final: bool = True
    """Otherwise `recognise` may well do better."""


def find(picture: Image.Image) -> list[Corners]:
    """The four corners of each strip of text, clockwise."""
    scale = math.sqrt(_FIND_PIXELS / (picture.width * picture.height))
    scale = min(scale, _ENLARGE_MAX, _SIDE_MAX / max(picture.size))
    with _blaming_the_reader():
        usual = _scaled(picture, scale)
        shrink = max(_SHRINK_MIN, _LETTER_HEIGHT / _letter_height(usual))
        if shrink < _SHRINK_MAX:
            strips = _strips(_scaled(usual, shrink), picture.size)
            # With few strips, the marks that were measured may not have been letters.
            if len(strips) >= _STRIPS_MIN and not _has_small_print(strips, scale * shrink):
                return strips
        return _strips(usual, picture.size)


def skim(strip: Image.Image, pitch: float = 0) -> Recognised:
    """As `recognise`, but with the light model. `pitch` is a character's width in strip heights."""
    height = light_model.HEIGHT
    stretch = min(max(1, _CHARACTER_WIDTH / (pitch * height or 1)), _STRETCH_MAX)
    with _blaming_the_reader():
        if not (model := ocr_models.light_reader()):
            return recognise(strip)
        low = _fitted(strip, height, stretch)
        chances = ocr_models.run(model, low, height * 4 // 3)[0]
        best = chances.argmax(axis=1)
        text, score = _decoded(model, chances, best)
        certainty = _least_certainty(chances, best)
    if _SUM_OR_DATE.search(text):
        return Recognised(text, score, final=False)
    if _WORDS.fullmatch(text):
        return Recognised(text, score, certainty >= _SURE_OF_WORDS)
    roomy = 0 < len(text) <= low.width / _CHARACTER_WIDTH_MIN
    return Recognised(text, score, roomy and certainty >= _SURE)


def recognise(strip: Image.Image) -> Recognised:
    """One upright line's text, and the confidence in it."""
    height = ocr_models.HEIGHT
    with _blaming_the_reader():
        model = ocr_models.reader()
        chances = ocr_models.run(model, _fitted(strip, height), height * 4 // 3)[0]
        return Recognised(*_decoded(model, chances, chances.argmax(axis=1)))


@contextmanager
def _blaming_the_reader() -> Iterator[None]:
    try:
        yield
    except ReaderFailed:
        raise
    except Exception as error:
        raise ReaderFailed(f"OCR failed with {type(error).__name__}") from error


def _scaled(picture: Image.Image, scale: float) -> Image.Image:
    width, height = (max(32, round(side * scale / 32) * 32) for side in picture.size)
    return picture.resize((width, height), Image.Resampling.BICUBIC)


def _letter_height(picture: Image.Image) -> float:
    """The usual height of its dark marks. Dust and dotted print make it less, which is safe."""
    import cv2

    cv2.setNumThreads(1)
    grey = np.asarray(picture.convert("L"))
    ink = cv2.adaptiveThreshold(grey, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 25, 25)
    widths, heights = cv2.connectedComponentsWithStats(ink)[2][1:, 2:4].T
    # Neither specks, nor rules, frames and pictures.
    letters = heights[(widths >= 2) & (heights >= 3) & (heights < 50) & (widths < 10 * heights)]
    return float(np.median(np.repeat(letters, letters))) if letters.size else 1.0


def _strips(picture: Image.Image, size: tuple[int, int]) -> list[Corners]:
    """As they lie once `picture` is brought back to `size`."""
    from rapidocr.ch_ppocr_det.utils import DBPostProcess

    outline = DBPostProcess(box_thresh=0.5, unclip_ratio=1.6, use_dilation=True)
    boxes, _ = outline(ocr_models.run(ocr_models.finder(), picture), picture.size[::-1])
    back = np.divide(size, picture.size)
    return sorted((box * back for box in boxes), key=lambda box: (box[0, 1], box[0, 0]))


def _has_small_print(strips: list[Corners], scale: float) -> bool:
    sides = np.sort(np.linalg.norm(np.diff(np.array(strips)[:, :3], axis=1), axis=2)) * scale
    heights, lengths = sides.T
    return bool(((heights < _STRIP_HEIGHT_MIN) & (lengths > 4 * heights)).any())


def _fitted(strip: Image.Image, height: int, stretch: float = 1) -> Image.Image:
    width = min(max(16, round(strip.width * stretch * height / strip.height)), _SIDE_MAX)
    return strip.resize((width, height), Image.Resampling.BICUBIC)


def _decoded(model: Any, chances: NDArray[np.float32], best: NDArray[np.intp]) -> tuple[str, float]:
    """`chances` has a row for each step along the strip. A character may last several steps."""
    alphabet = ocr_models.alphabet(model)
    starts = np.flatnonzero((np.diff(best, prepend=0) != 0) & (best > 0))
    characters = [alphabet[index] for index in best[starts]]
    for date in _DATE.finditer("".join(characters)):
        for start, end in map(date.span, (1, 3, 4)):
            if any(_is_a_guess(model, chances[step]) for step in starts[start:end]):
                characters[start:end] = "?" * (end - start)
    text = "".join(characters).strip()
    score = float(chances[starts, best[starts]].mean()) if starts.size else 0.0
    return _DATE_BEFORE_TIME.sub(r"\g<0> ", text), score


def _is_a_guess(model: Any, chances: NDArray[np.float32]) -> bool:
    alphabet = ocr_models.alphabet(model)
    *_, second, first = np.sort(chances[[alphabet.index(digit) for digit in "0123456789"]])
    return bool(second > first * _RIVAL_DIGIT_SHARE)


def _least_certainty(chances: NDArray[np.float32], best: NDArray[np.intp]) -> float:
    """Of any character that was read, and that none was passed over. It spoils `chances`."""
    steps = np.arange(len(chances))
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    peaks = np.maximum.reduceat(chances[steps, best], starts)
    written = (best[starts] > 0) & (best[starts] < chances.shape[1] - 1)  # The last is the space.
    for shift in (-1, 0, 1):  # Where just one character ends and the next begins is no doubt.
        chances[steps, best[(steps + shift).clip(0, steps[-1])]] = 0
    return float(min(peaks[written].min(initial=1), 1 - chances[:, 1:-1].max()))
