"""How bad input is reported."""

from pydantic import BaseModel, ValidationError

from casewright_contracts.values import clean_text


class Problem(BaseModel, frozen=True):
    """One fault in a user's file: where it is, what is wrong and how to mend it."""

    file: str
    """The file's name."""
    line: int | None = None
    """Where in it, if that is known."""
    column: str | None = None
    """The header of the faulty cell, if any."""
    message: str
    """What is wrong, and how to mend it."""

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


class PackError(Exception):
    """A mistake in a pack's code, and its fix. It is logged, so it quotes nothing of a case."""


def describe(error: ValidationError) -> str:
    """Say which fields are wrong and why, without quoting their values."""
    faults = [
        f"{'.'.join(map(str, fault['loc']))[:100] or 'the whole value'}: {fault['msg']}"
        for fault in error.errors(include_input=False, include_url=False)[:5]
    ]
    return clean_text("; ".join(faults))
