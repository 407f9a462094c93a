"""Finds installed packs by their entry points. Each service loads only its own part of a pack."""

from importlib import import_module
from importlib.metadata import entry_points
from importlib.resources import files
from pathlib import Path
from typing import Any

from casewright_contracts.planners import Planners
from casewright_contracts.rules import Rules
from casewright_contracts.tools import Tools


def rules() -> dict[str, Rules[Any]]:
    return _load("rules")


def planners() -> dict[str, Planners]:
    return _load("planners")


def tools() -> dict[str, Tools]:
    return _load("tools")


def demo_folder(pack: str) -> Path:
    return Path(str(files(_packages()[pack]) / "demo"))


def _packages() -> dict[str, str]:
    return {point.name: point.value for point in entry_points(group="casewright.packs")}


def _load(part: str) -> dict[str, Any]:
    return {
        name: getattr(import_module(f"{package}.{part}"), part.upper())
        for name, package in _packages().items()
    }
