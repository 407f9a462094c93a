"""Sparse vectors, kept by column."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Sparse(NamedTuple):
    columns: NDArray[np.int32]
    values: NDArray[np.float32]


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
