"""The models that rapidocr ships, loaded on first use and run without its wrappers."""

import os
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from casewright_contracts.values import sha256
from casewright_intake.documents import light_model

HEIGHT = 48


@cache
def finder() -> Any:
    return _session(_weights("det"))


@cache
def reader() -> Any:
    return _session(_weights("rec"))


@cache
def light_reader() -> Any | None:
    """None if rapidocr ships another model than the one that we know how to lighten."""
    weights = _weights("rec")
    known = sha256(weights) == light_model.MADE_FROM
    return _session(light_model.lightened(weights)) if known else None


@cache
def alphabet(model: Any) -> list[str]:
    """What each of a reader's outputs stands for. The first is the gap between characters."""
    return ["", *model.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]


def run(model: Any, picture: Image.Image, width_min: int = 0) -> NDArray[np.float32]:
    tones = np.zeros((1, 3, picture.height, max(picture.width, width_min)), np.float32)
    for plane, colour in zip(tones[0, :, :, : picture.width], picture.split()[::-1], strict=True):
        plane[:] = np.asarray(colour) * np.float32(2 / 255) - 1
    answer: NDArray[np.float32] = model.run(None, {model.get_inputs()[0].name: tones})[0]
    return answer


def _weights(kind: str) -> bytes:
    import rapidocr

    return max((Path(rapidocr.__file__).parent / "models").glob(f"*_{kind}_*.onnx")).read_bytes()


def _session(weights: bytes) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    threads = os.environ.get("OMP_NUM_THREADS", "")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(threads) if threads.isdecimal() else 1
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # It plans for each size of input, and few come twice.
    # The models take turns, so the threads of one must not spin while another works.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # It changes all arithmetic in the calling thread, so only a reader process asks for it.
    as_zero = os.environ.get("OCR_DENORMAL_AS_ZERO", "0")
    options.add_session_config_entry("session.set_denormal_as_zero", as_zero)
    return onnxruntime.InferenceSession(
        weights,
        options,
        providers=["CPUExecutionProvider"],
        # Fused, the largest matrix is packed again for every strip.
        disabled_optimizers=["MatmulTransposeFusion"],
    )
