"""The classifiers and indexes in memory."""

import asyncio
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Generic, TypeVar

from casewright_contracts.tools import Scope

KEPT_MAX = 8

Model = TypeVar("Model")


class ModelCache(Generic[Model]):
    """A key is a digest of the content, so tenants that share a key may share the model."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, Future[Model]] = {}
        self._maker = ThreadPoolExecutor(1)

    async def stored(self, scope: Scope, key: str, load: Callable[[bytes], Model]) -> Model:
        data = b"" if key in self._kept else await scope.derived(key)
        if data is None:
            raise LookupError("the desk's trained data is gone: import its folder again")
        return await self.made(key, partial(load, data))

    async def made(self, key: Hashable, make: Callable[[], Model]) -> Model:
        """Once for all the calls that want it, and to the end even if they run out of time."""
        making = self._kept.pop(key) if key in self._kept else self._maker.submit(make)
        self._kept[key] = making
        if len(self._kept) > KEPT_MAX:
            del self._kept[next(iter(self._kept))]
        try:
            return await asyncio.shield(asyncio.wrap_future(making))
        except Exception:
            self._kept.pop(key, None)
            raise
