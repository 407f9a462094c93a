import json
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from casewright_cli.servers import process
from casewright_cli.servers.process import Child, process_identity, wait_until

SLEEP = ["sleep", "60"]
STUBBORN = ["sh", "-c", "trap '' TERM; echo ready; exec sleep 60"]


def orphan(state_dir: Path, argv: list[str]) -> int:
    """Starts a child from a parent that is then killed with -9, and returns the child's pid."""
    script = (
        "import os, pathlib, sys; from casewright_cli.servers.process import Child, wait_until\n"
        "child = Child('worker', sys.argv[2:], state_dir=pathlib.Path(sys.argv[1]))\n"
        "child.start(); wait_until(child.log_tail, 10)\n"
        "print(child.pid, flush=True); os.kill(os.getpid(), 9)"
    )
    parent = subprocess.run([sys.executable, "-c", script, state_dir, *argv], capture_output=True)
    return int(parent.stdout)


def start_and_stop(state_dir: Path) -> None:
    child = Child("worker", SLEEP, state_dir=state_dir)
    child.start()
    child.stop()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux signals a parent's death")
def test_a_child_ends_with_its_parent(tmp_path):
    pid = orphan(tmp_path, ["sh", "-c", "echo ready; exec sleep 60"])
    assert wait_until(lambda: process_identity(pid) is None, 5)


def test_a_child_outlives_the_thread_that_started_it(tmp_path):
    child = Child("worker", SLEEP, state_dir=tmp_path)
    thread = threading.Thread(target=lambda: (child.start(), time.sleep(0.2)))
    thread.start()
    thread.join()
    time.sleep(0.1)

    assert child.alive()
    child.stop()
    assert not child.alive()


def test_a_leftover_is_ended_by_its_own_home_and_not_by_a_copy(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "LEFTOVER_GRACE_SECONDS", 0.1)
    pid = orphan(tmp_path / "home", STUBBORN)

    start_and_stop(shutil.copytree(tmp_path / "home", tmp_path / "copy"))
    assert process_identity(pid) is not None

    start_and_stop(tmp_path / "home")
    assert process_identity(pid) is None


def test_another_process_that_got_the_recorded_pid_is_left_alone(tmp_path):
    orphan(tmp_path, ["echo", "ready"])
    record = tmp_path / "pids" / "worker"
    with subprocess.Popen(SLEEP) as bystander:
        record.write_text(json.dumps(json.loads(record.read_text()) | {"pid": bystander.pid}))

        start_and_stop(tmp_path)

        assert bystander.poll() is None
        bystander.kill()


def test_a_child_that_ignores_the_stop_signal_is_killed(tmp_path):
    child = Child("worker", STUBBORN, state_dir=tmp_path)
    child.start()
    assert wait_until(lambda: child.log_tail() == "ready", 5)

    child.stop(timeout=0.1)

    assert child.returncode == -signal.SIGKILL


def test_a_port_that_another_process_was_given_is_not_given_again(monkeypatch):
    port = process.free_port()
    monkeypatch.setattr(process, "_ports_given", set())
    monkeypatch.setattr(process, "_PORTS", [port] * 200)
    with pytest.raises(process.ServerError, match="No port is free"):
        process.free_port()
    socket.create_server((process.LOOPBACK, port)).close()
