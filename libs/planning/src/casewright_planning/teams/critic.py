"""An author and a critic, for a limited number of rounds."""

from dataclasses import dataclass

from casewright_contracts.values import Frozen
from casewright_planning.teams.merging import Pattern, pass_up
from casewright_planning.teams.tasks import Findings, Task, fitted
from casewright_planning.teams.work import Ending, Work


class Rubric(Frozen):
    """A critic's output. Give it a field `str | None` for each criterion: the objection, if any.

    The gate refuses a review that leaves out a field with no default, or that invents one.
    """

    @property
    def objections(self) -> list[str]:
        return [fitted([f"{name}: {said}"]) for name, said in self if said is not None]


@dataclass(frozen=True)
class Critic(Pattern):
    """`Critic(author, critic, rounds)` gives the critic's objections back to the author, as its
    handoff's `constraints`.

    Those that stand after the last round are written as risks and go up with the case. Nothing is
    concluded then.
    """

    author: Task
    critic: Task
    rounds: int = 2

    def __post_init__(self) -> None:
        rubric = self.critic.specialist.output
        criteria = rubric.model_fields.values() if issubclass(rubric, Rubric) else ()
        if not criteria or any(each.annotation != str | None for each in criteria):
            raise TypeError(
                f"The output of {self.critic.name} must be a `Rubric` with a field `str | None` "
                "for each criterion."
            )
        calls = min(task.specialist.contract.max_calls for task in (self.author, self.critic))
        if not 1 <= self.rounds <= calls:
            raise ValueError(f"`rounds` must be from 1 to the agents' `max_calls`, {calls}.")

    def lead(self, work: Work) -> Ending:
        found, both = Findings(work), {self.author.name, self.critic.name}
        objections: list[str] = []
        for number in range(1, self.rounds + 1):
            for task in (self.author, self.critic):
                asked = f"Round {number}. {task.specialist.contract.purpose}"
                mend = objections if task is self.author else ()
                [result] = work.insist(task.assignment(work, found, task=asked, constraints=mend))
                found.add([result])
                if result.status != "success":
                    return self.merge(work, found, both)
            if not (objections := found[self.critic.specialist].objections):
                return self.merge(work, found, both)
            if not self.author.may_see(result.restricted):
                break
        for objection in objections:
            work.write(objection, entry_type="risk", restricted=result.restricted)
        said = ["Its objections are restricted."] if result.restricted else objections
        heading = f"{self.critic.name} still objects after round {number}."
        return pass_up(work, "requires_human_approval", [heading, *said])
