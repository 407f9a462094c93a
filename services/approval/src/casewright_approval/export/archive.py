"""A ZIP that is written to a file, member by member, and ends with a manifest."""

import asyncio
import hashlib
import json
import zipfile
from collections.abc import AsyncIterator
from datetime import datetime
from typing import IO

from pydantic_core import to_jsonable_python

from casewright_runtime.http.problems import HttpProblem

BYTES_MAX = 2_000_000_000
"""The size of all members before compression. A larger case gets 413 `export_too_large`."""

MANIFEST = "SHA256SUMS"


class Archive:
    def __init__(self, file: IO[bytes], made_at: datetime) -> None:
        self._zip = zipfile.ZipFile(file, "w")
        self._made_at = made_at
        self._hashes: dict[str, str] = {}
        self._size = 0

    def require_room(self, size: int) -> None:
        if self._size + size > BYTES_MAX:
            raise HttpProblem(
                413,
                "export_too_large",
                f"An export holds at most {BYTES_MAX:,} bytes, and this case has more. "
                "Fetch its files and ledgers one by one over the HTTP API.",
            )

    async def add(self, name: str, content: bytes, *, compress: bool = True) -> None:
        async def whole() -> AsyncIterator[bytes]:
            yield content

        await self.add_parts(name, whole(), compress=compress)

    async def add_json(self, name: str, value: object) -> None:
        text = json.dumps(to_jsonable_python(value), indent=2, ensure_ascii=False)
        await self.add(name, f"{text}\n".encode())

    async def add_parts(
        self, name: str, parts: AsyncIterator[bytes], *, compress: bool = True
    ) -> None:
        entry = zipfile.ZipInfo(name, self._made_at.timetuple()[:6])
        entry.compress_type = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
        entry.external_attr = 0o100644 << 16
        hashed = hashlib.sha256()
        with self._zip.open(entry, "w") as member:
            async for part in parts:
                self.require_room(len(part))
                self._size += len(part)
                await asyncio.to_thread(hashed.update, part)
                await asyncio.to_thread(member.write, part)
        self._hashes[name] = hashed.hexdigest()

    async def add_manifest(self) -> None:
        lines = [f"{digest}  {name}\n" for name, digest in sorted(self._hashes.items())]
        await self.add(MANIFEST, "".join(lines).encode())

    def close(self) -> None:
        self._zip.close()
