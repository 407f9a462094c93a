"""Sentence embeddings from a small local model, for callers that can also do without them."""

import hashlib
import logging
import os
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

MODEL_VARIABLE = "CASEWRIGHT_EMBEDDING_MODEL"
MODEL_DEFAULT = "Xenova/all-MiniLM-L6-v2"
TOKENS_MAX = 128

_CHARACTERS_MAX = 16 * TOKENS_MAX
_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")

Vectors = NDArray[np.float32]

_log = logging.getLogger(__name__)
_lock = threading.Lock()
_loaded: dict[str, "Embedder | None"] = {}


class Embedder:
    """A mean-pooled ONNX model that runs on the calling thread. Threads may share one."""

    def __init__(self, weights: Path, tokenizer: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            str(weights), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(TOKENS_MAX)
        self.dimensions = len(self._vector(""))
        self._files = (weights, tokenizer)

    @cached_property
    def digest(self) -> str:
        """Names the model by its content: vectors compare only if their digests are equal."""
        return hashlib.sha256(b"".join(path.read_bytes() for path in self._files)).hexdigest()

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A row of length 1 for the start of each text, so that a dot product is a cosine."""
        # One at a time: a quantised model scales a batch as a whole, which would make a text's
        # vector depend on its neighbours.
        rows = [self._vector(text) for text in texts]
        return np.array(rows, dtype=np.float32).reshape(len(rows), self.dimensions)

    def _vector(self, text: str) -> Vectors:
        start = text[:_CHARACTERS_MAX].encode(errors="replace").decode()
        ids = np.array([self._tokenizer.encode(start).ids], dtype=np.int64)
        offered = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        tokens = self._session.run(None, {name: offered[name] for name in self._inputs})[0][0]
        mean = tokens.mean(axis=0)
        return np.asarray(mean / (np.linalg.norm(mean) or 1.0), dtype=np.float32)


def embedder() -> Embedder | None:
    """The configured model, loaded on first use. None if it is turned off or cannot be had."""
    name = model_name()
    with _lock:
        if name not in _loaded:
            _loaded[name] = None if name.lower() == "none" else _load(name)
        return _loaded[name]


def model_name() -> str:
    return os.environ.get(MODEL_VARIABLE, "").strip() or MODEL_DEFAULT


def has_failed() -> bool:
    """Whether this process has gone on without a model that it wanted."""
    return any(model is None and name.lower() != "none" for name, model in _loaded.items())


def _load(name: str) -> Embedder | None:
    try:
        return Embedder(*_files(name))
    except Exception as error:  # The hub, the tokenizer and the runtime share no narrower class.
        _log.warning(
            "embedding_model_unavailable: Going on without the model '%s' (%s). "
            "Set %s to a folder that holds it, or to 'none'.",
            name,
            type(error).__name__,
            MODEL_VARIABLE,
        )
        return None


def _files(name: str) -> tuple[Path, Path]:
    folder = Path(name).expanduser()
    if folder.is_dir() or folder.is_absolute() or name.startswith("."):
        for weights in _WEIGHTS:
            if (folder / weights).is_file():
                return folder / weights, folder / _TOKENIZER
        raise FileNotFoundError(name)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    try:
        return _from_hub(name, cached=True)
    except FileNotFoundError:
        return _from_hub(name, cached=False)


def _from_hub(name: str, *, cached: bool) -> tuple[Path, Path]:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    tokenizer = Path(hf_hub_download(name, _TOKENIZER, local_files_only=cached))
    for weights in _WEIGHTS:
        try:
            return Path(hf_hub_download(name, weights, local_files_only=cached)), tokenizer
        except EntryNotFoundError:
            continue
    raise FileNotFoundError(name)
