"""Scores the recognition of types on training texts that were left out, a fifth at a time.

.venv/bin/python benchmarks/recognition.py
"""

import random
import time
from collections import Counter
from unittest import mock

from casewright_contracts.documents import Page
from casewright_documents import classification
from casewright_documents.catalog import TYPES_FOLDER, known_types
from casewright_documents.model import BUILT_IN
from casewright_documents.training import texts_in, train

FOLDS = 5
# The other files hold blank forms, later pages and bare labels, which are no whole documents.
WHOLE = ("en", "de", "fr", "es", "zh")


def outcome(code: str, found: classification.Classification) -> str:
    if found.verdict == "counts":
        return "right" if found.code in (code, *known_types()[code].also_meets) else "unsafe"
    if found.verdict == "doubtful":
        return "to a person"
    return "overlooked" if code in BUILT_IN else "right"


def main() -> None:
    texts = [
        (text, path.parent.name.upper(), path.stem)
        for path in sorted(TYPES_FOLDER.glob("*/*.txt"))
        for text in texts_in(path)
    ]
    random.Random(0).shuffle(texts)
    tallies = {"documents": Counter[str](), "near misses": Counter[str]()}
    for fold in range(FOLDS):
        started = time.process_time()
        trained = train([each[:2] for index, each in enumerate(texts) if index % FOLDS != fold])
        seconds = time.process_time() - started
        with mock.patch.object(classification, "type_classifier", return_value=trained):
            for text, code, file in texts[fold::FOLDS]:
                if file in WHOLE:
                    found = classification.Section([Page(number=1, text=text)]).judgement
                    tally = tallies["documents" if code in BUILT_IN else "near misses"]
                    tally[outcome(code, found)] += 1
    print(f"{len(texts)} texts. Training on four fifths takes {seconds:.1f} s of CPU.")
    for name, tally in tallies.items():
        print(f"{tally.total()} {name}:", ", ".join(f"{n} {how}" for how, n in tally.most_common()))


if __name__ == "__main__":
    main()
