"""Finds packs by their entry points and in CASEWRIGHT_PACKS. Each service loads only its own part.

An installed pack that does not load is left out with a warning, and the others run. One that the
setting names stops the start.
"""

import os
import sys
import traceback
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, NoReturn

from casewright_cli.failure import BadUsage, Failure
from casewright_cli.variables import MODEL_KEYS, PACKS
from casewright_cli.views.output import note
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
        except (Exception, SystemExit) as error:
            fix = f"Mend it, or remove it: pip uninstall {self.distribution}"
            if self.distribution == PACKS:
                fix = (
                    f"Mend it, or take it out of {PACKS}. That names modules, such as `crm` for "
                    "crm.py, in the current folder or on PYTHONPATH."
                )
            raise Failure(
                f"The pack '{self.name}' cannot be loaded. {_explained(error)}\n{fix}"
            ) from error


class _Loaded(dict[str, Any]):
    """One part of each pack that loads. Asking for another pack's raises its fault."""

    def __init__(self, part: Part) -> None:
        self.faults: dict[str, Failure] = {}
        for name in _names():
            try:
                self[name] = _named(name).load(part)
            except Failure as fault:
                self.faults[name] = fault

    def __missing__(self, name: str) -> NoReturn:
        raise self.faults.get(name) or KeyError(name)


def rules() -> dict[str, Rules[Any]]:
    return _load("rules")


def planners() -> dict[str, Planners]:
    return _load("planners")


def tools() -> dict[str, Tools]:
    return _load("tools")


def faults() -> list[str]:
    """Why packs do not load, for any service. The last line of each says what to do."""
    by_name = {name: str(fault) for part in _TYPES for name, fault in _Loaded(part).faults.items()}
    return list(by_name.values())


@cache
def warn(fault: str) -> None:
    """Once in a process."""
    note(f"Warning: {fault}\nThe other packs run as usual.")


def recognising(folder: Path, paths: Sequence[str]) -> tuple[str, Tools]:
    """The one pack whose desk the folder with these paths is."""
    available, fitting = tools(), []
    for name, pack in available.items():
        try:
            if pack.recognises(paths):
                fitting.append(name)
        except Exception as error:
            warn(f"The pack '{name}' failed on {folder}. {_explained(error)}")
    fitting = fitting or [
        n for n, pack in available.items() if pack.setup and pack.setup.takes(paths)
    ]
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
    return sorted([*found, *_modules()], key=lambda pack: (pack.name, pack.distribution))


def _modules() -> list[Installed]:
    names = dict.fromkeys(os.environ.get(PACKS, "").replace(",", " ").split())
    if names and str(Path.cwd()) not in sys.path:
        # Last, so that a file there cannot take the place of an installed module.
        sys.path.append(str(Path.cwd()))
    return [Installed(name, name, PACKS, "") for name in names]


def require_named(*parts: Part) -> None:
    """Raises the fault of a module that the setting names."""
    for pack in _modules():
        for part in parts or _TYPES:
            _named(pack.name).load(part)


def import_without_keys() -> None:
    """For a process that calls no model. An `Agent` wants its provider's key as it is made."""
    lacking = [name for name in MODEL_KEYS if not os.environ.get(name)]
    os.environ.update(dict.fromkeys(lacking, "only-the-agent-worker-has-this-key"))
    try:
        for pack in _modules():
            with suppress(Exception):  # Loading it says why.
                import_module(pack.module)
    finally:
        for name in lacking:
            del os.environ[name]


def demo_folder(pack: str) -> Path:
    return _bundled(pack, "demo", "demo")


def golden_folder(pack: str) -> Path:
    return _bundled(pack, "golden", "golden set")


def _bundled(pack: str, name: str, what: str) -> Path:
    found = _named(pack)
    found.load("tools")
    folder = demo_folder_of(found.module).with_name(name)
    if not folder.is_dir():
        raise BadUsage(f"The pack '{pack}' has no {what}: {folder} does not exist.")
    return folder


def demo_folder_of(module: str) -> Path:
    loaded = import_module(module)
    folders = list(getattr(loaded, "__path__", ())) or [Path(loaded.__file__ or "").parent]
    return Path(folders[0], "demo")


def part_of(module: str, part: Part) -> Any:
    """From the pack's submodule of that name. A small pack has it in the module itself, under
    that name or in a `Pack`."""
    source, name = import_module(module), part.upper()
    if hasattr(source, "__path__") and find_spec(f"{module}.{part}"):
        source = import_module(f"{module}.{part}")
    if not hasattr(source, name):
        return getattr(_pack_in(source, name), part)
    if not isinstance(value := getattr(source, name), _TYPES[part]):
        raise TypeError(f"{source.__name__}.{name} must be of the type {_TYPES[part].__name__}")
    return value


def _pack_in(source: ModuleType, wanted: str) -> object:
    from casewright.pack import Pack

    found = {each for each in vars(source).values() if isinstance(each, Pack)}
    if not found:
        raise ImportError(f"{source.__name__} does not export {wanted}, and makes no Pack")
    if len(found) > 1:
        raise ImportError(f"{source.__name__} has several packs. Give each a module of its own")
    return found.pop()


def _names() -> list[str]:
    return list(dict.fromkeys(pack.name for pack in installed()))


def _named(name: str) -> Installed:
    found = list(dict.fromkeys(pack for pack in installed() if pack.name == name))
    if not found:
        raise BadUsage(f"No pack '{name}' is installed. Name one of: {', '.join(_names())}.")
    if len(found) > 1:
        raise Failure(
            f"Both {found[0].distribution} and {found[1].distribution} install a pack '{name}', "
            "so neither is loaded.\nUninstall one, or rename its entry point."
        )
    return found[0]


def _load(part: Part) -> dict[str, Any]:
    require_named(part)
    loaded = _Loaded(part)
    for fault in loaded.faults.values():
        warn(str(fault))
    return loaded


def _explained(error: BaseException) -> str:
    """The error, and the pack's line that led to it."""
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"
    ]
    place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{place}"
