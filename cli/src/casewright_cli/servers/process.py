"""A supervised subprocess that does not outlive its parent, and the ports it listens on."""

import json
import os
import pwd
import random
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

LOOPBACK = "127.0.0.1"
LEFTOVER_GRACE_SECONDS = 3.0

# Below the kernel's ephemeral range, so that no outgoing connection takes a port between our
# choosing it and the server binding it, or while the server restarts.
_PORTS = range(20_000, 32_000)
_ports_given: set[int] = set()


class ServerError(Exception):
    """A local server cannot run. The message names the cause and the fix."""


def port_is_free(port: int) -> bool:
    with socket.socket() as probe:
        # Without this, the closed connections of an earlier run would count as a listener.
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((LOOPBACK, port))
        except (OSError, OverflowError):
            return False
    return True


def free_port() -> int:
    """A loopback port that is free now, and that no process has been given in the last minute."""
    for port in random.SystemRandom().sample(_PORTS, 200):
        if port not in _ports_given and _reserve(port):
            _ports_given.add(port)
            return port
    raise ServerError(f"No port is free on {LOOPBACK}. Check that the loopback interface is up.")


def _reserve(port: int) -> bool:
    """Leaves the port in TIME_WAIT. A server can still take it, as it sets SO_REUSEADDR."""
    try:
        with socket.socket() as listener:
            # Without that option, so that another process's reservation is refused.
            listener.bind((LOOPBACK, port))
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.listen()
            with socket.create_connection((LOOPBACK, port), timeout=5):
                listener.accept()[0].close()
    except OSError:
        return False
    return True


def require_free_port(port: int, needed_by: str) -> None:
    if not port_is_free(port):
        raise ServerError(
            f"{needed_by} cannot listen on port {port}: it is taken or not allowed. "
            "Stop what uses it, or pass --port 0 to choose free ports."
        )


def wait_until(condition: Callable[[], bool], timeout: float) -> bool:
    deadline = time.monotonic() + timeout
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True


def bare_environment() -> dict[str, str]:
    """What a program needs to start, without the caller's keys, passwords and settings."""
    needed = ("PATH", "LD_LIBRARY_PATH", "PYTHONPATH", "TMPDIR", "LANG", "LC_ALL", "LC_CTYPE")
    return {name: os.environ[name] for name in needed if name in os.environ}


def folder_identity(folder: Path) -> str:
    """Survives a rename, and differs in a copy."""
    status = folder.stat()
    return f"{status.st_dev:x}-{status.st_ino:x}"


def process_identity(pid: int) -> str | None:
    """When a living process was created, which tells it from a later one with the same pid."""
    import psutil

    try:
        process = psutil.Process(pid)
        # A killed JVM shows as a zombie while its other threads still hold its ports.
        if process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1:
            return None
        created = process.create_time()
    except psutil.Error:
        return None
    with suppress(OSError):
        # Linux derives the creation time from the boot time, which moves when the clock is set.
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        ticks = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[19]
        return f"{boot}+{int(ticks)}"
    return str(created)


class Child:
    """A subprocess with a log, in a session of its own so that Ctrl-C reaches only the parent.

    `env` is the whole environment, as for `subprocess`. `stop_signal` is also what the child
    receives, on Linux, when the parent is killed.
    """

    def __init__(
        self,
        name: str,
        argv: Sequence[str | Path],
        *,
        state_dir: Path,
        env: Mapping[str, str] | None = None,
        user: str | None = None,
        stop_signal: signal.Signals = signal.SIGTERM,
        cwd: Path | None = None,
        pass_fds: Sequence[int] = (),
    ) -> None:
        self.name = name
        self.log_path = state_dir.absolute() / "logs" / f"{name}.log"
        self._record = PidRecord(name, state_dir)
        self._argv = [str(argument) for argument in argv]
        self._env = env
        self._user = user
        self._stop_signal = stop_signal
        self._cwd = cwd
        self._pass_fds = pass_fds
        self._process: subprocess.Popen[bytes] | None = None
        self._ended = threading.Event()
        self._log_start = 0

    @property
    def pid(self) -> int | None:
        """Of the latest start, or None before the first."""
        return self._process.pid if self._process else None

    @property
    def returncode(self) -> int | None:
        return self._process.returncode if self._process else None

    def alive(self) -> bool:
        return self._process is not None and not self._ended.is_set()

    def start(self) -> None:
        """Returns once the process exists. Does nothing if it is already running."""
        if self.alive():
            return
        self._record.end_leftover(self._stop_signal)
        self.log_path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._ended = threading.Event()
        spawned: Future[int] = Future()
        threading.Thread(
            target=self._keep, args=(spawned, self._ended), name=self.name, daemon=True
        ).start()
        self._record.write(spawned.result())

    def stop(self, timeout: float = 10.0) -> None:
        """Sends the stop signal, then kills the whole process group after `timeout` seconds."""
        if self._process is None:
            return
        if self.alive():
            self._process.send_signal(self._stop_signal)
            if not self._ended.wait(timeout):
                _kill_group(self._process.pid)
                self._ended.wait(10)
        self._record.remove(self._process.pid)

    def log_tail(self, lines: int = 20) -> str:
        """The end of what the latest start has logged."""
        try:
            with self.log_path.open("rb") as log:
                log.seek(max(self._log_start, log.seek(0, os.SEEK_END) - 16_384))
                return "\n".join(log.read().decode(errors="replace").splitlines()[-lines:])
        except FileNotFoundError:
            return ""

    def _keep(self, spawned: Future[int], ended: threading.Event) -> None:
        # Linux signals the child when the *thread* that started it ends, so this one stays.
        try:
            self._process = process = self._spawn()
        except Exception as error:
            ended.set()
            spawned.set_exception(ServerError(f"Cannot start {self.name}: {error}"))
            return
        spawned.set_result(process.pid)
        process.wait()
        ended.set()

    def _spawn(self) -> subprocess.Popen[bytes]:
        launcher = [sys.executable, "-I", "-S", str(Path(__file__).with_name("launch.py"))]
        if self._user:
            account = pwd.getpwnam(self._user)
            launcher.append(f"--user={account.pw_uid}:{account.pw_gid}")
        with self.log_path.open("ab") as log:
            self._log_start = log.tell()
            return subprocess.Popen(
                [*launcher, str(os.getpid()), str(self._stop_signal.value), *self._argv],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=self._env,
                cwd=self._cwd,
                pass_fds=self._pass_fds,
                start_new_session=True,
            )


class PidRecord:
    """`state_dir/pids/NAME`: enough to tell our own leftover from anyone else's process."""

    def __init__(self, name: str, state_dir: Path) -> None:
        self._name = name
        self._path = state_dir.absolute() / "pids" / name

    def write(self, pid: int) -> None:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        record = {
            "pid": pid,
            "created": process_identity(pid),
            "parent_pid": os.getpid(),
            "parent_created": process_identity(os.getpid()),
            "folder": folder_identity(self._path.parent),
        }
        self._path.write_text(json.dumps(record))

    def remove(self, pid: int) -> None:
        with suppress(OSError, ValueError, KeyError, TypeError):
            if json.loads(self._path.read_text())["pid"] == pid:
                self._path.unlink()

    def end_leftover(self, stop_signal: signal.Signals) -> None:
        """Ends the recorded process if it has lost its parent; refuses if it still has one."""
        try:
            record = json.loads(self._path.read_text())
            pid, created, parent_pid = record["pid"], record["created"], record["parent_pid"]
            # A copy of a running home names processes that belong to the original.
            copied = record["folder"] != folder_identity(self._path.parent)
            supervised = process_identity(parent_pid) == record["parent_created"]
        except (OSError, ValueError, KeyError, TypeError):
            return

        def gone() -> bool:
            return created is None or process_identity(pid) != created

        if copied or gone():
            return
        if supervised:
            raise ServerError(
                f"{self._name} is already running from {self._path.parent.parent} (pid {pid}, "
                f"started by pid {parent_pid}). Stop that first, or use another --home."
            )
        with suppress(ProcessLookupError):
            os.kill(pid, stop_signal)
        if not wait_until(gone, LEFTOVER_GRACE_SECONDS):
            _kill_group(pid)
            wait_until(gone, 10)


def _kill_group(leader_pid: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(leader_pid, signal.SIGKILL)
