"""The wheel, as a user gets it: away from the checkout, and with no development packages."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def install(wheel, venv):
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    target = ["--python", venv / "bin/python"]
    what = ["-q", "-c", ROOT / "requirements.lock", wheel]
    # As in `./run`: uv for its speed, and pip where uv is missing or cannot reach the index.
    if subprocess.run([sys.executable, "-m", "uv", "pip", "install", *target, *what]).returncode:
        run(sys.executable, "-m", "pip", *target, "install", *what)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    (built,) = folder.glob("*.whl")
    return built


def test_the_wheel_holds_every_file_of_every_package(wheel):
    sources = {
        path.relative_to(folder).as_posix()
        for folder in (*ROOT.glob("*/src"), *ROOT.glob("*/*/src"))
        for path in folder.glob("casewright*/**/*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }
    assert "casewright_runtime/schema/alembic/env.py" in sources
    with zipfile.ZipFile(wheel) as archive:
        assert sources - set(archive.namelist()) == set()


@pytest.mark.timeout(900)
def test_the_demo_runs_from_the_installed_wheel(wheel, tmp_path):
    venv, home = tmp_path / "venv", tmp_path / "home"
    install(wheel, venv)
    environment = {
        name: value
        for name, value in os.environ.items()
        if name == "CASEWRIGHT_CACHE" or not name.startswith(("CASEWRIGHT_", "PYTHONPATH"))
    }

    printed = run(
        venv / "bin/casewright", "demo", "--json", "--home", home, cwd=tmp_path, env=environment
    )

    (effect,) = json.loads(printed.splitlines()[-1])["effects"]
    assert effect["status"] == "delivered"
    assert len(list((home / "mailbox").glob("*.eml"))) == 1
