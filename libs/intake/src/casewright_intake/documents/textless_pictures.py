"""A picture without legible text is reported if it is dark, tiny, blurred or looks like paper.

A sharp photograph of something else, such as a dented car, is an empty page. This is a rule of
thumb: a close-up of a white panel may be reported, and a sharp photograph with an illegible page in
one corner may not be.
"""

import numpy as np
from PIL import Image, ImageFilter

_SMALL_SIDE = 200
_DARK = 60
_SHARP = 0.35


def is_white(picture: Image.Image) -> bool:
    """Whether it is so empty that OCR need not look."""
    return bool(np.asarray(picture.convert("L")).min() > 245)


def is_blank(picture: Image.Image) -> bool:
    """Whether it is bare paper, but for dust and the shadows at a scan's edges."""
    grey = _thumbnail(picture).convert("L")
    marks = _marks(grey)
    margin_y, margin_x = (side // 25 for side in marks.shape)
    inner = marks[margin_y : -margin_y or None, margin_x : -margin_x or None]
    tones = np.asarray(grey)
    return bool(np.percentile(tones, 10) > 170 and inner.mean() < 0.0005)


def flaw_of(picture: Image.Image) -> str | None:
    """Why writing may have been missed. None for a fair photograph of something else."""
    if max(picture.size) < _SMALL_SIDE:
        return "too small"
    small = _thumbnail(picture)
    tones = np.asarray(small.convert("L"))
    if np.percentile(tones, 98) < _DARK:
        return "too dark"
    return "too blurred or faint" if _shows_paper(small) or _is_soft(picture) else None


def _is_soft(picture: Image.Image) -> bool:
    """Whether even its strongest edges are spread over several pixels, in some direction."""
    grey = picture.convert("L").reduce(max(1, round(max(picture.size) / 1000)))
    tones = np.asarray(grey, dtype=np.int16)

    def rise(rows: np.typing.NDArray[np.int16], step: int) -> float:
        return float(np.percentile(np.abs(rows[step:] - rows[:-step]), 99.9))

    return min(tones.shape) > 8 and any(
        rise(rows, 1) < rise(rows, 8) * _SHARP for rows in (tones, tones.T)
    )


def _shows_paper(small: Image.Image) -> bool:
    """Paper is a wide, pale area, whose marks are thin and leave its tone as it was."""
    width, height = small.size
    middle = small.crop((width // 5, height // 5, width - width // 5, height - height // 5))
    colours = np.asarray(middle, dtype=np.int16)
    grey = middle.convert("L")
    # Thin dark marks vanish under this filter. Wheels, windows and shadows do not.
    background = np.asarray(grey.filter(ImageFilter.MaxFilter(9)), dtype=np.int16)
    lightest = np.percentile(background, 90)
    pale = np.ptp(colours, axis=2) < 0.3 * lightest
    return bool((pale & (background > lightest * 0.72)).mean() > 0.8)


def _marks(grey: Image.Image) -> np.typing.NDArray[np.bool_]:
    background = np.asarray(grey.filter(ImageFilter.BoxBlur(12)), dtype=np.int16)
    return background - np.asarray(grey, dtype=np.int16) > 10


def _thumbnail(picture: Image.Image) -> Image.Image:
    return picture.reduce(max(1, round(max(picture.size) / 500)))
