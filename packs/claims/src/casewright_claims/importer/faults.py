"""Gathering a file's faults, so that a user can mend them all at once."""

import difflib
from collections.abc import Collection

from casewright_contracts.errors import BadInput, Problem
from casewright_contracts.observations import OBSERVATION_BYTES_MAX
from casewright_contracts.values import canonical
from casewright_intake.limits import PROBLEMS_MAX

RECORD_BYTES_MAX = OBSERVATION_BYTES_MAX // 2
"""A record must fit in one observation, with its citations and the letter template."""

TOO_LARGE = f"more than {RECORD_BYTES_MAX // 1024} KiB"


class Faults:
    def __init__(self, file: str) -> None:
        self._file = file
        self._problems: list[Problem] = []

    def add(self, line: int | None, message: str, column: str | None = None) -> None:
        problem = Problem(file=self._file, line=line, column=column, message=message)
        if len(self._problems) < PROBLEMS_MAX and problem not in self._problems:
            self._problems.append(problem)

    def raise_any(self) -> None:
        if self._problems:
            raise BadInput(*sorted(self._problems, key=lambda problem: problem.line or 0))


def suggestion(word: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(word.lower()[:100], known, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(known)}."


def is_too_large(body: object) -> bool:
    return len(canonical(body).encode()) > RECORD_BYTES_MAX
