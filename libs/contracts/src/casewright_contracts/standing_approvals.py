"""What a standing approval rests on, and all that it can ever cover."""

from pydantic import Field

from casewright_contracts.effects import MAIL, Effect
from casewright_contracts.runs import Result
from casewright_contracts.values import Frozen

STANDING = "std_"
"""Begins the id of every standing approval."""


class Fingerprint(Frozen):
    """A planner as a worker would run it. It is the same for every case."""

    models: tuple[str, ...]
    prompt: str = Field(description="A digest of its instructions and of the code that uses them.")


class StandingApproval(Frozen):
    id: str
    scope: str = Field(description="The pack and planner, whose approvals share the daily cap.")
    granted_by: str
    types: tuple[str, ...]
    daily_cap: int
    sample: float = Field(description="The share that a person reviews afterwards.")

    def covers(self, effect: Effect, result: Result) -> bool:
        """A standing approval covers only a low-risk mail of a named type, with no `once` key, from
        a run with no unresolved conflict. The pack must list the type in `Rules.routine_effects`,
        and must not have marked the mail `must_be_read`. The orchestrator and the approval service
        each check this."""
        conflicts = result.team.conflicts if result.team else ()
        return (
            effect.type in self.types
            and effect.channel == MAIL
            and effect.risk == "low"
            and effect.once is None
            and not effect.must_be_read
            and all(each.resolution_status == "resolved" for each in conflicts)
        )
