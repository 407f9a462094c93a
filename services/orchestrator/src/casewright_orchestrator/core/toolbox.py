"""The tools that exist for a run, and their schemas: its pack's, and its tenant's own."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from casewright_contracts.errors import describe
from casewright_contracts.observations import DeclaredTool, ToolCall
from casewright_contracts.observed import Observed
from casewright_contracts.rules import Rules
from casewright_contracts.values import Json


class SchemaMismatch(ValueError):
    """A value does not fit its schema. The message quotes none of it."""


class Toolbox:
    def __init__(self, rules: Rules[Any], observed: Observed) -> None:
        self._own = rules.tool_named
        self._observed = observed
        self._normalised: dict[str, ToolCall] = {}

    @cached_property
    def _declared(self) -> Mapping[str, DeclaredTool]:
        return {tool.name: tool for tool in self._observed.opened.tools}

    def __contains__(self, name: str) -> bool:
        return name in self._own or name in self._declared

    def only_reads(self, name: str) -> bool:
        return name in self._own or self._declared[name].only_reads

    def seconds(self, name: str) -> float:
        """How long the gateway may wait for one of the user's systems."""
        return (self._own.get(name) or self._declared[name]).seconds

    def normalised(self, call: ToolCall) -> ToolCall:
        """With defaults filled in and types settled, so that equal questions look equal."""
        if (asked := call.signature) not in self._normalised:
            self._normalised[asked] = self._normalise(call)
        return self._normalised[asked]

    def _normalise(self, call: ToolCall) -> ToolCall:
        if call.tool not in self._own:
            _fit(call.arguments, self._declared[call.tool].input_schema)
            return call
        try:
            arguments = self._own[call.tool].arguments.model_validate(call.arguments)
        except ValidationError as error:
            raise SchemaMismatch(describe(error)) from None
        return call.model_copy(update={"arguments": arguments.model_dump(mode="json")})

    def check_output(self, name: str, output: Json | None) -> None:
        if name not in self._own:
            result = self._declared[name].output_schema or {}
            _fit(output, {"type": "object", "required": ["result"]})
            _fit((output or {})["result"], result)
            return
        try:
            self._own[name].output.model_validate(output)
        except ValidationError as error:
            raise SchemaMismatch(describe(error)) from None


def _fit(value: object, schema: Json) -> None:
    for fault in schema_faults(value, schema):
        raise SchemaMismatch(fault)


def schema_faults(value: Any, schema: Json) -> Iterator[str]:
    from jsonschema import Draft202012Validator
    from referencing import Registry

    # With a registry of our own, a `$ref` is never fetched.
    for error in Draft202012Validator(schema, registry=Registry()).iter_errors(value):
        rule = f"{error.validator}: {error.validator_value}"
        yield f"{error.json_path[:100]} breaks the rule {rule[:200]}"
