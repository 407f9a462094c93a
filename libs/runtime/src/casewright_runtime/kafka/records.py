"""Lets a consumer pass every record that a broker has stored.

aiokafka raises on a batch that it cannot decode, again at each fetch, so one such batch would stop
its consumer for good. It has no hook for this, so its reader of fetched bytes is replaced. That and
`Consumer`'s prefetch setting are why its version is pinned exactly; the tests of the bus fail when
either moves.
"""

import mmap
import struct
from collections.abc import Iterator
from typing import Any

import cramjam
from aiokafka.consumer import fetcher
from aiokafka.record.default_records import _DefaultRecordBatchPy, _DefaultRecordPy
from aiokafka.record.memory_records import MemoryRecords

UNPACKED_BYTES_MAX = 64 * 1024 * 1024
"""Of one batch. A broker limits only the compressed size, and zstd packs gigabytes into that."""

# A batch begins with its first offset and the length of the rest. These are further places in it.
_START = struct.Struct(">qi")
_FORMAT_AT, _CODEC_AT, _RECORDS_AT = 16, 22, 61

# Snappy shrinks nothing more than 22 times.
_UNBOUNDED_CODECS = {1: cramjam.gzip, 3: cramjam.lz4, 4: cramjam.zstd}


class UnreadableBatch(bytes):
    """A batch as the broker holds it. It stands as the value of one record, for all in it."""


def tolerate_unreadable_records() -> None:
    fetcher.MemoryRecords = _Fetched


class _Fetched:
    def __init__(self, content: bytes) -> None:
        self._content = content
        self._at = 0

    def size_in_bytes(self) -> int:
        return len(self._content)

    def has_next(self) -> bool:
        """A fetch may end in the middle of a batch."""
        size = len(self._content)
        return self._at + _START.size <= size and self._end() <= size

    def next_batch(self) -> "_Batch":
        start, self._at = self._at, self._end()
        return _Batch(self._content[start : self._at])

    def _end(self) -> int:
        return self._at + _START.size + int(_START.unpack_from(self._content, self._at)[1])


class _Batch:
    def __init__(self, content: bytes) -> None:
        self._content = content
        batch = self._batch = MemoryRecords(content).next_batch()
        self.producer_id = batch.producer_id
        self.is_control_batch = batch.is_control_batch
        self.is_transactional = batch.is_transactional
        self.next_offset = batch.next_offset
        self.base_offset = _START.unpack_from(content)[0]

    def validate_crc(self) -> bool:
        """It is checked with all else, when the records are read."""
        return True

    def __next__(self) -> Any:
        """The marker that ends a transaction."""
        return next(self._batch)

    def __iter__(self) -> Iterator[Any]:
        try:
            return iter(self._records())
        except Exception:
            whole = UnreadableBatch(self._content)
            return iter([_DefaultRecordPy(self.next_offset - 1, 0, 0, None, whole, [])])

    def _records(self) -> list[Any]:
        if not self._batch.validate_crc():
            raise ValueError("the checksum differs")
        codec = _UNBOUNDED_CODECS.get(self._content[_CODEC_AT] & 7)
        if codec and self._content[_FORMAT_AT] == 2:
            # It raises when the room runs out. Pages that are never written take no memory.
            with mmap.mmap(-1, UNPACKED_BYTES_MAX) as room:
                codec.decompress_into(self._content[_RECORDS_AT:], room)
        try:
            return list(self._batch)
        except UnicodeDecodeError:
            # A header's name. Its bad bytes become lone surrogates, as in Python's file names.
            lenient: Any = iter(_DefaultRecordBatchPy(self._content))
            lenient._buffer = _LenientBytes(lenient._buffer)
            return list(lenient)


class _LenientBytes(bytearray):
    def __getitem__(self, where: Any) -> Any:
        part = super().__getitem__(where)
        return _LenientBytes(part) if isinstance(where, slice) else part

    def decode(self, encoding: str = "utf-8", errors: str = "surrogateescape") -> str:
        return super().decode(encoding, errors)
