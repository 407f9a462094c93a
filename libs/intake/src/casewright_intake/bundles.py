"""What was learnt from texts, as bytes: JSON and plain arrays, so that loading runs no code."""

import hashlib
import io
import json
import logging
import os
import zipfile
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from casewright_intake.embeddings import MODEL_VARIABLE, Embedder, embedder

_HEAD = "head.json"

Loaded = TypeVar("Loaded")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Bundle:
    facts: Mapping[str, Any]
    arrays: Mapping[str, NDArray[Any]]
    model: Embedder | None


def key_of(kind: str, content: object) -> str:
    """A cache key for the bundle of this kind that the configured model makes of the content."""
    model = embedder()
    return hashlib.sha256(json.dumps([kind, model and model.digest, content]).encode()).hexdigest()


def pack(kind: str, bundle: Bundle) -> bytes:
    head = {"kind": kind, "model": bundle.model and bundle.model.digest, "facts": bundle.facts}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        # A ZipInfo of our own has a fixed date, which keeps the bytes repeatable.
        archive.writestr(zipfile.ZipInfo(_HEAD), json.dumps(head), zipfile.ZIP_DEFLATED, 1)
        for name, array in bundle.arrays.items():
            content = io.BytesIO()
            np.save(content, array, allow_pickle=False)
            archive.writestr(zipfile.ZipInfo(name), content.getvalue(), zipfile.ZIP_DEFLATED, 1)
    return buffer.getvalue()


def kind_of(data: bytes) -> str:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return str(json.loads(archive.read(_HEAD))["kind"])


def unpack(kind: str, data: bytes) -> Bundle:
    """Raises ValueError for bytes that are damaged, of another kind or of another model."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            head = json.loads(archive.read(_HEAD))
            arrays = {
                name: np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
                for name in archive.namelist()
                if name != _HEAD
            }
        found, digest, facts = head["kind"], head["model"], head["facts"]
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError) as error:
        raise ValueError(f"The stored {kind} is damaged. Build it again.") from error
    if found != kind:
        raise ValueError(f"Expected a {kind}, but this is a {found}. Build it again.")
    model = embedder() if digest else None
    if digest != (model and model.digest):
        raise ValueError(
            f"The stored {kind} needs the embedding model that it was built with. "
            f"Set {MODEL_VARIABLE} to that model, or build it again."
        )
    return Bundle(facts, arrays, model)


def cached(
    name: str, key: str, make: Callable[[], bytes], load: Callable[[bytes], Loaded]
) -> Loaded:
    """What is slow to learn, and the same for every desk, is kept where the machine allows."""
    folder = os.environ.get("CASEWRIGHT_CACHE") or user_cache_path("casewright")
    path = Path(folder).expanduser() / f"{name}-{key[:16]}.zip"
    with suppress(OSError, ValueError):
        return load(path.read_bytes())
    data, partial = make(), path.with_suffix(f".{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        _log.warning(
            "Cannot write %s (%s), so each start takes longer. Set CASEWRIGHT_CACHE to a folder "
            "that you may write to.",
            path,
            error.strerror,
        )
    return load(data)
