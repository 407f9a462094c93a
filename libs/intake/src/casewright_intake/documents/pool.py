"""Files are read in a few subprocesses, so that no file can stall or crash the service.

There is one for each core, up to four, as long as they fit in half of the memory. They run at low
priority, get no credentials in their environment, and end after an idle minute. If one crashes, it
is replaced and the file is tried once more. A second crash, a time-out or OCR that cannot load is
marked as transient: the fault was the reader's, and not the file's.
"""

import asyncio
import os
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import psutil

from casewright_contracts.documents import FileText
from casewright_intake.documents import child, limits
from casewright_intake.documents.collector import refusal_by_size, refused
from casewright_intake.documents.page_places import PagePlace
from casewright_intake.limits import MIB

# Raise this whenever the same bytes would give other text: stored readings are then redone.
READER_VERSION = 4

_Answer = TypeVar("_Answer")

IDLE_SECONDS = 60.0
_WATCH_SECONDS = 0.1
_SIZE_MAX = 4
_THREADS_MAX = 4
_USUAL_MB = 1_000
# A parser that a file subverts must find no credentials in its environment.
_INHERITED = (
    *("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"),
    *("PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONDONTWRITEBYTECODE"),
    *("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"),
)


def default_size() -> int:
    """A reader for each core, as far as half of the memory goes."""
    memory = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        memory = min(memory, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return max(1, min(_cores(), memory // 2 // (_USUAL_MB * MIB), _SIZE_MAX))


def _cores() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, max(1, int(quota) // int(period)))
    return cores


class _OverMemory(Exception):
    pass


class _Reader:
    """One subprocess. The loop does not spawn it: uvloop cannot while another loop does."""

    def __init__(self, threads: int, seconds: float) -> None:
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= {"OMP_NUM_THREADS": str(threads), "OPENBLAS_NUM_THREADS": "1"}
        self._socket, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", child.__name__, str(seconds)],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,  # Parsers' warnings quote the file.
                env=environment,
                start_new_session=True,  # Ctrl-C is for the parent to handle.
            )
        self._socket.setblocking(False)
        self.idle_timer: asyncio.TimerHandle | None = None

    async def ask(self, place: bytes, content: bytes, memory_mb: int) -> bytearray:
        exchange = asyncio.create_task(self._exchange(place, content))
        try:
            while not (await asyncio.wait([exchange], timeout=_WATCH_SECONDS))[0]:
                if self.resident_mb() > memory_mb:
                    raise _OverMemory
            return exchange.result()
        finally:
            # The loop must let go of the socket before it is closed and its number reused.
            exchange.cancel()
            await asyncio.gather(exchange, return_exceptions=True)

    def resident_mb(self) -> float:
        """An address-space limit will not do: onnxruntime reserves far more than it uses."""
        try:
            return psutil.Process(self.process.pid).memory_info().rss / MIB
        except psutil.Error:
            return 0.0

    def kill(self) -> None:
        self.process.kill()
        self._socket.close()

    async def _exchange(self, place: bytes, content: bytes) -> bytearray:
        loop = asyncio.get_running_loop()
        head = child.LENGTH.pack(len(place)) + place + child.LENGTH.pack(len(content))
        await loop.sock_sendall(self._socket, head)
        await loop.sock_sendall(self._socket, content)
        (length,) = child.LENGTH.unpack(await self._receive(child.LENGTH.size))
        return await self._receive(length)

    async def _receive(self, length: int) -> bytearray:
        loop, received = asyncio.get_running_loop(), bytearray()
        while len(received) < length:
            chunk = await loop.sock_recv(self._socket, min(length - len(received), MIB))
            if not chunk:
                raise ConnectionResetError
            received += chunk
        return received


class ReaderPool:
    """At most `size` readers, started on demand. Use it from one event loop."""

    def __init__(
        self, size: int, seconds: float = limits.SECONDS_MAX, memory_mb: int = limits.MEMORY_MB_MAX
    ) -> None:
        if size < 1:
            raise ValueError("a pool needs at least one reader")
        self._seconds = seconds
        self._memory_mb = memory_mb
        self._threads = max(1, min(_cores() // size, _THREADS_MAX))
        self._slots = asyncio.Semaphore(size)
        self._readers: set[_Reader] = set()
        self._idle: list[_Reader] = []
        self._ending: set[asyncio.Future[int]] = set()
        self._closed = False

    async def read(self, content: bytes) -> FileText:
        """Never raises but for cancellation. Time spent waiting for a reader is not counted."""
        if refusal := refusal_by_size(content):
            return refusal
        async with self._slots:
            for _ in range(2):
                if self._closed:
                    break
                try:
                    return await self._attempt(b"", content, FileText.model_validate_json)
                except TimeoutError:
                    problem = f"Reading took more than {self._seconds:g} seconds."
                    return refused(f"{problem} Try again, or split the file.", transient=True)
                except _OverMemory:
                    problem = f"Reading needs more than {self._memory_mb:,} MB of memory."
                    return refused(f"{problem} Split the file, or save it at a lower resolution.")
                except (OSError, ValueError):
                    continue
        problem = "The reader stopped before it finished. Try again, or ask for another copy."
        return refused(problem, transient=True)

    async def draw(self, content: bytes, place: PagePlace) -> bytes | None:
        """A page as a JPEG, if it can be shown. `TimeoutError` means that a later try may work."""
        async with self._slots:
            if self._closed:
                raise TimeoutError
            try:
                return await self._attempt(place.model_dump_json().encode(), content, bytes) or None
            except _OverMemory:
                return None
            except OSError:
                raise TimeoutError from None

    async def close(self) -> None:
        self._closed = True
        for reader in list(self._readers):
            if reader in self._idle:
                self._end(reader)
            else:  # Its read sees the socket close, and tidies up.
                reader.process.kill()
                self._reap(reader)
        await asyncio.gather(*self._ending)

    async def _attempt(
        self, place: bytes, content: bytes, parse: Callable[[bytearray], _Answer]
    ) -> _Answer:
        reader = self._take()
        try:
            async with asyncio.timeout(self._seconds):
                answer = parse(await reader.ask(place, content, self._memory_mb))
        except BaseException:
            self._end(reader)
            raise
        failed = isinstance(answer, FileText) and answer.transient
        # What one file left in memory must not count against the next.
        if self._closed or failed or reader.resident_mb() > self._memory_mb / 2:
            self._end(reader)
        else:
            loop = asyncio.get_running_loop()
            reader.idle_timer = loop.call_later(IDLE_SECONDS, self._end, reader)
            self._idle.append(reader)
        return answer

    def _take(self) -> _Reader:
        while self._idle:
            reader = self._idle.pop()  # The one used last, so that spare ones run out their time.
            if reader.idle_timer:
                reader.idle_timer.cancel()
            if reader.process.poll() is None:
                return reader
            self._end(reader)
        reader = _Reader(self._threads, self._seconds)
        self._readers.add(reader)
        return reader

    def _end(self, reader: _Reader) -> None:
        if reader.idle_timer:
            reader.idle_timer.cancel()
        if reader in self._idle:
            self._idle.remove(reader)
        self._readers.discard(reader)
        reader.kill()
        self._reap(reader)

    def _reap(self, reader: _Reader) -> None:
        ending = asyncio.get_running_loop().run_in_executor(None, reader.process.wait)
        self._ending.add(ending)
        ending.add_done_callback(self._ending.discard)
