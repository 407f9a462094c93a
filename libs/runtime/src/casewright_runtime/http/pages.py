"""The one way that lists are paged."""

from collections.abc import Callable, Sequence
from typing import Annotated, Generic, TypeVar

from fastapi import Query
from pydantic import BaseModel, Field

Item = TypeVar("Item")

Cursor = Annotated[
    str | None, Query(pattern=r"^[\w.-]{1,100}$", description="The `next` of the page before.")
]
Position = Annotated[
    str | None, Query(pattern=r"^[0-9]{1,18}$", description="The `next` of the page before.")
]
"""A cursor that is a number."""
Limit = Annotated[int, Query(ge=1, le=500)]
LIMIT_DEFAULT = 100


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: str | None = Field(description="Pass it as `cursor` for more. Null on the last page.")


def page_of(items: Sequence[Item], limit: int, cursor_of: Callable[[Item], str]) -> Page[Item]:
    """Select `limit + 1` items: the one too many shows that there is a next page."""
    more = len(items) > limit
    return Page(items=list(items[:limit]), next=cursor_of(items[limit - 1]) if more else None)
