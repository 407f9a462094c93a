"""Makes one coroutine serve as a method of both `Client` and `AsyncClient`, with its types."""

from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Coroutine, Iterator
from functools import wraps
from types import MethodType
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from casewright._connection import BlockingConnection

if TYPE_CHECKING:
    from casewright.client import AsyncClient, Client

P = ParamSpec("P")
T = TypeVar("T")


class method(Generic[P, T]):
    """Awaited on an `AsyncClient`, and plainly called on a `Client`."""

    def __init__(self, function: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]) -> None:
        self._async = function
        self._blocking = wraps(function)(lambda *args, **named: _finish(function(*args, **named)))

    @overload
    def __get__(self, client: "Client", owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(
        self, client: "AsyncClient", owner: type
    ) -> Callable[P, Coroutine[Any, Any, T]]: ...
    @overload
    def __get__(self, client: None, owner: type) -> Callable[..., Any]: ...
    def __get__(self, client: Any, owner: Any) -> Any:
        return _bound(self._blocking if _blocks(owner) else self._async, client)


class listing(Generic[P, T]):
    """For `async for` on an `AsyncClient`, and for `for` on a `Client`."""

    def __init__(self, function: Callable[Concatenate[Any, P], AsyncGenerator[T]]) -> None:
        self._async = function
        self._blocking = wraps(function)(lambda *args, **named: _each(function(*args, **named)))

    @overload
    def __get__(self, client: "Client", owner: type) -> Callable[P, Iterator[T]]: ...
    @overload
    def __get__(self, client: "AsyncClient", owner: type) -> Callable[P, AsyncIterator[T]]: ...
    @overload
    def __get__(self, client: None, owner: type) -> Callable[..., Any]: ...
    def __get__(self, client: Any, owner: Any) -> Any:
        return _bound(self._blocking if _blocks(owner) else self._async, client)


def _blocks(owner: Any) -> bool:
    return getattr(owner, "_connection_type", None) is BlockingConnection


def _bound(function: Callable[..., Any], client: object) -> Callable[..., Any]:
    return function if client is None else MethodType(function, client)


def _finish(work: Awaitable[T]) -> T:
    try:
        next(work.__await__())
    except StopIteration as finished:
        result: T = finished.value
        return result
    raise AssertionError("a blocking connection never suspends")


def _each(items: AsyncGenerator[T]) -> Iterator[T]:
    try:
        while True:
            yield _finish(anext(items))
    except StopAsyncIteration:
        return
    finally:
        _finish(items.aclose())
