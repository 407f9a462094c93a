"""Asks a decision record's questions on standard error, and reads the answers a line each."""

import sys
from collections.abc import Iterator

from casewright_cli.failure import BadUsage
from casewright_cli.views.output import err, note
from casewright_evaluation.decision_records.questions import BadAnswer, Packs, Question, sections

_LINE_BYTES_MAX = 65_536
_USE_A_FILE = "To answer in a file, start from `casewright adr --template`."


def interview(packs: Packs) -> Iterator[tuple[str, str]]:
    """Yields each answer as it is given, so that an interrupted interview loses none."""
    pack = None
    for name, questions in sections(packs).items():
        note(f"\n== {name.capitalize()} ==")
        for place in range(len(questions)):
            question = sections(packs, pack)[name][place]
            if answer := _ask(question):
                pack = answer if question.key == "pack" else pack
                yield question.key, answer


def _ask(question: Question) -> str | None:
    note(f"\n{question.text}{' (Enter skips)' if question.optional else ''}")
    explained = any(question.choices.values())
    if explained:
        note("\n".join(f"  {choice}: {meaning}" for choice, meaning in question.choices.items()))
    offer = f" [{'/'.join(question.choices)}]" if question.choices and not explained else ""
    while True:
        err.print(f"{question.key}{offer}: ", end="")
        line = sys.stdin.buffer.readline(_LINE_BYTES_MAX) if sys.stdin else b""
        if not line:
            raise BadUsage(f"\nThe input ended before {question.key} was answered. {_USE_A_FILE}")
        try:
            return question.check(line.decode(sys.stdin.encoding, "replace").lstrip("\ufeff"))
        except BadAnswer as error:
            # Asking a pipe again would take the next question's answer for this one.
            if not sys.stdin.isatty():
                raise BadUsage(f"\n{question.key}: {error} {_USE_A_FILE}") from None
            note(f"Try again: {error}")
