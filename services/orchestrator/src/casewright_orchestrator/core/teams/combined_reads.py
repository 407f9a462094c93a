"""What a team's conclusion is verified against: the reads of all its agents."""

from collections.abc import Sequence

from casewright_contracts.messages import ROOT_AGENT
from casewright_contracts.models import ASK_MODEL
from casewright_contracts.observations import Observation
from casewright_contracts.observed import Observed
from casewright_orchestrator.core.state import RunState


class CombinedReads(Observed):
    """Several agents may make one read, and what one of them got must not hide another's."""

    def __init__(self, run: RunState) -> None:
        # A slot names a question only within its agent, so a child's model answers stay out.
        asked = [each for each in run.seen_by(ROOT_AGENT) if each.call.tool == ASK_MODEL]
        reads = [each for each in run.seen_by_all() if each.call.tool != ASK_MODEL]
        self._reads = sorted(reads, key=lambda each: (each.error is None, each.observed_at))
        super().__init__([*self._reads, *asked])

    @property
    def all(self) -> Sequence[Observation]:
        """With an earlier answer too, if it rests on other records than the latest."""
        latest = super().all
        grounds = {(each.evidence, each.basis) for each in latest}
        earlier = [e for e in self._reads if not e.error and (e.evidence, e.basis) not in grounds]
        return [*earlier, *latest]
