"""What the patterns share: a specialist's task, and what the specialists have found so far."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from casewright_contracts.handoffs import DELEGATE, AgentResult, Assignment
from casewright_contracts.observations import Evidence
from casewright_contracts.specialists import Found, Specialist
from casewright_contracts.values import canonical
from casewright_contracts.workspace import CONTENT_LENGTH_MAX
from casewright_planning.teams.work import Work
from casewright_planning.untrusted import short_line

AT_ONCE_MAX = 8
"""As many as the gate allows in one proposal."""
REFS_MAX = 500


class Findings:
    """What the specialists have found. `found[SPECIALIST]` is that one's latest typed output."""

    def __init__(self, work: Work, results: Iterable[AgentResult] = ()) -> None:
        self._work = work
        self.results: dict[str, AgentResult] = {}
        self.add(results)

    def add(self, results: Iterable[AgentResult]) -> None:
        for result in results:
            self.results.pop(result.agent_name, None)
            self.results[result.agent_name] = result

    def get(self, specialist: Specialist[Any, Found]) -> Found | None:
        """None if it was not asked, did not succeed, or only handed on."""
        result = self.results.get(specialist.name)
        return specialist.found(result) if result and result.status == "success" else None

    def __getitem__(self, specialist: Specialist[Any, Found]) -> Found:
        if (found := self.get(specialist)) is None:
            raise KeyError(f"{specialist.name} has no output here. Use `get` if it may have none.")
        return found

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        """All that the supervisor has read, or that a specialist has cited to it."""
        return tuple(dict.fromkeys(e for seen in self._work.all for e in seen.evidence))


@dataclass(frozen=True)
class Task:
    """A specialist's part in a pattern. It is also told the results so far, with their evidence, as
    far as it is cleared for them."""

    specialist: Specialist[Any, Any]
    """Who is asked."""
    given: Callable[[Work, Findings], BaseModel]
    """Makes the specialist's input, as `given(work, found)`."""
    when: Callable[[Work, Findings], bool] = lambda work, found: True
    """It is asked only if `when(work, found)` holds."""
    required: bool = True
    """If not, the team goes on without its answer, and a model may leave it out."""

    @property
    def name(self) -> str:
        return self.specialist.name

    def may_see(self, labels: Iterable[str]) -> bool:
        return set(labels) <= set(self.specialist.contract.clearance)

    def assignment(self, work: Work, found: Findings, **more: Any) -> Assignment:
        """With what is known so far and its evidence, as far as the specialist is cleared."""
        known = [self._told_of(result) for result in found.results.values()]
        refs = [each.ref for each in found.evidence if self.may_see(each.restricted)]
        if (handoff := work.seat.handoff) and self.may_see(handoff.restricted):
            known.insert(0, handoff.state_summary)
            refs += handoff.evidence_refs
        summary = fitted(known or ["Nobody has looked at this case yet."])
        return self.specialist(self.given(work, found), summary, refs[-REFS_MAX:], **more)

    def _told_of(self, result: AgentResult) -> str:
        if not self.may_see(result.restricted):
            return f"What {result.agent_name} found is restricted."
        said = [canonical(result.output)] if result.output else []
        said += [f"Missing: {each}" for each in result.missing_information]
        return " ".join([f"{result.agent_name}: {result.status}.", *said])


def ask(work: Work, assignments: Sequence[Assignment]) -> list[AgentResult]:
    """Side by side. Those that fail or overreach are tried once more, as code."""
    return [
        result
        for start in range(0, len(assignments), AT_ONCE_MAX)
        for result in work.insist(*assignments[start : start + AT_ONCE_MAX])
    ]


def results_in(work: Work) -> list[AgentResult]:
    """Of all its children so far, oldest first."""
    return [AgentResult.model_validate(o.output) for o in work.all if o.call.tool == DELEGATE]


def fitted(lines: Sequence[str]) -> str:
    """If they are too long together, each gets an equal share, so that none is lost."""
    whole = "\n".join(lines)
    if len(whole) <= CONTENT_LENGTH_MAX:
        return whole
    share = max(2, CONTENT_LENGTH_MAX // len(lines) - 1)
    return "\n".join(short_line(line, share) for line in lines)[:CONTENT_LENGTH_MAX]
