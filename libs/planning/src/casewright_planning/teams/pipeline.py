"""Specialists one after another, each told what the earlier ones have found."""

from collections.abc import Sequence
from dataclasses import dataclass

from casewright_planning.teams.merging import Pattern
from casewright_planning.teams.tasks import Findings, Task
from casewright_planning.teams.work import Ending, Work


@dataclass(frozen=True)
class Pipeline(Pattern):
    """`Pipeline(stages)` asks one after another, and stops at a required stage that does not
    succeed, so that no error travels on."""

    stages: Sequence[Task]

    def lead(self, work: Work) -> Ending:
        found = Findings(work)
        for stage in self.stages:
            if stage.when(work, found):
                found.add(work.insist(stage.assignment(work, found)))
                if stage.required and found.results[stage.name].status != "success":
                    break
        return self.merge(work, found, {each.name for each in self.stages if each.required})
