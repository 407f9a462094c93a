"""What is still open on a ticket. Its page lists it, and closing touches only what was listed."""

from collections.abc import Sequence
from dataclasses import dataclass

from casewright_contracts.follow_ups import OpenItem, Standing
from casewright_contracts.runs import EffectView, Run, Status


@dataclass(frozen=True)
class LooseEnds:
    items: tuple[OpenItem, ...]
    runs: tuple[Run, ...]
    """Those with an action that has not ended."""
    draft_unsent: bool
    """The desk's own draft has not gone out, which a handler's reply does not make up for."""

    @classmethod
    def of(cls, standing: Standing | None, runs: Sequence[Run]) -> "LooseEnds":
        at_work = (Status.RUNNING, Status.WAITING_APPROVAL)
        acting = tuple(run for run in runs if run.effects and run.status in at_work)
        if standing is None:
            return cls((), acting, draft_unsent=False)
        last = (run for run in runs if run.run_id == standing.concluded_in)
        return cls(standing.open_items, acting, any(map(_is_only_a_draft, last)))

    @property
    def under_way(self) -> list[EffectView]:
        effects = (effect for run in self.runs for effect in run.effects)
        return [each for each in effects if each.status in ("pending", "approved")]

    @property
    def can_finish(self) -> bool:
        """To settle a draft counts its refund as made by hand, which withdraws one that waits."""
        only_letters = all(run.result and run.result.draft_notification for run in self.runs)
        return bool(self.items) or (self.draft_unsent and only_letters)

    @property
    def keys(self) -> set[str]:
        """An action that has failed since it was listed is news, so its item has another key."""
        items = (f"{i.reason}:{i.mail_id or i.approval_id or ''}" for i in self.items)
        return {*items, *(each.approval_id for each in self.under_way)}


def _is_only_a_draft(run: Run) -> bool:
    drafted = run.result and run.result.draft_notification
    return bool(drafted and not (run.effects or run.repeats or run.settlement))
