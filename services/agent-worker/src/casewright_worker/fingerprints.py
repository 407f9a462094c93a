"""A rollout knows a planner by its fingerprint: its models' names and its prompt.

Code builds the prompts, so any change to the Python files of the pack or of its planning patterns
counts. The worker's other model settings do not. Even the first run with a new fingerprint gets no
standing approval, and the evidence starts again.
"""

import sys
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache, partial
from pathlib import Path

from casewright_contracts.messages import RequestPlan
from casewright_contracts.planners import OwnAgent, Planners
from casewright_contracts.standing_approvals import Fingerprint
from casewright_contracts.values import digest, sha256
from casewright_worker.models.catalog import Catalog

_NO_PROMPTS = {*sys.stdlib_module_names, "casewright_contracts", "pydantic", ""}


class Fingerprints:
    def __init__(self, catalog: Catalog, packs: Mapping[str, Planners]) -> None:
        self._packs = packs
        self._catalog = catalog
        self._prompts: dict[int, tuple[object, str]] = {}

    def of(self, request: RequestPlan) -> Fingerprint | None:
        if not request.wants_fingerprint:
            return None
        planner = self._packs[request.pack][request.mode]
        if id(planner) not in self._prompts:
            self._prompts[id(planner)] = planner, prompt_digest(planner)
        own = planner.models if isinstance(planner, OwnAgent) else ()
        return Fingerprint(models=self._models(request, own), prompt=self._prompts[id(planner)][1])

    def _models(self, request: RequestPlan, own: tuple[str, ...]) -> tuple[str, ...]:
        if not request.contract.budgets.model_calls:
            return ()
        staffed = request.contract.team.models.values()
        named = [request.model, *(None if name == "default" else name for name in staffed)]
        return tuple(sorted({m for name in named for m in self._catalog.candidates(name, own)[:1]}))


def prompt_digest(planner: object) -> str:
    texts: set[str] = set()
    packages: set[str] = set()
    _gather(planner, texts, packages, {})
    return digest([sorted(texts), [_source(name) for name in sorted(packages - _NO_PROMPTS)]])


def _gather(part: object, texts: set[str], packages: set[str], seen: dict[int, object]) -> None:
    """The texts that a planner holds may come from a file or the environment."""
    if id(part) in seen:
        return
    seen[id(part)] = part
    packages.add(str(getattr(part, "__module__", "")).partition(".")[0])
    inner: list[object] = []
    if isinstance(part, str):
        texts.add(part)
    elif isinstance(part, Mapping):
        inner = [*part.keys(), *part.values()]
    elif isinstance(part, list | tuple | set | frozenset):
        inner = [*part]
    elif isinstance(part, partial):
        inner = [part.func, part.args, part.keywords]
    elif is_dataclass(part) and not isinstance(part, type):
        inner = [getattr(part, field.name) for field in fields(part)]
    for each in inner:
        _gather(each, texts, packages, seen)


@cache
def _source(package: str) -> str:
    module = sys.modules.get(package)
    folders = getattr(module, "__path__", ())
    files = [file for folder in folders for file in Path(folder).rglob("*.py")]
    if not folders and (alone := getattr(module, "__file__", None)):
        files = [Path(alone)]
    return digest(sorted(sha256(file.read_bytes()) for file in files))
