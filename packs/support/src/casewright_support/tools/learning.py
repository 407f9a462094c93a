"""Learns to label tickets from examples.

The classifier that documents use goes by a text's words. Where there is an embedding model, a
regression on the examples' embeddings adds what the text means.
"""

import hashlib
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from itertools import zip_longest
from typing import Self

import numpy as np

from casewright_documents.classifier import CHARACTERS_MAX, Classifier
from casewright_intake import bundles
from casewright_intake.embeddings import Embedder, Vectors, embedder
from casewright_intake.words import words_of

Example = tuple[str, str]
"""A text and its label."""

# Training holds a square of this side in memory: 0.6 GB.
EXAMPLES_MAX = 12_000

# Part of every key: raise it with any change to what is learnt or stored.
KIND = "ticket classifier (format 1)"

_MEANING_SHARE = 0.7
_GAMMA = 2.0
_RIDGE = 0.1
_FEW_EXAMPLES = 1000


def key_of(examples: Sequence[Example]) -> str:
    """It covers the examples, this code and the embedding model."""
    return bundles.key_of(KIND, sorted(examples))


@dataclass(frozen=True)
class Meaning:
    model: Embedder
    vectors: Vectors
    weights: Vectors


@dataclass(frozen=True)
class Learnt:
    """It keeps its examples, so that it can learn more. Threads may share one."""

    examples: Sequence[Example]
    words: Classifier
    meaning: Meaning | None

    @classmethod
    def of(cls, examples: Sequence[Example], known: Mapping[str, Vectors] | None = None) -> Self:
        """`known` has the embeddings that need not be made again."""
        from sklearn.kernel_ridge import KernelRidge

        texts, labels = zip(*examples, strict=True)
        words = Classifier.train(texts, labels, seen_min=1 if len(texts) < _FEW_EXAMPLES else 2)
        if (model := embedder()) is None:
            return cls(examples, words, None)
        vector_of = dict(known or {})
        new = [text for text in texts if text not in vector_of]
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
            vector_of.update(zip(new, pool.map(lambda t: model.embed([t])[0], new), strict=True))
        rows = [vector_of[text] for text in texts]
        # As they are stored, so that a loaded classifier gives the same scores.
        vectors = np.array(rows, np.float16).astype(np.float32)
        truth = (np.array(labels)[:, None] == words.classes).astype(np.float32)
        ridge = KernelRidge(alpha=_RIDGE, kernel="rbf", gamma=_GAMMA).fit(vectors, truth)
        return cls(examples, words, Meaning(model, vectors, ridge.dual_coef_))

    def taught(self, more: Sequence[Example]) -> Self:
        """With more examples. Each takes the place of an earlier one with the same text."""
        texts = [text for text, _ in self.examples]
        known = dict(zip(texts, self.meaning.vectors, strict=True)) if self.meaning else {}
        return self.of(list((dict(self.examples) | dict(more)).items()), known)

    def scores(self, text: str) -> dict[str, float]:
        """Best first. Near 1 for a label that the text has, and near -1 for one that it has not."""
        scores = self.words.scores(text)
        if self.meaning:
            alike = np.exp(2 * _GAMMA * (self._cosines(text, self.meaning) - 1))
            for label, share in zip(list(scores), alike @ self.meaning.weights, strict=True):
                scores[label] += _MEANING_SHARE * (2 * float(share) - 1 - scores[label])
        return dict(sorted(scores.items(), key=lambda each: -each[1]))

    def nearness(self, text: str) -> float | None:
        """The cosine of its meaning and that of the nearest example."""
        return float(self._cosines(text, self.meaning).max()) if self.meaning else None

    @staticmethod
    def _cosines(text: str, meaning: Meaning) -> Vectors:
        return np.asarray(meaning.vectors @ meaning.model.embed([text])[0])

    def packed(self) -> bytes:
        arrays, meaning = asdict(self.words), self.meaning
        if meaning:
            arrays |= {"vectors": meaning.vectors.astype(np.float16), "dual": meaning.weights}
        facts, model = {"examples": self.examples}, meaning.model if meaning else None
        return bundles.pack(KIND, bundles.Bundle(facts, arrays, model))

    @classmethod
    def load(cls, data: bytes) -> Self:
        """Raises ValueError unless `packed` made the data, with the same embedding model."""
        bundle = bundles.unpack(KIND, data)
        arrays, meaning = dict(bundle.arrays), None
        if bundle.model:
            vectors = arrays.pop("vectors").astype(np.float32)
            meaning = Meaning(bundle.model, vectors, arrays.pop("dual"))
        examples = [(text, label) for text, label in bundle.facts["examples"]]
        return cls(examples, Classifier(**arrays), meaning)


def usable(examples: Sequence[Example], limit: int = EXAMPLES_MAX) -> list[Example]:
    """In one order, whatever theirs. Past the limit, the rare labels lose the least."""
    distinct = {(text.strip()[:CHARACTERS_MAX], label) for text, label in examples}
    by_label: dict[str, list[Example]] = defaultdict(list)
    for example in sorted(distinct, key=lambda pair: hashlib.sha256(ascii(pair).encode()).digest()):
        if words_of(example[0]):
            by_label[example[1]].append(example)
    return [pair for turn in zip_longest(*by_label.values()) for pair in turn if pair][:limit]
