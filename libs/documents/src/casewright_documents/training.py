"""The classifier of document types is trained on the texts in `types/`, once on a machine.

Each text is also learnt as a poor scan, with lines lost and letters misread.
"""

import random
import threading
from collections.abc import Iterator
from dataclasses import asdict
from functools import cache
from pathlib import Path

from casewright_contracts.values import digest
from casewright_documents import classifier, phrases
from casewright_documents.catalog import TYPES_FOLDER
from casewright_documents.classifier import Classifier
from casewright_intake import bundles

_KIND = "classifier of document types"
_MISREADINGS = [("m", "rn"), ("l", "1"), ("o", "0"), ("i", "l"), ("e", "c"), ("s", "5"), (" ", "")]
_lock = threading.Lock()


def type_classifier() -> Classifier:
    with _lock:
        return _trained()


@cache
def _trained() -> Classifier:
    examples = list(training_texts())
    code = [
        Path(each).read_text("utf-8") for each in (__file__, classifier.__file__, phrases.__file__)
    ]
    return bundles.cached(
        "document-types",
        digest([examples, code]),
        lambda: bundles.pack(_KIND, bundles.Bundle({}, asdict(train(examples)), None)),
        lambda data: Classifier(**bundles.unpack(_KIND, data).arrays),
    )


def training_texts() -> Iterator[tuple[str, str]]:
    """Each text with its type's code."""
    for path in sorted(TYPES_FOLDER.glob("*/*.txt")):
        for text in texts_in(path):
            yield text, path.parent.name.upper()


def texts_in(path: Path) -> list[str]:
    texts = path.read_text(encoding="utf-8").split("\n---\n")
    return [text.strip() for text in texts if text.strip()]


def train(examples: list[tuple[str, str]]) -> Classifier:
    chance = random.Random(0)
    scans = [(_as_poor_scan(text, chance), code) for text, code in examples]
    texts, codes = zip(*examples, *scans, strict=True)
    # A term of one text is also in its scan.
    return Classifier.train(texts, codes, seen_min=3)


def _as_poor_scan(text: str, chance: random.Random) -> str:
    """With lines lost and letters misread, so that no one line, not even a title, decides."""
    lines = [line for line in text.splitlines() if chance.random() > 0.35] or [text]
    return "\n".join(
        line.replace(*chance.choice(_MISREADINGS), 2) if chance.random() < 0.4 else line
        for line in lines
    )
