"""What can be known of the image without building it."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_build_is_given_every_package_of_the_wheel():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    admitted = re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    assert {package.partition("/")[0] for package in packages} <= set(admitted)


def test_the_image_runs_as_the_user_that_the_chart_names():
    last_stage = (ROOT / "deploy/Dockerfile").read_text().rpartition("\nFROM ")[2]
    (user,) = re.findall(r"^USER (\d+):", last_stage, re.MULTILINE)
    assert int(user) > 0
    assert f"runAsUser: {user}\n" in (ROOT / "deploy/chart/templates/_pod.tpl").read_text()
