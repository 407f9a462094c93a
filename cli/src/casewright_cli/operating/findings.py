"""What `doctor` says of one thing."""

from dataclasses import dataclass
from typing import Literal

SKEW_SECONDS_MAX = 10
"""A delegated token lasts a minute, and a lease ten seconds."""


@dataclass(frozen=True)
class Diagnosis:
    check: str
    status: Literal["ok", "warning", "failed", "skipped"]
    detail: str
    fix: str | None = None


def clock(of: str, ahead_seconds: float) -> list[Diagnosis]:
    if abs(ahead_seconds) <= SKEW_SECONDS_MAX:
        return []
    way = "ahead of" if ahead_seconds > 0 else "behind"
    detail = f"The clock of {of} is {abs(ahead_seconds):.0f} s {way} this machine's."
    return [Diagnosis("clock", "failed", detail, "Run NTP on both machines.")]
