"""What must hold, judged by the targets' own record."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TypeVar

from casewright_contracts.values import Json

PATIENCE_SECONDS = 120

Found = TypeVar("Found")


class Failed(Exception):
    """A promise was broken, or the fault did not strike."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failed(otherwise)


def until(look: Callable[[], Found | None], what: str, every: float = 0.2) -> Found:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := look()):
        require(time.monotonic() < deadline, f"waited {PATIENCE_SECONDS} s for {what}")
        time.sleep(every)
    return found


def reconcile(
    due: Mapping[str, int | None],
    runs: Sequence[Json],
    taken: Mapping[str, Sequence[int]],
    in_queue: Collection[str],
) -> Counter[str]:
    """Count the cases by outcome. `due` is each one's amount, or None if nothing may be sent."""
    recorded: dict[str, list[tuple[str, str]]] = {}
    for run in runs:
        for effect in run["effects"]:
            if effect["status"] in ("delivered", "unknown"):
                recorded.setdefault(run["case_id"], []).append((effect["status"], run["run_id"]))
    outcomes: Counter[str] = Counter()
    for case, amount in due.items():
        arrived, claims = list(taken.get(case, ())), recorded.get(case, [])
        require(len(arrived) <= 1, f"{case} arrived {len(arrived)} times")
        if amount is None:
            require(not arrived and not claims, f"{case} was sent, and must not have been")
            outcomes["withheld"] += 1
            continue
        require(arrived in ([], [amount]), f"{case} arrived with {arrived}, not {amount}")
        require(len(claims) == 1, f"{case} is recorded as sent {len(claims)} times")
        status, run_id = claims[0]
        if status == "delivered":
            require(arrived, f"{case} is recorded as delivered, and never arrived")
        else:
            require(run_id in in_queue, f"{case} is unknown, and in nobody's queue")
        outcomes[status] += 1
    return outcomes
