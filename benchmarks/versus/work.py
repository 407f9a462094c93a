"""The work that every system does: five plans around four reads, each of which names the next."""

import hashlib
from typing import Any

ROWS = 1000
READS = 4
WHY = "What has been read so far does not settle the case, so one more record is needed. " * 3


def row(key: int) -> dict[str, Any]:
    """About 1 KB of JSON."""
    parts = (hashlib.sha512(f"{key}/{n}".encode()).hexdigest()[:84] for n in range(10))
    return {"next": (key * 31 + 7) % ROWS, "fields": {f"field_{n}": p for n, p in enumerate(parts)}}


def first_key(number: int) -> int:
    return number % ROWS


def answer(rows: list[dict[str, Any]]) -> str:
    """It depends on all four rows, so a run that skips or confuses one is found out."""
    return "".join(each["fields"]["field_0"][:8] for each in rows)


def right_answer(number: int) -> str:
    rows = [row(first_key(number))]
    while len(rows) < READS:
        rows.append(row(rows[-1]["next"]))
    return answer(rows)


RIGHT = [right_answer(number) for number in range(ROWS)]


def check(number: int, got: object) -> None:
    if got != RIGHT[number % ROWS]:
        raise ValueError(f"Run {number} gave {got!r}, not {RIGHT[number % ROWS]!r}.")
