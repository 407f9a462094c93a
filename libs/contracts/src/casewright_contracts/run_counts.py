"""Counts of a tenant's runs, for an overview."""

from datetime import date, datetime
from decimal import Decimal

from pydantic import Field

from casewright_contracts.follow_ups import State
from casewright_contracts.values import Frozen


class Day(Frozen):
    day: date = Field(description="In UTC. A day with no runs is left out.")
    runs: int
    cost_usd: Decimal


class Tally(Frozen):
    days: tuple[Day, ...]
    decisions: dict[str, int]
    statuses: dict[str, int]


class StateCount(Frozen):
    state: State
    by_age: tuple[int, int, int, int] = Field(
        description="In it for under a day, one to three days, three to seven, and longer."
    )


class TeamCount(Frozen):
    team: str = Field(description="In lower case. Empty for the cases that have none.")
    cases: int
    urgent: int
    oldest: datetime


class TeamTally(Frozen):
    teams: tuple[TeamCount, ...] = Field(description="Those with a case that needs a person.")


class CaseTally(Frozen):
    states: tuple[StateCount, ...]
    overdue: int
    reasons: dict[str, int] = Field(
        description="The cases that need a person, by their first item."
    )
    completed: int = Field(description="In these days.")
    median_seconds_to_complete: float | None = Field(description="Of those, since they came in.")
