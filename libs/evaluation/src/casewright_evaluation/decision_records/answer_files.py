"""Answers as a YAML file."""

import textwrap
from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches

import yaml

from casewright_contracts.errors import BadInput, Problem
from casewright_evaluation.decision_records.questions import (
    Answers,
    BadAnswer,
    Packs,
    Question,
    folded,
    sections,
)


def as_yaml(answers: Answers, packs: Packs) -> str:
    """Each question is a comment above its answer. With no answers, this is the template."""
    blocks = []
    for name, questions in sections(packs, answers.get("pack")).items():
        lines = [line for each in questions for line in _entry(each, answers.get(each.key, ""))]
        blocks.append(f"{name}:\n" + textwrap.indent("\n".join(lines), "  ") + "\n")
    return "\n".join(blocks)


def _entry(question: Question, answer: str) -> Iterator[str]:
    yield f"# {question.text}{' (optional)' if question.optional else ''}"
    if any(question.choices.values()):
        yield from (f"#   {choice}: {meaning}" for choice, meaning in question.choices.items())
    elif question.choices:
        yield f"#   {' | '.join(question.choices)}"
    if question.choices or not answer:
        yield f"{question.key}: {answer}".rstrip()
    else:
        yield yaml.safe_dump({question.key: answer}, allow_unicode=True, width=90).rstrip()


def read_answers(file: str, document: object, packs: Packs) -> Answers:
    """`document` is YAML whose scalars are still text. All faults are reported at once."""
    if not isinstance(document, Mapping):
        message = "this holds no answers. `casewright adr --template` prints a file to fill in."
        raise BadInput(Problem(file=file, message=message))
    answers: dict[str, str] = {}
    problems: list[Problem] = []

    def fault(within: object, key: str, message: str) -> None:
        line = getattr(within, "lines", {}).get(key)
        problems.append(Problem(file=file, line=line, message=message))

    def spelt(given: Mapping[str, object], known: Collection[str], where: str) -> dict[str, str]:
        """Each known key as the file spells it."""
        keys: dict[str, str] = {}
        for key in given:
            if folded(key) not in known:
                fault(given, key, f"{key[:60]!r} is unknown{where}. {_hint(key, known)}")
            elif keys.setdefault(folded(key), key) != key:
                fault(given, key, f"{folded(key)} is given twice. Keep one.")
        return keys

    names = spelt(document, sections(packs), "")
    for name, unnarrowed in sections(packs).items():
        given, known = document.get(names.get(name)), [each.key for each in unnarrowed]
        if not isinstance(given, Mapping):
            message = f"the section '{name}:' needs, indented below it: {', '.join(known)}."
            fault(document, names.get(name, name), message)
            continue
        keys = spelt(given, known, f" in {name}")
        for place, key in enumerate(known):
            question = sections(packs, answers.get("pack"))[name][place]
            try:
                if answer := question.check(_text(given.get(keys.get(key)))):
                    answers[key] = answer
            except BadAnswer as error:
                fault(given, keys.get(key, key), f"{name}.{key}: {error}")
    if problems:
        raise BadInput(*problems)
    return answers


def _text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    raise BadAnswer("give one value, not a list or a mapping. Put text with a colon in quotes.")


def _hint(key: str, known: Collection[str]) -> str:
    close = get_close_matches(folded(key), known, n=1)
    return f"Did you mean {close[0]}?" if close else f"Use: {', '.join(known)}."
