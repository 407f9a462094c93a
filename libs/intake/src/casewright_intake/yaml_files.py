"""In YAML, every value stays as it was typed: `2026.10` keeps its zero, and `no` stays a word.

The encodings are those of tables. A key that is set twice is refused.
"""

import re
from collections.abc import Iterator
from typing import TypeAlias

import yaml

from casewright_contracts.errors import BadInput, Problem
from casewright_intake import limits
from casewright_intake.text import clean, decode, quoted

Yaml: TypeAlias = "str | list[Yaml] | YamlMap | None"

_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_CODE_FENCE = re.compile(r"^```\w*$", re.MULTILINE)  # Comes along with a pasted example.
_LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
_NODE_CHARS = 10  # What a node counts for beside its text, so that empty ones add up too.


class YamlMap(dict[str, Yaml]):
    """A mapping that remembers its line and those of its keys, for error messages."""

    def __init__(self, line: int | None = None) -> None:
        super().__init__()
        self.line = line
        self.lines: dict[str, int] = {}


def load_yaml(name: str, content: bytes) -> Yaml:
    """Read the file's one document. Null and empty values, and an empty file, are None."""
    limits.check_size(name, content, limits.YAML_BYTES_MAX)
    text = _CODE_FENCE.sub("", decode(name, content))
    try:
        return _Builder(name, yaml.parse(text, _LOADER)).document()
    except yaml.MarkedYAMLError as error:
        raise BadInput(_syntax_problem(name, text, error)) from None
    except (yaml.YAMLError, ValueError):
        raise BadInput(Problem(file=name, message="this is not valid YAML.")) from None


def _syntax_problem(name: str, text: str, error: yaml.MarkedYAMLError) -> Problem:
    index = error.problem_mark.line if error.problem_mark else 0
    message = f"this is not valid YAML: {error.problem}"
    if error.context and error.context_mark:
        message += f" ({error.context} from line {error.context_mark.line + 1})"
    if "\t" in "".join(text.split("\n")[index : index + 1]):
        message += ". Indent with spaces, not tabs"
    return Problem(file=name, line=index + 1, message=message + ".")


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 1


class _Builder:
    """Builds from parser events, so that limits hold before anything large exists."""

    def __init__(self, name: str, events: Iterator[yaml.Event]) -> None:
        self._name = name
        self._events = events
        self._anchors: dict[str, tuple[Yaml, int, int]] = {}
        self._chars = 0
        self._deepest = 0

    def document(self) -> Yaml:
        found: Yaml = None
        for event in self._events:
            if not isinstance(event, yaml.NodeEvent):
                continue
            value = self._node(event, depth=0)
            if found is None:
                found = value
            elif value is not None:
                raise self._refuse(event, "a second document starts here. Remove the `---` above.")
        return found

    def _node(self, event: yaml.Event, depth: int) -> Yaml:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        chars_before, deepest_before, self._deepest = self._chars, self._deepest, depth
        self._count(event, _NODE_CHARS, depth)
        value: Yaml
        if isinstance(event, yaml.ScalarEvent):
            self._count(event, len(event.value), depth)
            is_null = event.value in _NULLS and not (event.style and event.value)
            value = None if is_null else clean(event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._node(child, depth + 1) for child in self._children()]
        else:
            value = self._mapping(event, depth + 1)
        if isinstance(event, yaml.NodeEvent) and event.anchor:
            self._anchors[event.anchor] = (value, self._chars - chars_before, self._deepest - depth)
        self._deepest = max(self._deepest, deepest_before)
        return value

    def _alias(self, event: yaml.AliasEvent, depth: int) -> Yaml:
        if event.anchor not in self._anchors:
            raise self._refuse(event, f"*{event.anchor} names no anchor that ends above it.")
        value, chars, height = self._anchors[event.anchor]
        # An alias costs nothing here, but whoever walks the result pays for every copy.
        self._count(event, chars, depth + height)
        return value

    def _mapping(self, start: yaml.Event, depth: int) -> YamlMap:
        mapping = YamlMap(_line(start))
        for event in self._children():
            key = self._node(event, depth)
            if not isinstance(key, str):
                raise self._refuse(event, "a key must be plain text.")
            if key in mapping:
                first = mapping.lines[key]
                raise self._refuse(event, f"{quoted(key)} is already set on line {first}.")
            mapping[key] = self._node(next(self._events), depth)
            mapping.lines[key] = _line(event)
        merged = mapping.pop("<<", [])
        for base in merged if isinstance(merged, list) else [merged]:
            if not isinstance(base, YamlMap):
                raise self._refuse(start, "`<<` takes a mapping or a list of mappings.")
            mapping.update({key: value for key, value in base.items() if key not in mapping})
            mapping.lines = base.lines | mapping.lines
        return mapping

    def _children(self) -> Iterator[yaml.Event]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _count(self, event: yaml.Event, chars: int, depth: int) -> None:
        self._chars += chars
        self._deepest = max(self._deepest, depth)
        if depth > limits.YAML_DEPTH_MAX:
            raise self._refuse(event, f"nested more than {limits.YAML_DEPTH_MAX} levels deep.")
        if self._chars > limits.YAML_EXPANDED_CHARS_MAX:
            raise self._refuse(event, "the file is too large once its aliases are expanded.")

    def _refuse(self, event: yaml.Event, message: str) -> BadInput:
        return BadInput(Problem(file=self._name, line=_line(event), message=message))


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def dump_yaml(document: object) -> str:
    """Text that `load_yaml` reads back as it was given."""
    if not document:
        return ""
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
