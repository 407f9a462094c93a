"""The classifiers and indexes in memory. Imports made them, so loading one trains nothing."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

from casewright_contracts.tools import Scope

KEPT_MAX = 8

Model = TypeVar("Model")


class Loaded(Generic[Model]):
    """A key is a digest of the content, so tenants that share a key may share the model."""

    def __init__(self, load: Callable[[bytes], Model]) -> None:
        self._load = load
        self._kept: dict[str, Model] = {}

    async def get(self, scope: Scope, key: str) -> Model:
        model = self._kept.pop(key, None)
        if model is None:
            data = await scope.derived(key)
            if data is None:
                raise LookupError("the desk's trained data is gone: import its folder again")
            model = await asyncio.to_thread(self._load, data)
        self._kept[key] = model
        if len(self._kept) > KEPT_MAX:
            del self._kept[next(iter(self._kept))]
        return model
