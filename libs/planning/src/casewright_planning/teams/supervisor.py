"""Independent specialists side by side, chosen by code or by a model, and merged by code."""

from collections.abc import Sequence
from dataclasses import dataclass

from casewright_planning.teams.merging import Pattern
from casewright_planning.teams.routing import choose_agents
from casewright_planning.teams.tasks import Findings, Task, ask, results_in
from casewright_planning.teams.work import Ending, Work


@dataclass(frozen=True)
class Supervisor(Pattern):
    """`Supervisor(tasks)` asks all whose `when` holds, eight at a time. As a specialist's planner,
    it makes a hierarchy."""

    tasks: Sequence[Task]

    def lead(self, work: Work) -> Ending:
        nothing = Findings(work)
        due = [task for task in self.tasks if task.when(work, nothing)]
        found = self.consult(work, due)
        return self.merge(work, found, {task.name for task in due if task.required})

    def consult(self, work: Work, tasks: Sequence[Task]) -> Findings:
        nothing = Findings(work)
        return Findings(work, ask(work, [task.assignment(work, nothing) for task in tasks]))


@dataclass(frozen=True)
class ModelSupervisor(Supervisor):
    """`ModelSupervisor(tasks, instructions)` asks the required specialists first. Then its model
    picks among the others, round by round, until it wants none.

    Allow two of `max_steps` for each round, and give the agent a model in the contract's `team`.
    Below the top of the tree, it needs `open_case` among its tools.

    It is a plain `Supervisor` with no model or no calls left, on a high-risk case, after an
    unusable answer, and once it holds something restricted, which would taint its handoffs if a
    model saw it.
    """

    instructions: str

    def consult(self, work: Work, tasks: Sequence[Task]) -> Findings:
        if not work.seat.uses_model or self.high_risk(work) or _holds_restricted(work):
            return super().consult(work, tasks)
        found = super().consult(work, [task for task in tasks if task.required])
        left = [task.assignment(work, Findings(work)) for task in tasks if not task.required]
        while chosen := choose_agents(work, self.instructions, left):
            found.add(ask(work, chosen))
            left = [each for each in left if each not in chosen]
        return found


def _holds_restricted(work: Work) -> bool:
    handoff = work.seat.handoff
    return (
        bool(handoff and handoff.restricted)
        or any(entry.restricted for entry in work.seat.workspace)
        or any(each.restricted for each in Findings(work).evidence)
        or any(result.restricted for result in results_in(work))
    )
