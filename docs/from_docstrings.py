"""Makes a reference page from docstrings. A file in `contents/` says which, under what heading.

A function shows its signature, a constant its value, and a class a table of its fields or
members. A module shows its docstring, and a table of the constants that have one.
"""

import re
from ast import literal_eval
from collections.abc import Iterator
from functools import cache
from typing import cast

import griffe
from pydantic import BaseModel, ConfigDict


class Contents(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: str
    introduction: str
    sections: dict[str, list[str]]
    """Under each heading, the dotted names of what it describes."""
    python: bool = False
    """The reader writes Python, so classes also show their name and their methods."""


def sections(contents: Contents) -> Iterator[str]:
    yield f"{contents.introduction.strip()}\n"
    for heading, names in contents.sections.items():
        yield f"## {heading}\n"
        for name in names:
            blocks = list(_described(_find(name), contents.python))
            if all(block.startswith("###") for block in blocks):
                raise ValueError(f"{name} has no docstring to show.")
            yield from (f"{block}\n" for block in blocks)


@cache
def _package(name: str) -> griffe.Module:
    return cast(griffe.Module, griffe.load(name, allow_inspection=False))


def _find(name: str) -> griffe.Object:
    package, _, inside = name.partition(".")
    found = _package(package)[inside] if inside else _package(package)
    return found.final_target if isinstance(found, griffe.Alias) else found


def _described(thing: griffe.Object, python: bool) -> Iterator[str]:
    if python and not thing.is_module:
        yield f"### {thing.name}"
    if python and isinstance(thing, griffe.Function):
        yield f"```python\n{_signature(thing)}\n```"
    if isinstance(thing, griffe.Attribute):
        yield from _table("Name", [thing])
        return
    if thing.docstring:
        yield thing.docstring.value
    if isinstance(thing, griffe.Function):
        return
    own = [m for m in thing.members.values() if not m.is_alias and not m.name.startswith("_")]
    values = [each for each in own if isinstance(each, griffe.Attribute) and _meaning(each)]
    if isinstance(thing, griffe.Class) and any("Enum" in str(base) for base in thing.bases):
        yield from _enum_table(values)
    else:
        yield from _table("Name" if thing.is_module else "Field", values)
    if python and thing.is_class:
        for method in own:
            if isinstance(method, griffe.Function) and method.docstring:
                yield f"**`{_signature(method)}`**"
                yield method.docstring.value


def _signature(function: griffe.Function) -> str:
    text = function.signature(return_type=True)
    return ("async " if "async" in function.labels else "") + re.sub(r"\((self|cls),? ?", "(", text)


def _table(heading: str, values: list[griffe.Attribute]) -> Iterator[str]:
    shown = [_value(each) for each in values]
    rows = [[f"`{each.name}`", _meaning(each)] for each in values]
    header = [heading, "Meaning"]
    if any(shown):
        header.insert(1, "Default" if heading == "Field" else "Value")
        rows = [[name, value, meaning] for (name, meaning), value in zip(rows, shown, strict=True)]
    yield from _markdown(header, rows)


def _enum_table(members: list[griffe.Attribute]) -> Iterator[str]:
    def spelt(member: griffe.Attribute) -> str:
        value = str(member.value)
        return member.name.lower() if value == "auto()" else value.strip("'")

    yield from _markdown(["Value", "Meaning"], [[f"`{spelt(m)}`", _meaning(m)] for m in members])


def _markdown(header: list[str], rows: list[list[str]]) -> Iterator[str]:
    if rows:
        lines = [header, ["---"] * len(header), *rows]
        yield "\n".join(f"| {' | '.join(map(cell, line))} |" for line in lines)


def cell(text: str | None) -> str:
    return " ".join((text or "").split()).replace("|", "\\|")


def _field_argument(attribute: griffe.Attribute, name: str) -> str | griffe.Expr | None:
    """An argument of the `Field(...)` that the attribute is set to."""
    arguments = attribute.value.arguments if isinstance(attribute.value, griffe.ExprCall) else ()
    named = (each for each in arguments if isinstance(each, griffe.ExprKeyword))
    return next((each.value for each in named if each.name == name), None)


def _meaning(attribute: griffe.Attribute) -> str:
    if attribute.docstring:
        return attribute.docstring.value
    description = _field_argument(attribute, "description")
    return literal_eval(description) if isinstance(description, str) else ""


def _value(attribute: griffe.Attribute) -> str:
    """Only a plain value: an expression would mean nothing to the reader."""
    value = _field_argument(attribute, "default") or attribute.value
    return f"`{value}`" if isinstance(value, str) and value not in ("None", "''") else ""
