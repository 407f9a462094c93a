"""Texts as TF-IDF vectors of word and character n-grams, with no model."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

CHARACTERS_MAX = 2000

_WORD = re.compile(r"[^\W_]+")
_NUMBER = re.compile(r"\d+")
_APOSTROPHE = re.compile("['’]")
_SIZES = (2, 3, 4, 5)

Terms = tuple[Counter[str], Counter[str]]


class Sparse(NamedTuple):
    columns: NDArray[np.int32]
    values: NDArray[np.float32]


def words_of(text: str) -> list[str]:
    """The words at the start of a text, in lower case."""
    plain = unicodedata.normalize("NFKC", text[:CHARACTERS_MAX]).casefold()
    return _WORD.findall(_APOSTROPHE.sub("", plain))


def terms_of(words: Sequence[str]) -> Terms:
    """Words with their pairs, and runs of characters. All numbers are alike."""
    words = [_NUMBER.sub("0", word) for word in words]
    whole = Counter(f"={term}" for term in (*words, *map(" ".join, pairwise(words))))
    parts = Counter(
        padded[start : start + size]
        for padded in (f" {word} " for word in words)
        for size in _SIZES
        for start in range(len(padded) - size + 1)
    )
    return whole, parts


class Vocabulary:
    def __init__(self, terms: Sequence[str], rarity: Sequence[float]) -> None:
        self.terms = list(terms)
        self.rarity = list(rarity)
        self._columns = {term: column for column, term in enumerate(terms)}
        self._rarest = max(rarity, default=1.0)

    @classmethod
    def of(cls, texts: Iterable[Terms], limit: int) -> Self:
        """The commonest terms of the texts, up to the limit."""
        counts: Counter[str] = Counter()
        total = 0
        for whole, parts in texts:
            counts.update([*whole, *parts])
            total += 1
        kept = counts.most_common(limit)
        rarity = [round(1 + math.log((1 + total) / (1 + count)), 3) for _, count in kept]
        return cls([term for term, _ in kept], rarity)

    def vector(self, terms: Terms) -> Sparse:
        """Of length 1 if every term is known. Unknown terms take their share of that length."""
        columns: list[int] = []
        values: list[float] = []
        for group in terms:
            known, squares = [], 0.0
            for term, count in group.items():
                column = self._columns.get(term)
                rarity = self._rarest if column is None else self.rarity[column]
                value = rarity if count == 1 else rarity * (1 + math.log(count))
                squares += value * value
                if column is not None:
                    columns.append(column)
                    known.append(value)
            length = math.sqrt(squares * len(terms))
            values += [value / length for value in known]
        return Sparse(np.array(columns, np.int32), np.array(values, np.float32))


class Postings:
    """Sparse vectors kept by column, to multiply one vector with all of them."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], count: int) -> None:
        self._starts, self._rows, self._values = arrays["starts"], arrays["rows"], arrays["values"]
        self._count = count

    @staticmethod
    def arrays_of(vectors: Sequence[Sparse], width: int) -> dict[str, NDArray[Any]]:
        columns = np.concatenate([np.empty(0, np.int32), *(each.columns for each in vectors)])
        values = np.concatenate([np.empty(0, np.float32), *(each.values for each in vectors)])
        rows = np.repeat(np.arange(len(vectors)), [len(each.columns) for each in vectors] or 0)
        order = np.argsort(columns, kind="stable")
        return {
            "starts": np.searchsorted(columns[order], np.arange(width + 1)),
            "rows": rows[order].astype(np.min_scalar_type(len(vectors))),
            "values": values[order].astype(np.float16),
        }

    def products(self, vector: Sparse) -> NDArray[np.float32]:
        starts = self._starts[vector.columns]
        sizes = self._starts[vector.columns + 1] - starts
        places = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
        weights = self._values[places] * np.repeat(vector.values, sizes)
        return np.bincount(self._rows[places], weights, self._count).astype(np.float32)
