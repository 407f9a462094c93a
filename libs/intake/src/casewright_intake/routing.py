"""Sorts texts under labels, taught by examples, and says when it is unsure.

The classifier is ridge regression over a kernel of sentence embeddings and n-grams. Its closed
form also gives each example's scores as if it had been left out, and those set the confidence.
"""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from casewright_intake import bundles
from casewright_intake.embeddings import Vectors, embedder
from casewright_intake.ngrams import (
    CHARACTERS_MAX,
    Postings,
    Sparse,
    Vocabulary,
    terms_of,
    words_of,
)

# Training holds a square of this side in memory: 0.6 GB.
EXAMPLES_MAX = 12_000
LABELS_MAX = 1000

# Part of every fingerprint: raise it with any change to what `train` stores.
_KIND = "router (format 1)"

_TERMS_MAX = 150_000
_RIDGE = 0.1
_BLOCK = 500
_SHARPNESS_USUAL = 6.0
_STRANGE_SHARE = 0.002
_UNFAMILIAR_SHARE = 0.1
_NEARNESS_RANGE = (0.17, 0.3)
_NEARNESS_RANGE_LEXICAL = (0.08, 0.15)
_FAMILIAR_RANGE = (0.0, 0.3)


@dataclass(frozen=True)
class Guess:
    """`label` is `best`, or None if unsure. `confidence` is the chance that `best` is right."""

    label: str | None
    best: str
    confidence: float


def fingerprint(examples: Sequence[tuple[str, str]]) -> str:
    """A cache key for `train`: it covers the examples, this code and the embedding model."""
    return bundles.key_of(_KIND, sorted((text, label) for text, label in examples))


def train(examples: Sequence[tuple[str, str]]) -> bytes:
    """Learns from (text, label) pairs, for `Classifier.load`. Raises ValueError if it cannot.

    Of more than EXAMPLES_MAX it takes a sample, in which the rare labels lose the least.
    """
    texts, names = zip(*_chosen(examples), strict=True)
    labels = sorted(set(names))
    truth = np.array([labels.index(name) for name in names])
    vocabulary = Vocabulary.of((terms_of(words_of(text)) for text in texts), _TERMS_MAX)
    ngrams = [vocabulary.vector(terms_of(words_of(text))) for text in texts]
    arrays = Postings.arrays_of(ngrams, len(vocabulary.terms))
    vectors = None
    if model := embedder():
        vectors = model.embed(texts)
        arrays["vectors"] = vectors.astype(np.float16)
    kernel, nearness = _compare_all(ngrams, len(vocabulary.terms), vectors)
    arrays["weights"], left_out = _solve(kernel, np.eye(len(labels), dtype=np.float32)[truth])
    bounds = _NEARNESS_RANGE if model else _NEARNESS_RANGE_LEXICAL
    facts = {
        "labels": labels,
        "terms": vocabulary.terms,
        "rarity": vocabulary.rarity,
        "sharpness": _sharpness(left_out, truth),
        "nearness_min": _floor(nearness, _STRANGE_SHARE, bounds),
        "familiar_min": _floor(_familiarity_left_out(texts), _UNFAMILIAR_SHARE, _FAMILIAR_RANGE),
        "words": sorted({word for text in texts for word in _spelt_words(text)}),
    }
    return bundles.pack(_KIND, bundles.Bundle(facts, arrays, model))


class Classifier:
    """Threads may share one."""

    def __init__(self, bundle: bundles.Bundle) -> None:
        facts = bundle.facts
        self.labels: tuple[str, ...] = tuple(facts["labels"])
        self._sharpness: float = facts["sharpness"]
        self._nearness_min: float = facts["nearness_min"]
        self._familiar_min: float = facts["familiar_min"]
        self._words = frozenset(facts["words"])
        self._vocabulary = Vocabulary(facts["terms"], facts["rarity"])
        self._weights: Vectors = bundle.arrays["weights"]
        self._postings = Postings(bundle.arrays, len(self._weights))
        self._model = bundle.model
        if self._model:
            self._vectors: Vectors = bundle.arrays["vectors"].astype(np.float32)

    @classmethod
    def load(cls, data: bytes) -> Self:
        """Raises ValueError unless `train` made the data, with the same embedding model."""
        return cls(bundles.unpack(_KIND, data))

    def classify(self, text: str) -> Guess:
        """Reads the start of the text. One that is unlike every example has no confidence."""
        text = text.strip()
        lexical = self._postings.products(self._vocabulary.vector(terms_of(words_of(text))))
        meaning = self._vectors @ self._model.embed([text])[0] if self._model else None
        chances = np.exp(_log_chances(_kernel(lexical, meaning) @ self._weights, self._sharpness))
        best, confidence = self.labels[int(chances.argmax())], round(float(chances.max()), 4)
        if self._is_strange(text, float(_nearness(lexical, meaning).max())):
            return Guess(None, best, 0.0)
        return Guess(best if confidence >= self._confidence_min() else None, best, confidence)

    def _is_strange(self, text: str, nearness: float) -> bool:
        if not words_of(text) or nearness < self._nearness_min:
            return True
        words = _spelt_words(text)
        return len(words) > 2 and len(words & self._words) < self._familiar_min * len(words)

    def _confidence_min(self) -> float:
        """Among many labels a best guess is worth following at lower odds than among few.

        This gives 0.57 for 2 labels, 0.33 for 5 and 0.06 for 100.
        """
        return 0.85 * math.pow(len(self.labels), -0.58)


def _chosen(examples: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    usable = {
        (text.strip()[:CHARACTERS_MAX], label)
        for text, label in examples
        if label.strip() and words_of(text.strip())
    }
    if not usable:
        raise ValueError("No example has both a text and a route. Give each route at least one.")
    by_label: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for example in sorted(usable, key=lambda pair: hashlib.sha256(ascii(pair).encode()).digest()):
        by_label[example[1]].append(example)
    if len(by_label) > LABELS_MAX:
        raise ValueError(
            f"The examples have {len(by_label)} different routes, and {LABELS_MAX} is the most. "
            "Check that texts and routes are not swapped."
        )
    in_turn = [pair for turn in zip_longest(*by_label.values()) for pair in turn if pair]
    return in_turn[:EXAMPLES_MAX]


def _kernel(lexical: Vectors, meaning: Vectors | None) -> Vectors:
    """From the cosines of n-grams and of embeddings. Shared words count more if meanings agree."""
    if meaning is None:
        return np.asarray(lexical * (1 + lexical) / 2, np.float32)
    return np.asarray(np.exp(3 * (meaning - 1)) + 0.4 * lexical * (1 + meaning**2), np.float32)


def _nearness(lexical: Vectors, meaning: Vectors | None) -> Vectors:
    return lexical if meaning is None else np.asarray(0.7 * meaning + 0.3 * lexical, np.float32)


def _compare_all(
    ngrams: Sequence[Sparse], width: int, vectors: Vectors | None
) -> tuple[Vectors, Vectors]:
    """The kernel of every pair of examples, and how near each is to its nearest other one."""
    from scipy.sparse import csr_matrix

    count = len(ngrams)
    columns, values = (np.concatenate(part) for part in zip(*ngrams, strict=True))
    starts = np.cumsum([0, *(len(each.columns) for each in ngrams)])
    matrix = csr_matrix((values, columns, starts), shape=(count, width))
    transposed = matrix.T.tocsr()
    kernel, nearest = np.empty((count, count), np.float32), np.empty(count, np.float32)
    for start in range(0, count, _BLOCK):
        rows = slice(start, start + _BLOCK)
        lexical = (matrix[rows] @ transposed).toarray()
        meaning = None if vectors is None else vectors[rows] @ vectors.T
        kernel[rows] = _kernel(lexical, meaning)
        nearness = _nearness(lexical, meaning)
        np.fill_diagonal(nearness[:, rows], 0)
        nearest[rows] = nearness.max(axis=1)
    return kernel, nearest


def _solve(kernel: Vectors, targets: Vectors) -> tuple[Vectors, Vectors]:
    """The weights, and the scores that each example gets from all others. Uses up the kernel."""
    from scipy.linalg import cho_solve, cholesky, lapack

    kernel[np.diag_indices_from(kernel)] += _RIDGE
    # The transpose is the same matrix in the order that LAPACK can overwrite without a copy.
    factor = cholesky(kernel.T, lower=True, overwrite_a=True, check_finite=False)
    weights = np.ascontiguousarray(cho_solve((factor, True), targets, check_finite=False))
    inverse, _ = lapack.strtri(factor, lower=True, overwrite_c=True)
    return weights, targets - weights / np.einsum("ij,ij->j", inverse, inverse)[:, None]


def _log_chances(scores: Vectors, sharpness: float) -> NDArray[Any]:
    shifted = sharpness * (scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))


def _sharpness(left_out: Vectors, truth: NDArray[Any]) -> float:
    """The inverse temperature that fits best, drawn to the usual one if examples are few."""
    from scipy.optimize import minimize_scalar

    # An example that is alone under its label cannot be found from the others.
    fair = np.bincount(truth)[truth] > 1
    scores, places = left_out[fair], (np.arange(fair.sum()), truth[fair])

    def loss(logarithm: float) -> float:
        surprise = -_log_chances(scores, math.exp(logarithm))[places].sum(dtype=np.float64)
        return float(surprise) + 4 * (logarithm - math.log(_SHARPNESS_USUAL)) ** 2

    return round(math.exp(minimize_scalar(loss, bounds=(0, 4), method="bounded").x), 2)


def _spelt_words(text: str) -> set[str]:
    return {word for word in words_of(text) if word.isalpha() and len(word) > 1}


def _familiarity_left_out(texts: Sequence[str]) -> Vectors:
    """The share of each example's words that another has too. Other languages have few."""
    words = [_spelt_words(text) for text in texts]
    counts = Counter(word for each in words for word in each)
    shares = [sum(counts[word] > 1 for word in each) / len(each) for each in words if each]
    return np.array(shares or [0], np.float32)


def _floor(values: Vectors, share: float, bounds: tuple[float, float]) -> float:
    """What all but this share of the examples reach, within bounds."""
    return round(float(np.clip(np.quantile(values, share), *bounds)), 3)
