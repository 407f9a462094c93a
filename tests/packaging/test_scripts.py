"""`./run` and `.ci/run`, in a copy, with stand-ins for the programs that they call."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TOOLS = ("cat", "cksum", "dirname", "mkdir", "mktemp", "rm", "touch")


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@pytest.fixture
def checkout(tmp_path):
    for name in ("run", ".ci/run", "requirements.lock", "pyproject.toml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / "bin").mkdir()
    for tool in (*TOOLS, "bash"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    return tmp_path


def call(checkout, name, **env):
    env["PATH"] = str(checkout / "bin")
    done = subprocess.run([checkout / name], env=env, capture_output=True, text=True)
    assert done.returncode != 0
    return done.stdout + done.stderr


def install(checkout, pythons, system="Linux", machine="x86_64", **env):
    """It ends where a Python is asked to make the environment."""
    script(checkout / "bin/uname", f'[ "$1" = -s ] && echo {system} || echo {machine}')
    for name, version in pythons.items():
        answers = f'*sys.version.*) echo {version} ;; "-m venv"*) echo chose {version}; exit 1 ;;'
        script(checkout / "bin" / name, f'case "$*" in {answers} esac')
    return call(checkout, "run", **env)


@pytest.mark.parametrize(
    ("pythons", "env", "said"),
    [
        ({"python3": "3.15.0", "python3.13": "3.13.2"}, {}, "chose 3.13.2"),
        ({"python3": "3.9.6", "python3.11": "3.11.9"}, {}, "chose 3.11.9"),
        ({"python3": "3.15.0"}, {}, "needs Python 3.11, 3.12, 3.13 or 3.14"),
        ({"python3": "3.12.1", "next": "3.15.0"}, {"PYTHON": "next"}, "chose 3.15.0"),
    ],
)
def test_a_python_that_the_pins_have_wheels_for_is_chosen(checkout, pythons, env, said):
    assert said in install(checkout, pythons, **env)


@pytest.mark.parametrize(
    ("system", "machine", "said"),
    [
        ("MINGW64_NT-10.0", "x86_64", "WSL 2"),
        ("Darwin", "x86_64", "Intel Macs"),
        ("Darwin", "arm64", "chose 3.12.1"),
    ],
)
def test_a_system_that_cannot_work_is_told_so_at_once(checkout, system, machine, said):
    assert said in install(checkout, {"python3": "3.12.1"}, system, machine)


def test_the_test_tools_are_installed_when_they_are_first_needed(checkout):
    venv = checkout / ".venv"
    script(checkout / "bin/uname", "echo Linux")
    script(checkout / "bin/python3", 'case "$*" in *sys.version.*) echo 3.12.1 ;; esac')
    script(venv / "bin/uv", 'echo "$6"')
    for program in ("python", "casewright"):
        script(venv / "bin" / program, "exit 0")
    (venv / "installed").write_text(f"{checkout} 0")

    def pins(command):
        env = {"PATH": str(checkout / "bin")}
        done = subprocess.run([checkout / "run", command], env=env, capture_output=True, check=True)
        return done.stderr.decode().splitlines()[1:]

    commands = "demo", "demo", "test", "demo", "test"
    assert [pins(each) for each in commands] == [["-c"], [], ["-r"], [], []]


def test_ci_goes_on_after_a_failed_check_and_lists_them_all(checkout):
    script(checkout / "run", '[ "$*" != test ]')
    script(checkout / ".venv/bin/ruff", '[ "$1" != check ]')
    script(checkout / ".venv/bin/mypy", "exit 1")
    for passing in (
        ".venv/bin/lint-imports",
        "bin/docker",
        "bin/chromium",
        "bin/pgbouncer",
        "bin/dovecot",
    ):
        script(checkout / passing, "exit 0")
    script(checkout / "bin/fc-list", "echo wqy-microhei.ttc")

    _, _, listed = call(checkout, ".ci/run").partition("== Failed checks\n")

    assert listed.splitlines() == [".venv/bin/ruff check .", "./run test", "mypy --strict"]
