"""Ids, JSON values, and the one way to turn a value into bytes and a digest."""

import hashlib
import json
import math
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints
from pydantic_core import to_jsonable_python

ID_LENGTH_MAX = 200

_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_CANONICAL = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False
)


def _printable(text: str) -> str:
    if _CONTROL.search(text):
        raise ValueError("must not hold control characters")
    return text


Id = Annotated[
    str, StringConstraints(min_length=1, max_length=ID_LENGTH_MAX), AfterValidator(_printable)
]
TenantId = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$")]
Sha256 = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]
MODEL_NAME = r"^[a-z][a-z0-9/-]{1,39}:[!-~]{1,180}$"
ModelName = Annotated[str, StringConstraints(pattern=MODEL_NAME)]
Json = dict[str, Any]


class Copied(BaseModel):
    """A model that is copied often: a decision changes nothing in place."""

    def __copy__(self) -> Self:
        if self.__pydantic_extra__ is not None or self.__pydantic_private__ is not None:
            return super().__copy__()
        twin, put = object.__new__(type(self)), object.__setattr__
        put(twin, "__dict__", self.__dict__.copy())
        put(twin, "__pydantic_fields_set__", self.__pydantic_fields_set__.copy())
        put(twin, "__pydantic_extra__", None)
        put(twin, "__pydantic_private__", None)
        return twin


class Frozen(Copied):
    """An immutable value. Unknown fields are ignored, so a later release may add some."""

    model_config = ConfigDict(frozen=True)


def canonical(value: object) -> str:
    """The same JSON text for equal values. Store this text: never derive it a second time."""
    if isinstance(value, BaseModel):
        value = value.model_dump(mode="json")
    return _CANONICAL.encode(value)


def sha256(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def digest(value: object) -> str:
    return sha256(canonical(value))


def clean_text(text: str) -> str:
    """Replace NUL and lone surrogates, which PostgreSQL and UTF-8 refuse."""
    return _UNSTORABLE.sub("\ufffd", text)


def clean(value: Any) -> Any:
    """A JSON value that can be stored and hashed: clean text, and null for NaN and infinity."""
    if isinstance(value, str):
        return value if value.isascii() and "\x00" not in value else clean_text(value)
    if value is None:
        return None
    if isinstance(value, dict):
        return {clean(str(key)): clean(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [clean(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


def json_fields(fields: Mapping[str, object]) -> Json:
    """A case's fields as JSON. A decimal becomes a number: as text, 1.250 has two readings."""
    numbers = {name: _number(value) for name, value in fields.items() if isinstance(value, Decimal)}
    return dict(clean(to_jsonable_python({**fields, **numbers})))


def _number(value: Decimal) -> float | int | str:
    if value.is_finite() and value == int(value):
        return int(value)
    return float(value) if value.is_nan() or Decimal(str(float(value))) == value else str(value)
