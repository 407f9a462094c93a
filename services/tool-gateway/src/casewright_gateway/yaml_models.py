"""Makes a model of loaded YAML, and reports each fault with its line."""

import difflib
from collections.abc import Collection, Sequence
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from casewright_contracts.errors import BadInput, Problem
from casewright_intake.limits import PROBLEMS_MAX
from casewright_intake.text import quoted
from casewright_intake.yaml_files import Yaml, YamlMap

Model = TypeVar("Model", bound=BaseModel)
Place = Sequence[str | int]

_PLAINER = {
    "missing": "this is required",
    "model_type": "expected `key: value` pairs",
    "dict_type": "expected `key: value` pairs",
    "tuple_type": "expected a list, such as [a, b]",
    "string_type": "expected a single value",
}


class Source:
    """A loaded file, or one entry of it. No message quotes a value: it may be a credential."""

    def __init__(self, name: str, document: Yaml) -> None:
        self._name = name
        self._document = document

    def parse(self, model: type[Model], value: object) -> Model:
        """`value` has the document's shape."""
        try:
            return model.model_validate(value)
        except ValidationError as error:
            faults = error.errors(include_url=False)[:PROBLEMS_MAX]
            raise BadInput(*(self._explained(model, fault) for fault in faults)) from None

    def problem(self, place: Place, message: str) -> Problem:
        path = ".".join(str(step)[:80] for step in place if isinstance(step, str))
        message = f"`{path}`: {message}" if path else message
        return Problem(file=self._name, line=self._line(place), message=message)

    def _explained(self, model: type[BaseModel], fault: ErrorDetails) -> Problem:
        place = [step for step in fault["loc"] if step != "[key]"]
        if fault["type"] == "extra_forbidden":
            hint = suggestion(str(place[-1]), _keys_at(model, place[:-1]))
            return self.problem(place, f"there is no such key. {hint}")
        message = _PLAINER.get(fault["type"], fault["msg"].removeprefix("Value error, "))
        return self.problem(place, f"{message[0].lower()}{message[1:].rstrip('.')}.")

    def _line(self, place: Place) -> int | None:
        node, line = self._document, None
        for step in place:
            if isinstance(node, YamlMap) and isinstance(step, str) and step in node:
                line = node.lines.get(step)
                node = node[step]
            elif isinstance(node, list) and isinstance(step, int):
                node = node[step]
                line = node.line if isinstance(node, YamlMap) else line
            else:
                break
        return line or (node.line if isinstance(node, YamlMap) else None)


def suggestion(word: str, known: Collection[str]) -> str:
    if close := difflib.get_close_matches(word.lower()[:100], known, n=1):
        return f"Did you mean {quoted(close[0])}?"
    return f"Use one of: {', '.join(known)}." if known else "None is declared."


def _keys_at(model: type[BaseModel], place: Place) -> list[str]:
    kind: Any = model
    for step in place:
        if origin := get_origin(kind):
            kind = get_args(kind)[origin is dict]
        else:
            kind = kind.model_fields[step].annotation
        while get_origin(kind) in (Annotated, Union, UnionType):
            kind = get_args(kind)[0]
    return list(kind.model_fields)


def listed(value: Any) -> Any:
    """`modes: agent` means `modes: [agent]`."""
    return [value] if isinstance(value, str) else value
