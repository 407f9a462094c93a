"""A linear text classifier over n-grams of words and characters. It knows nothing of documents."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Self

import mmh3
import numpy as np
from numpy.typing import NDArray

from casewright_documents.phrases import fold

# SciPy and scikit-learn are slow to import, and only training needs the second.
if TYPE_CHECKING:
    from scipy import sparse

CHARACTERS_MAX = 2500

_COLUMNS = 2**18
_HEAD_LINES = 4
_RUN_LENGTH = 5
_DIGITS = re.compile(r"\d+")
_MISREAD_LETTER = re.compile("(?<=[a-zA-Z])[01](?=[a-zA-Z])")
_WORD = re.compile(r"[\u3400-\u9fff]|[^\s\u3400-\u9fff]+")

_WEIGHTS = (0.62, 0.68, 0.38)
# At full weight, a text's names and other unseen words would drown the words that say what it is.
_UNSEEN_WEIGHT = 0.3


def _plain(text: str) -> str:
    mended = _MISREAD_LETTER.sub(lambda digit: "ol"[int(digit[0])], text)
    return _DIGITS.sub("0", fold(mended))


def _terms(texts: Sequence[str]) -> list[sparse.csr_matrix]:
    """Which words, which runs of characters, and which words of its first lines each text has."""
    heads = ["\n".join(text[:300].splitlines()[:_HEAD_LINES]) for text in texts]
    words = [_plain(text[:CHARACTERS_MAX]) for text in texts]
    return [
        _hashed(map(_words_and_pairs, words)),
        _hashed(map(_character_runs, words)),
        _hashed(_words_and_pairs(_plain(head)) for head in heads),
    ]


def _words_and_pairs(text: str) -> list[str]:
    words = _WORD.findall(text.lower())
    return [*words, *map(" ".join, pairwise(words))]


def _character_runs(text: str) -> list[str]:
    """Without spaces, as OCR drops them."""
    letters = text.lower().replace(" ", "")
    return [letters[end - _RUN_LENGTH : end] for end in range(_RUN_LENGTH, len(letters) + 1)]


def _hashed(texts: Iterable[Sequence[str]]) -> sparse.csr_matrix:
    """A row for each text, with a 1 for each of its terms. Stored classifiers rest on this hash."""
    from scipy import sparse

    rows = [sorted({abs(mmh3.hash(term)) % _COLUMNS for term in terms}) for terms in texts]
    columns = np.fromiter(chain.from_iterable(rows), np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_matrix((ones, columns, starts), shape=(len(rows), _COLUMNS))


def _vectors(terms: Sequence[sparse.csr_matrix], rarity: NDArray[np.float32]) -> sparse.csr_matrix:
    from scipy import sparse

    for block, weights, share in zip(terms, rarity, _WEIGHTS, strict=True):
        values = weights[block.indices]
        rows = np.repeat(np.arange(block.shape[0]), np.diff(block.indptr))
        lengths = np.sqrt(np.bincount(rows, values**2))
        block.data = (values * share / lengths[rows]).astype(np.float32)
    return sparse.hstack(terms, format="csr")


def _damped(rarity: NDArray[np.float32], columns: NDArray[np.int32]) -> NDArray[np.float32]:
    weights = rarity * np.float32(_UNSEEN_WEIGHT)
    weights.flat[columns] = rarity.flat[columns]
    return weights


@dataclass(frozen=True)
class Classifier:
    classes: NDArray[np.str_]
    rarity: NDArray[np.float32]
    columns: NDArray[np.int32]
    weights: NDArray[np.float32]
    bias: NDArray[np.float32]

    @classmethod
    def train(cls, texts: Sequence[str], labels: Sequence[str], *, seen_min: int = 2) -> Self:
        """The same texts in the same order give the same classifier.

        It learns the terms that at least `seen_min` texts have.
        """
        from sklearn.svm import LinearSVC

        terms = _terms(texts)
        counts = np.array([block.getnnz(axis=0) for block in terms])
        rarity = (1 + np.log((1 + len(texts)) / (1 + counts))).astype(np.float32)
        columns = np.flatnonzero(counts.ravel() >= seen_min).astype(np.int32)
        svm = LinearSVC(C=3.0, class_weight="balanced", dual=True, tol=0.03, random_state=0)
        svm.fit(_vectors(terms, _damped(rarity, columns))[:, columns], labels)
        weights, bias = svm.coef_.T.astype(np.float32), svm.intercept_.astype(np.float32)
        if len(svm.classes_) == 2:  # It then gives only the second one's.
            weights, bias = np.hstack([-weights, weights]), np.hstack([-bias, bias])
        return cls(svm.classes_, rarity, columns, weights, bias)

    def vectors(self, texts: Sequence[str]) -> sparse.csr_matrix:
        """A row of length 1 for each text, so that the product of two says how alike they are."""
        return _vectors(_terms(texts), self.rarity)

    def scores(self, text: str) -> dict[str, float]:
        """Each class against all others: near 1 if the text is of it, near -1 if it is not.

        Unlike probabilities, all of them are low for a text that is like nothing it has seen.
        """
        vector = _vectors(_terms([text]), self._term_weights)
        rows = self._rows[vector.indices]
        known = rows >= 0
        scores = vector.data[known] @ self.weights[rows[known]] + self.bias
        return dict(zip(self.classes.tolist(), scores.tolist(), strict=True))

    @cached_property
    def _term_weights(self) -> NDArray[np.float32]:
        return _damped(self.rarity, self.columns)

    @cached_property
    def _rows(self) -> NDArray[np.int32]:
        rows = np.full(self.rarity.size, -1, np.int32)
        rows[self.columns] = np.arange(len(self.columns))
        return rows
