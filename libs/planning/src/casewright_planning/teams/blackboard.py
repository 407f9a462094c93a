"""Specialists contribute when the workspace has what they need, until nothing is new."""

from collections.abc import Sequence
from dataclasses import dataclass

from casewright_planning.teams.merging import Pattern, pass_up
from casewright_planning.teams.tasks import Findings, Task, ask, results_in
from casewright_planning.teams.work import Ending, Work


@dataclass(frozen=True)
class Blackboard(Pattern):
    """`Blackboard(tasks)` asks each task whose `when` holds, until none has a new input.

    A task's `when` and `given` look at `work.entries`.
    """

    tasks: Sequence[Task]

    def lead(self, work: Work) -> Ending:
        # A replay sees only the workspace of now, so each plan is one round. `ask` returns
        # when every question that is due has its answer.
        found = Findings(work, results_in(work))
        due = [task.assignment(work, found) for task in self.tasks if task.when(work, found)]
        found.add(ask(work, due))
        if not found.results:
            return pass_up(work, "needs_more_evidence", ["No specialist's condition holds."])
        return self.merge(work, found, {task.name for task in self.tasks if task.required})
