"""Routes read their own bodies, because FastAPI would read one before it checks the key."""

from typing import Any, TypeVar

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError

Body = TypeVar("Body", bound=BaseModel)


def _takes(media_type: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}}


def takes_json(model: type[BaseModel]) -> dict[str, Any]:
    return _takes("application/json", model.model_json_schema())


_BYTES = {"type": "string", "format": "binary"}


def takes_bytes(media_type: str) -> dict[str, Any]:
    return _takes(media_type, _BYTES)


TAKES_FORM = _takes(
    "multipart/form-data", {"type": "object", "required": ["file"], "properties": {"file": _BYTES}}
)


async def parse(request: Request, model: type[Body]) -> Body:
    try:
        return model.model_validate_json(await request.body())
    except ValidationError as error:
        raise RequestValidationError(error.errors(include_input=False)) from None
