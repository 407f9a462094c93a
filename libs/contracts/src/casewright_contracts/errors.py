"""The error that readers of users' files raise."""

from pydantic import BaseModel


class Problem(BaseModel, frozen=True):
    """One fault in a user's file: where it is, what is wrong and how to mend it."""

    file: str
    line: int | None = None
    column: str | None = None
    message: str

    def __str__(self) -> str:
        place = [self.file]
        if self.line is not None:
            place.append(f"line {self.line}")
        if self.column is not None:
            place.append(f"column {self.column}")
        return f"{', '.join(place)}: {self.message}"


class BadInput(Exception):
    """A user's files cannot be used as they are. Nothing was stored."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))
