"""The two OCR models: one finds strips of text in a picture, the other reads a strip."""

import math
import os
import re
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from casewright_intake.documents.reading import ReaderFailed

Corners = NDArray[np.float64]

STRIP_HEIGHT = 48
# Finding text costs time and memory by the pixel, and needs far fewer of them than reading it.
_FIND_PIXELS = 1_000_000
_ENLARGE_MAX = 2.0
_SIDE_MAX = 4_000
# Narrow spaces get lost, and without this one neither the date nor the time can be read.
_DATE_BEFORE_TIME = re.compile(r"\d[./-]\d\d?[./-](?:19|20)\d\d(?=\d\d:\d\d)")


def find(picture: Image.Image, pixels: int = _FIND_PIXELS) -> list[Corners]:
    """The four corners of each strip of text, clockwise."""
    scale = math.sqrt(pixels / (picture.width * picture.height))
    scale = min(scale, _ENLARGE_MAX, _SIDE_MAX / max(picture.size))
    width, height = (max(32, round(side * scale / 32) * 32) for side in picture.size)
    found = _run(picture.resize((width, height), Image.Resampling.BICUBIC), finding=True)
    if getattr(found, "boxes", None) is None:
        return []
    back = np.array([picture.width / width, picture.height / height])
    return [np.asarray(box, dtype=np.float64) * back for box in found.boxes]


def recognise(strip: Image.Image) -> tuple[str, float]:
    """One upright line's text, and the confidence in it."""
    width = min(max(16, round(strip.width * STRIP_HEIGHT / strip.height)), _SIDE_MAX)
    read = _run(strip.resize((width, STRIP_HEIGHT), Image.Resampling.BICUBIC), finding=False)
    if not getattr(read, "txts", None):
        return "", 0.0
    return _DATE_BEFORE_TIME.sub(r"\g<0> ", str(read.txts[0]).strip()), float(read.scores[0])


def _run(picture: Image.Image, finding: bool) -> Any:
    pixels = np.ascontiguousarray(np.asarray(picture)[:, :, ::-1])
    try:
        return _engine()(pixels, use_det=finding, use_cls=False, use_rec=not finding)
    except Exception as error:
        raise ReaderFailed(f"OCR failed with {type(error).__name__}") from error


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import rapidocr

    # Without explicit paths, the library downloads any model that it misses.
    models = Path(rapidocr.__file__).parent / "models"
    threads = os.environ.get("OMP_NUM_THREADS", "")
    return rapidocr.RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.use_preprocess_img": False,
            "Global.use_vertical_padding": False,
            "EngineConfig.onnxruntime.intra_op_num_threads": int(threads)
            if threads.isdecimal()
            else 1,
            "Det.model_path": str(max(models.glob("*_det_*.onnx"))),
            "Det.limit_side_len": 32,
            "Rec.model_path": str(max(models.glob("*_rec_*.onnx"))),
            # The default pads each strip to 320 pixels, which makes a table's cells slow.
            "Rec.rec_img_shape": [3, STRIP_HEIGHT, 64],
        }
    )
