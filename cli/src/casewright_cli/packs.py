"""Finds installed packs by their entry points. Each service loads only its own part of a pack."""

import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from casewright_cli.failure import BadUsage, Failure
from casewright_contracts.planners import Planners
from casewright_contracts.rules import Rules
from casewright_contracts.tools import Tools

Part = Literal["rules", "planners", "tools"]

_TYPES: dict[Part, type] = {"rules": Rules, "planners": Mapping, "tools": Tools}


@dataclass(frozen=True)
class Installed:
    name: str
    module: str
    distribution: str
    version: str

    def load(self, part: Part) -> Any:
        try:
            return part_of(self.module, part)
        except Exception as error:
            raise Failure(
                f"The pack '{self.name}' cannot be loaded. {_explained(error)}\n"
                f"Mend it, or remove it: pip uninstall {self.distribution}"
            ) from error


def rules() -> dict[str, Rules[Any]]:
    return _load("rules")


def planners() -> dict[str, Planners]:
    return _load("planners")


def tools() -> dict[str, Tools]:
    return _load("tools")


def recognising(folder: Path, paths: Sequence[str]) -> tuple[str, Tools]:
    """The one pack whose desk the folder with these paths is."""
    available, fitting = tools(), []
    for name, pack in available.items():
        try:
            if pack.recognises(paths):
                fitting.append(name)
        except Exception as error:
            raise Failure(f"The pack '{name}' failed on {folder}. {_explained(error)}") from error
    if len(fitting) == 1:
        return fitting[0], available[fitting[0]]
    expected = "".join(f"\n  {name}: {available[name].expects}" for name in fitting or available)
    if fitting:
        raise BadUsage(f"{folder} fits several packs. Give each a folder of its own:{expected}")
    raise BadUsage(f"{folder} is not a desk folder. The installed packs expect:{expected}")


def installed() -> list[Installed]:
    found = (
        Installed(point.name, point.value, point.dist.name, point.dist.version)
        for point in entry_points(group="casewright.packs")
        if point.dist
    )
    return sorted(found, key=lambda pack: (pack.name, pack.distribution))


def demo_folder(pack: str) -> Path:
    return _bundled(pack, "demo", "demo")


def golden_folder(pack: str) -> Path:
    return _bundled(pack, "golden", "golden set")


def _bundled(pack: str, name: str, what: str) -> Path:
    by_name = _by_name()
    if pack not in by_name:
        raise BadUsage(f"No pack '{pack}' is installed. Name one of: {', '.join(by_name)}.")
    by_name[pack].load("tools")
    folder = demo_folder_of(by_name[pack].module).with_name(name)
    if not folder.is_dir():
        raise BadUsage(f"The pack '{pack}' has no {what}: {folder} does not exist.")
    return folder


def demo_folder_of(module: str) -> Path:
    loaded = import_module(module)
    folders = list(getattr(loaded, "__path__", ())) or [Path(loaded.__file__ or "").parent]
    return Path(folders[0], "demo")


def part_of(module: str, part: Part) -> Any:
    """From the pack's submodule of that name. A small pack may export it from the module itself."""
    source, name = import_module(module), part.upper()
    if hasattr(source, "__path__") and find_spec(f"{module}.{part}"):
        source = import_module(f"{module}.{part}")
    if not hasattr(source, name):
        raise ImportError(f"{source.__name__} does not export {name}")
    if not isinstance(value := getattr(source, name), _TYPES[part]):
        raise TypeError(f"{source.__name__}.{name} must be of the type {_TYPES[part].__name__}")
    return value


def _by_name() -> dict[str, Installed]:
    by_name: dict[str, Installed] = {}
    for pack in installed():
        if (first := by_name.setdefault(pack.name, pack)) != pack:
            raise Failure(
                f"Both {first.distribution} and {pack.distribution} install a pack "
                f"'{pack.name}'. Uninstall one, or rename its entry point."
            )
    return by_name


def _load(part: Part) -> dict[str, Any]:
    return {name: pack.load(part) for name, pack in _by_name().items()}


def _explained(error: Exception) -> str:
    """The error, and the pack's line that led to it."""
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"
    ]
    place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{place}"
