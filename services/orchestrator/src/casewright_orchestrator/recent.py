"""The runs that this replica has just saved, so that their next step need not parse them again.

A run is used only if the locked row holds the very text and ledger end that it was saved with. So a
rollback, another replica or an erasure needs no notice.
"""

from collections import OrderedDict
from typing import NamedTuple

from casewright_orchestrator.core.state import Phase, RunState

BYTES_MAX = 32 * 2**20
"""Of states and observations as JSON. As objects they take about four times as much."""


class Saved(NamedTuple):
    state: RunState
    text: str
    head: str
    size: int


class Recent:
    def __init__(self) -> None:
        self._runs: OrderedDict[str, Saved] = OrderedDict()
        self._bytes = 0

    def take(self, run_id: str, text: str, head: str) -> Saved | None:
        saved = self._remove(run_id)
        return saved if saved and (saved.text, saved.head) == (text, head) else None

    def keep(self, saved: Saved) -> None:
        run = saved.state
        self._remove(run.run_id)
        seen = (step for agent in run.agents.values() for step in agent.observed)
        if run.phase not in (Phase.QUEUED, Phase.WORKING) or not run.observations.keys() >= set(
            seen
        ):
            return
        self._runs[run.run_id] = saved
        self._bytes += saved.size + len(saved.text)
        while self._bytes > BYTES_MAX:
            self._remove(next(iter(self._runs)))

    def _remove(self, run_id: str) -> Saved | None:
        if saved := self._runs.pop(run_id, None):
            self._bytes -= saved.size + len(saved.text)
        return saved
