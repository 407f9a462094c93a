"""Installs the peers, starts a process for each core, and measures jobs on some of them."""

import asyncio
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import asyncpg

from benchmarks.versus import work
from benchmarks.versus.meter import Figures, Meter, peak_megabytes
from casewright_cli.servers.postgres import Postgres

NAMES = ("dbos", "langgraph")
CORES = len(os.sched_getaffinity(0))

_ROOT = Path(__file__).parents[3]
_LOCK = Path(__file__).with_name("requirements.lock")
_VENV = Path(sys.prefix) / "peers"


@dataclass(frozen=True)
class Peer:
    name: str
    processes: Sequence[subprocess.Popen[str]]
    postgres_pid: int

    def measure(self, runs: int, processes: int, at_once: int, plan_seconds: float = 0) -> Figures:
        """`at_once` is for each process."""
        used = self.processes[:processes]
        pids = [each.pid for each in used]
        meter = Meter({self.name: pids, "postgres": [self.postgres_pid]})
        for process in used:
            _give(process, runs=runs // processes, at_once=at_once, plan_seconds=plan_seconds)
        durations = [seconds for process in used for seconds in _answer(process)]
        how = {"processes": processes, "at_once": at_once * processes}
        return {
            "system": self.name,
            **meter.read(durations),
            **how,
            "peak_mb": peak_megabytes(pids),
        }


@contextmanager
def running(name: str, postgres: Postgres) -> Iterator[Peer]:
    argv = [_python(), "-m", "benchmarks.versus.peers.process", name]
    url = asyncio.run(_new_database(postgres.url, name))
    env = {**os.environ, "PYTHONPATH": str(_ROOT), "LANGSMITH_TRACING": "false"}
    with ExitStack() as stack:
        processes = []
        for _ in range(CORES):
            pipe = subprocess.PIPE
            process = subprocess.Popen([*argv, url], stdin=pipe, stdout=pipe, text=True, env=env)
            stack.enter_context(process)
            stack.callback(process.kill)
            # One after the other, since the first makes the tables.
            _give(process, runs=32, at_once=16, plan_seconds=0)
            _answer(process)
            processes.append(process)
        assert postgres.pid
        yield Peer(name, processes, postgres.pid)


def _give(process: subprocess.Popen[str], **job: float) -> None:
    print(json.dumps(job), file=process.stdin, flush=True)


def _answer(process: subprocess.Popen[str]) -> list[float]:
    if not (process.stdout and (line := process.stdout.readline())):
        raise RuntimeError("A peer's process has ended. Its error is above.")
    return list(json.loads(line))


def _python() -> str:
    python, stamp = str(_VENV / "bin" / "python"), _VENV / "installed"
    if not stamp.exists() or stamp.read_text() != _LOCK.read_text():
        print("Installing the peers (first time only)...", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", _VENV], check=True)
        wanted = ["install", "-q", "-r", str(_LOCK)]
        uv = [sys.executable, "-m", "uv", "pip", *wanted, "--python", python]
        if subprocess.run(uv, stdout=sys.stderr).returncode:
            subprocess.run([python, "-m", "pip", *wanted], stdout=sys.stderr, check=True)
        stamp.write_text(_LOCK.read_text())
    return python


async def _new_database(admin_url: str, name: str) -> str:
    admin = await asyncpg.connect(admin_url)
    await admin.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")
    await admin.execute(f"CREATE DATABASE {name}")
    await admin.close()
    url = urlsplit(admin_url)._replace(path=f"/{name}").geturl()
    own = await asyncpg.connect(url)
    await own.execute("CREATE TABLE rows (key integer PRIMARY KEY, body text NOT NULL)")
    rows = [(key, json.dumps(work.row(key))) for key in range(work.ROWS)]
    await own.executemany("INSERT INTO rows VALUES ($1, $2)", rows)
    await own.close()
    return url
