"""The classifier of matters that every desk starts with, learnt from the texts in `examples/`."""

import os
import threading
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path

from platformdirs import user_cache_path

from casewright_intake.embeddings import Embedder, embedder
from casewright_support.tools.learning import Example, Learnt, key_of, usable

_lock = threading.Lock()


def built_in_examples() -> list[Example]:
    """A file's name is the label of its lines."""
    return usable(
        [
            (line, file.name.removesuffix(".txt"))
            for file in files("casewright_support").joinpath("examples").iterdir()
            for line in file.read_text(encoding="utf-8").splitlines()
        ]
    )


def built_in() -> Learnt:
    with _lock:
        return _built_in(embedder())


@cache
def _built_in(_: Embedder | None) -> Learnt:
    """Learning takes some twenty seconds, so what is learnt is kept where the machine allows."""
    examples = built_in_examples()
    folder = os.environ.get("CASEWRIGHT_CACHE") or user_cache_path("casewright")
    path = Path(folder).expanduser() / f"matters-{key_of(examples)[:16]}.zip"
    with suppress(OSError, ValueError):
        return Learnt.load(path.read_bytes())
    learnt, partial = Learnt.of(examples), path.with_suffix(f".{os.getpid()}")
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(learnt.packed())
        partial.replace(path)
    return learnt
