"""A past run's reads, as they would have been had something been otherwise."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from casewright_contracts.observations import Observation
from casewright_contracts.runs import Result


@dataclass(frozen=True)
class WhatIfReads:
    reads: Sequence[Observation]
    doubt: Callable[[Result | None], str | None] = lambda result: None
    """Why a result that follows from them cannot be relied on, if it cannot."""


File = tuple[str, bytes]
WithPolicies = Callable[[File, File | None], Callable[[Sequence[Observation]], WhatIfReads]]
"""Reads a policies.yaml and the desk.yaml beside it, or raises `BadInput`."""
