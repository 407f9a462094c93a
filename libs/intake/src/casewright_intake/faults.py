"""Gathering a file's faults, so that a user can mend them all at once."""

from casewright_contracts.errors import BadInput, Problem
from casewright_intake.limits import PROBLEMS_MAX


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
