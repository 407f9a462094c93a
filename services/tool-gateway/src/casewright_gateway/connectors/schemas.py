"""JSON Schemas of declared tools: checked once at start, and never a reason to fetch anything."""

import re
from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from casewright_contracts.values import Json

# The strictest of what the model providers accept.
_ARGUMENT_NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")
_NOT_AT_THE_TOP = ("oneOf", "anyOf", "allOf", "not", "enum", "$ref")


def check(schema: Json) -> None:
    """Raises `ValueError`."""
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        message = f"this is not a JSON Schema. At {error.json_path}: {error.message[:200]}."
        raise ValueError(message) from None
    for node in _objects(schema):
        if isinstance(node.get("$id"), str) or isinstance(node.get("$dynamicRef"), str):
            raise ValueError("remove `$id` and `$dynamicRef`: they can point outside the schema.")
        _follow(node, schema)


def for_arguments(schema: Json) -> Json:
    """Closed unless it says otherwise, so that a planner cannot reach undeclared parameters."""
    check(schema)
    if schema.get("type") != "object" or any(key in schema for key in _NOT_AT_THE_TOP):
        raise ValueError(
            f"models need `type: object` at the top, and none of {', '.join(_NOT_AT_THE_TOP)}."
        )
    closed = {"properties": {}, "additionalProperties": False, **schema}
    if not all(map(_ARGUMENT_NAME.fullmatch, closed["properties"])):
        raise ValueError("an argument's name takes up to 64 letters, digits, `_`, `.` and `-`.")
    return closed


def misfit(value: Json, schema: Json) -> str | None:
    """The first rule that the value breaks, without quoting the value."""
    for error in Draft202012Validator(schema, registry=Registry()).iter_errors(value):
        rule = f"{error.validator}: {error.validator_value}"
        return f"{error.json_path[:100]} breaks the rule {rule[:200]}"
    return None


def _follow(node: Any, schema: Json) -> None:
    resolver = Registry[Any]().resolver_with_root(DRAFT202012.create_resource(schema))
    seen = set()
    while isinstance(node, dict) and isinstance(reference := node.get("$ref"), str):
        if not reference.startswith("#"):
            raise ValueError("a `$ref` must stay inside the schema, as '#/$defs/name' does.")
        if reference in seen:
            raise ValueError(f"the `$ref` '{reference}' only leads back to itself.")
        seen.add(reference)
        try:
            node = resolver.lookup(reference).contents
        except Unresolvable:
            raise ValueError(f"the `$ref` '{reference}' points at nothing.") from None


def _objects(value: object) -> Iterator[Json]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _objects(item)
