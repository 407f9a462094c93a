"""Where a replay differs from the record."""

import json
from collections.abc import Iterator
from typing import Any

from casewright_contracts.values import Frozen

VALUE_LENGTH_MAX = 300


class Difference(Frozen):
    path: str
    recorded: str | None
    """As JSON, cut short. None where it is withheld."""
    replayed: str | None

    @classmethod
    def of(cls, path: str, recorded: Any, replayed: Any) -> "Difference":
        return cls(path=path, recorded=_shown(recorded), replayed=_shown(replayed))


def differences(recorded: Any, replayed: Any, path: str) -> Iterator[Difference]:
    """A field that a release has added or dropped counts only if it says something."""
    if recorded == replayed:
        return
    if isinstance(recorded, dict) and isinstance(replayed, dict):
        for name in {**recorded, **replayed}:
            one, other = recorded.get(name), replayed.get(name)
            if one or other or (name in recorded and name in replayed):
                yield from differences(one, other, f"{path}.{name}")
    elif (
        isinstance(recorded, list) and isinstance(replayed, list) and len(recorded) == len(replayed)
    ):
        for index, pair in enumerate(zip(recorded, replayed, strict=True)):
            yield from differences(*pair, f"{path}[{index}]")
    else:
        yield Difference.of(path, recorded, replayed)


def is_restricted(value: Any) -> bool:
    """Whether any part of it bears a label that needs a clearance."""
    if isinstance(value, dict):
        return bool(value.get("restricted")) or any(map(is_restricted, value.values()))
    return isinstance(value, list) and any(map(is_restricted, value))


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= VALUE_LENGTH_MAX else f"{text[:VALUE_LENGTH_MAX]}…"
