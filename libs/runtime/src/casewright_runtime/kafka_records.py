"""Lets aiokafka read a record whose header name is not UTF-8.

Brokers store such records, but aiokafka raises on them, and so could never pass one. It has no
hook for this, hence the two replaced names. Only a fetch that fails is read again, the slow way.
"""

import struct
from collections.abc import Iterator
from typing import Any

from aiokafka.consumer import fetcher
from aiokafka.consumer.fetcher import PartitionRecords
from aiokafka.record.default_records import _DefaultRecordBatchPy
from aiokafka.record.memory_records import MemoryRecords

_BATCH_START = struct.Struct(">qi")


def tolerate_bad_header_names() -> None:
    """Their bad bytes become lone surrogates, as in Python's file names."""
    fetcher.MemoryRecords = _Fetched
    fetcher.PartitionRecords = _PartitionRecords


class _Fetched:
    def __init__(self, content: bytes) -> None:
        records = MemoryRecords(content)
        self.content = content
        self.has_next = records.has_next
        self.next_batch = records.next_batch
        self.size_in_bytes = records.size_in_bytes


class _PartitionRecords(PartitionRecords):  # type: ignore[misc]
    _records: Any
    _aborted_transactions: list[Any]

    def _unpack_records(self) -> Iterator[Any]:
        aborted = list(self._aborted_transactions)
        try:
            yield from super()._unpack_records()
        except UnicodeDecodeError:
            resume_at = self.next_fetch_offset
            self._aborted_transactions = aborted
            self._aborted_producers: set[int] = set()
            self._records = _LenientBatches(self._records.content)
            yield from (each for each in super()._unpack_records() if each.offset >= resume_at)


class _LenientBatches:
    def __init__(self, content: bytes) -> None:
        self._rest = memoryview(content)

    def has_next(self) -> bool:
        """A fetch may end in the middle of a batch."""
        return len(self._rest) >= _BATCH_START.size and self._size() <= len(self._rest)

    def next_batch(self) -> Any:
        size = self._size()
        batch = _DefaultRecordBatchPy(self._rest[:size])
        self._rest = self._rest[size:]
        return _LenientBatch(batch)

    def _size(self) -> int:
        return _BATCH_START.size + int(_BATCH_START.unpack_from(self._rest)[1])


class _LenientBatch:
    def __init__(self, batch: Any) -> None:
        self._batch = batch

    def __getattr__(self, name: str) -> Any:
        return getattr(self._batch, name)

    def __next__(self) -> Any:
        return next(self._batch)

    def __iter__(self) -> Iterator[Any]:
        records: Iterator[Any] = iter(self._batch)
        self._batch._buffer = _LenientBytes(self._batch._buffer)
        return records


class _LenientBytes(bytearray):
    def __getitem__(self, where: Any) -> Any:
        part = super().__getitem__(where)
        return _LenientBytes(part) if isinstance(where, slice) else part

    def decode(self, encoding: str = "utf-8", errors: str = "surrogateescape") -> str:
        return super().decode(encoding, errors)
