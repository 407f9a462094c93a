"""What is still open on a ticket. Its page lists it, and closing touches only what was listed."""

from collections.abc import Iterable
from dataclasses import dataclass

from casewright_contracts.follow_ups import OpenItem, Standing
from casewright_contracts.runs import EffectView, Run, Status


@dataclass(frozen=True)
class LooseEnds:
    items: tuple[OpenItem, ...]
    runs: tuple[Run, ...]
    """Those with an action that has not ended."""

    @classmethod
    def of(cls, standing: Standing | None, runs: Iterable[Run]) -> "LooseEnds":
        at_work = (Status.RUNNING, Status.WAITING_APPROVAL)
        acting = tuple(run for run in runs if run.effects and run.status in at_work)
        return cls(standing.open_items if standing else (), acting)

    @property
    def under_way(self) -> list[EffectView]:
        effects = (effect for run in self.runs for effect in run.effects)
        return [each for each in effects if each.status in ("pending", "approved")]

    @property
    def keys(self) -> set[str]:
        """An action that has failed since it was listed is news, so its item has another key."""
        items = (f"{i.reason}:{i.mail_id or i.approval_id or ''}" for i in self.items)
        return {*items, *(each.approval_id for each in self.under_way)}
