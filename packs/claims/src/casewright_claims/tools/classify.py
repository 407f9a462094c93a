"""Saying which documents some files on disk hold, with no case and no stack."""

import asyncio
from collections.abc import AsyncGenerator, Iterator, Mapping, Sequence
from pathlib import Path

from casewright_claims.logic.checklist import report_file
from casewright_claims.tools.documents import Recogniser
from casewright_claims.tools.importer import import_types
from casewright_claims.tools.importer.examples import ImportedTypes
from casewright_claims.types.files import ListedFile
from casewright_claims.types.result import FileReport
from casewright_contracts.documents import FileText, Part
from casewright_contracts.values import sha256
from casewright_intake.documents.pool import ReaderPool, default_size

FILE_BYTES_MAX = 100 * 1024 * 1024


class _OnDisk(Mapping[str, bytes]):
    def __init__(self, paths: Mapping[str, Path]) -> None:
        self._paths = paths

    def __getitem__(self, name: str) -> bytes:
        return self._paths[name].read_bytes()

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


class FileClassifier:
    """Knows the built-in types, and those of a desk whose files are given by their names."""

    def __init__(self, desk: Mapping[str, Path] | None = None) -> None:
        self._types = import_types(_OnDisk(desk)) if desk else ImportedTypes((), {}, [], None)
        self._examples = {h: (desk or {})[name] for h, name in self._types.paths.items()}

    @property
    def warnings(self) -> Sequence[str]:
        return self._types.warnings

    async def classify(self, paths: Sequence[Path]) -> AsyncGenerator[FileReport, None]:
        """One report for each path, in their order."""
        reader = _Reader(min(default_size(), max(1, len(paths) + len(self._examples))))
        examples = {h: asyncio.create_task(reader.read(p)) for h, p in self._examples.items()}
        readings = [asyncio.create_task(reader.read(path)) for path in paths]

        async def example(content_hash: str) -> FileText:
            return (await examples[content_hash])[1]

        try:
            recogniser = Recogniser(self._types.named, example, self._types.dates)
            for path, reading in zip(paths, readings, strict=True):
                yield await _report(path, *await reading, recogniser)
        finally:
            tasks = [*examples.values(), *readings]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await reader.pool.close()


class _Reader:
    def __init__(self, size: int) -> None:
        self.pool = ReaderPool(size)
        self._loaded = asyncio.Semaphore(size + 1)  # A folder of scans may not fit in memory.

    async def read(self, path: Path) -> tuple[str, FileText]:
        """The file's hash, which is blank if it was not loaded, and its text."""
        async with self._loaded:
            try:
                if path.stat().st_size > FILE_BYTES_MAX:
                    limit = f"{FILE_BYTES_MAX >> 20} MiB"
                    return "", _unread(f"The file is larger than {limit}. Split it into parts.")
                content = await asyncio.to_thread(path.read_bytes)
            except OSError as error:
                return "", _unread(f"The file cannot be opened: {error.strerror}.")
            return sha256(content), await self.pool.read(content)


def _unread(problem: str) -> FileText:
    return FileText(parts=(Part(kind="unknown", problem=problem),))


async def _report(
    path: Path, content_hash: str, text: FileText, recogniser: Recogniser
) -> FileReport:
    listed = ListedFile(
        name=path.name,
        sha256=content_hash,
        page_count=len(text.pages),
        problems=tuple(text.problems),
        documents=tuple(each.found for each in await recogniser.documents(content_hash, text)),
    )
    return report_file(listed)
