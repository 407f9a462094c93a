"""JSON Schemas in the plain form that small model servers cope with."""

from typing import Any

from casewright_contracts.values import Json

EXPANSIONS_MAX = 100
REPETITIONS_MAX = 50
"""A server that makes a grammar of a schema fails on a high bound. The gate still holds it."""

_DROPPED = {"$defs", "definitions", "$schema", "$id", "$ref", "title"}
_BOUNDS = {"maxLength", "maxItems"}
_BY_NAME = {"properties", "patternProperties", "dependentSchemas"}
_LITERAL = {"const", "default", "enum", "examples", "dependentRequired"}


def inlined(schema: Json) -> Json:
    """An object's schema without `$ref`. One that is recursive or foreign allows any value."""
    plain = _Inliner(schema).walk(schema, ())
    plain.pop("description", None)
    return {**plain, "type": "object", "properties": plain.get("properties", {})}


def argument_names(schema: Json) -> set[str]:
    branches = [each for key in ("allOf", "anyOf", "oneOf") for each in schema.get(key, ())]
    nested = (argument_names(each) for each in branches if isinstance(each, dict))
    return {*schema.get("properties", ()), *schema.get("required", ())}.union(*nested)


class _Inliner:
    def __init__(self, root: Json) -> None:
        self._root = root
        self._expansions = 0

    def walk(self, node: Any, trail: tuple[str, ...]) -> Any:
        if isinstance(node, list):
            return [self.walk(each, trail) for each in node]
        if not isinstance(node, dict):
            return node
        plain = self._expanded(node["$ref"], trail) if "$ref" in node else {}
        for key, value in node.items():
            if key in _BY_NAME and isinstance(value, dict):
                named = {name: self.walk(each, trail) for name, each in value.items()}
                plain[key] = plain.get(key, {}) | named
            elif key in _BOUNDS and isinstance(value, int) and value > REPETITIONS_MAX:
                continue
            elif key not in _DROPPED:
                plain[key] = value if key in _LITERAL else self.walk(value, trail)
        return plain

    def _expanded(self, ref: object, trail: tuple[str, ...]) -> Json:
        self._expansions += 1
        local = isinstance(ref, str) and ref.startswith("#/")
        if not local or ref in trail or self._expansions > EXPANSIONS_MAX:
            return {}
        target: Any = self._root
        for step in str(ref).split("/")[1:]:
            key = step.replace("~1", "/").replace("~0", "~")
            target = target.get(key) if isinstance(target, dict) else None
        return dict(self.walk(target, (*trail, str(ref)))) if isinstance(target, dict) else {}
