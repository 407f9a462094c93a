"""Counts of a tenant's runs, for an overview."""

from datetime import date
from decimal import Decimal

from pydantic import Field

from casewright_contracts.values import Frozen


class Day(Frozen):
    day: date = Field(description="In UTC. A day with no runs is left out.")
    runs: int
    cost_usd: Decimal


class Tally(Frozen):
    days: tuple[Day, ...]
    decisions: dict[str, int]
    statuses: dict[str, int]
