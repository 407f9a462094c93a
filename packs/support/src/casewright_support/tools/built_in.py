"""The classifier of matters that every desk starts with, learnt from the texts in `examples/`."""

import threading
from functools import cache
from importlib.resources import files

from casewright_intake import bundles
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
    examples = built_in_examples()
    return bundles.cached(
        "matters", key_of(examples), lambda: Learnt.of(examples).packed(), Learnt.load
    )
