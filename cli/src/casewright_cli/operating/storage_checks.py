"""`doctor`'s word on the database's growth, from the orchestrator's metrics."""

from collections.abc import Mapping
from math import inf, isnan, nan

from pydantic import ByteSize

from casewright_cli.operating.findings import Diagnosis
from casewright_cli.operating.home_checks import FREE_BYTES_MIN

WARNING_DAYS = 30

_MAKE_ROOM = "Enlarge the disk, or set CASEWRIGHT_RETENTION_DAYS: see docs/audit.md."


def storage(metrics: Mapping[str, float]) -> list[Diagnosis]:
    size, growth, free = (
        metrics.get(f"casewright_database_{name}", nan)
        for name in ("bytes", "growth_bytes_per_day", "free_bytes")
    )
    if isnan(size) or isnan(growth):
        return []
    detail = f"The database holds {_shown(size)} and grows by {_shown(max(0, growth))} a day."
    if isnan(free):
        detail += " To see its free space, set the orchestrator's CASEWRIGHT_DATABASE_DISK."
        return [Diagnosis("storage", "ok", detail)]
    days = free / growth if growth > 0 else inf
    lasts = f"about {days:,.0f} days" if days < 3650 else "more than ten years"
    detail += f" {_shown(free)} are free, which at that rate lasts {lasts}."
    if free < FREE_BYTES_MIN:
        return [Diagnosis("storage", "failed", detail, _MAKE_ROOM)]
    if days < WARNING_DAYS:
        return [Diagnosis("storage", "warning", detail, _MAKE_ROOM)]
    return [Diagnosis("storage", "ok", detail)]


def _shown(size: float) -> str:
    return ByteSize(size).human_readable(separator=" ")
