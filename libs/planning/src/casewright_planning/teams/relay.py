"""The handoff pattern: one specialist has the case at a time, and may name the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from casewright_planning.teams.merging import Pattern, pass_up
from casewright_planning.teams.tasks import Findings, Task
from casewright_planning.teams.work import Ending, Work


@dataclass(frozen=True)
class Relay(Pattern):
    """`Relay(tasks)` starts the first task, and each answer may name the next in `hand_to`.

    Only the last specialist to hold the case must succeed. A circle ends at `max_calls`,
    `max_handoffs` or the supervisor's `max_steps`.
    """

    tasks: Sequence[Task]

    def __post_init__(self) -> None:
        if not self.tasks:
            raise ValueError("A relay needs a task to start with.")

    def lead(self, work: Work) -> Ending:
        found, task, reason, legs = (
            Findings(work),
            self.tasks[0],
            "It has the case first.",
            count(1),
        )
        while True:
            # The number makes a return to an earlier specialist a new question.
            leg = f"Leg {next(legs)}. {task.specialist.contract.purpose}"
            [result] = work.insist(task.assignment(work, found, task=leg, reason=reason))
            found.add([result])
            if not result.hand_to or result.status in ("failed", "unsafe"):
                return self.merge(work, found, {task.name})
            [name] = result.hand_to
            reason = f"{task.name} has handed the case to {name}."
            takers = [each for each in self.tasks if each.name == name and each.when(work, found)]
            if not takers:
                return pass_up(work, "failed", [reason, "The relay has no task for it."])
            task = takers[0]
