"""Keeps the row of each case up to date with what one batch decides and hears."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from casewright_contracts.messages import CaseChanged, Listed, MailChanged, RecordsChanged
from casewright_contracts.observations import changed_since, fingerprints
from casewright_contracts.rules import Rules
from casewright_orchestrator.cases import case_rows, triage
from casewright_orchestrator.cases.case_rows import KEYS, CaseKey, CaseRow, naming
from casewright_orchestrator.core import progress, reminders
from casewright_orchestrator.core.reminders import News
from casewright_orchestrator.core.state import RunState
from casewright_orchestrator.storage import store
from casewright_runtime.database import Transaction

# Not the row's lock, which comes later in the order of locks.
_TAKE_TURNS = f"""
    SELECT pg_advisory_xact_lock(turn) FROM (
        SELECT DISTINCT hashtextextended(tenant_id || '/' || case_id, 0) AS turn
        FROM unnest({KEYS}) AS wanted (tenant_id, case_id) ORDER BY 1) turns
"""

# All with effects, which must not be repeated, and the latest conclusions, to compare with.
_EARLIER_RUNS = f"""
    SELECT run_id, state FROM (
        SELECT run_id, state,
            row_number() OVER (PARTITION BY tenant_id, case_id ORDER BY run_id DESC) AS age
        FROM runs JOIN unnest({KEYS}) AS wanted (tenant_id, case_id) USING (tenant_id, case_id)
        WHERE trial IS NULL) runs
    WHERE strpos(state, '"approval_id":') > 0 OR (age <= 20 AND strpos(state, '"decision":') > 0)
"""


def key_of(run: RunState) -> CaseKey:
    return run.request.tenant_id, run.request.case_id


class CaseUpdates:
    def __init__(
        self,
        transaction: Transaction,
        now: datetime,
        quiet: timedelta,
        packs: Mapping[str, Rules[Any]],
    ) -> None:
        self._transaction = transaction
        self._now = now
        self._quiet = quiet
        self._packs = packs
        self._earlier: dict[CaseKey, dict[str, RunState]] = {}
        self._runs: dict[CaseKey, dict[str, RunState]] = defaultdict(dict)
        self._rests_on: dict[str, dict[str, str]] = {}
        self._news: dict[CaseKey, list[News]] = defaultdict(list)
        self._listed: dict[CaseKey, Listed] = {}
        self._mail: dict[CaseKey, list[MailChanged]] = defaultdict(list)
        self._held: dict[CaseKey, CaseRow] = {}

    async def take_turns(self, keys: Collection[CaseKey]) -> None:
        """Before effects are put forward: no other batch does so for these cases until we end."""
        if not keys:
            return
        await self._transaction.execute(_TAKE_TURNS, **naming(keys))
        self._earlier = {key: {} for key in keys}
        for row in await self._transaction.rows(_EARLIER_RUNS, **naming(keys)):
            run = store.read_state(row)
            self._earlier[key_of(run)][run.run_id] = run

    def runs_beside(self, run: RunState) -> Sequence[RunState]:
        """The case's other runs that matter, newest first, if it is our turn at that case."""
        runs = self._earlier.get(key_of(run), {})
        return [runs[run_id] for run_id in sorted(runs, reverse=True) if run_id != run.run_id]

    def decided(self, before: RunState, after: RunState) -> None:
        if after.request.trial:
            return
        key = key_of(after)
        if progress.is_news(before, after):
            self._runs[key][after.run_id] = after
        if after.leaves_no_trace and not after.effects:
            return
        if key in self._earlier:
            self._earlier[key][after.run_id] = after
        if after.result and not before.result:
            self._rests_on[after.run_id] = _rests_on(after)
        for news in reminders.news_of(before, after):
            self.tell(key, news)

    def forget(self, run: RunState) -> None:
        """It was never stored, as its request had a run already."""
        self._runs[key_of(run)].pop(run.run_id, None)

    def tell(self, key: CaseKey, news: News) -> None:
        self._news[key].append(news)

    def hold(self, case: CaseRow) -> None:
        """One that the caller has locked, and whose timer it sets."""
        self._held[case.key] = case

    def note_listed(self, changed: RecordsChanged) -> None:
        for listed in changed.cases:
            self._listed[changed.tenant_id, listed.case_id] = listed

    def note_mail(self, changed: MailChanged) -> None:
        self._mail[changed.tenant_id, changed.case_id].append(changed)

    async def save(self) -> None:
        keys = {*self._runs, *self._news, *self._listed, *self._mail} - self._held.keys()
        locked = await case_rows.lock(self._transaction, keys, self._now) if keys else []
        cases = [*self._held.values(), *locked]
        stale = [
            case
            for case in cases
            if any(isinstance(each, reminders.WentStale) for each in self._news.get(case.key, ()))
            or any(run.origin.action for run in self._runs.get(case.key, {}).values())
        ]
        await case_rows.load_rests_on(self._transaction, stale)
        for case in cases:
            self._take_runs(case)
            self._take_news(case)
        for case in locked:
            case.wake_at = case.chase.wake_at
        case_rows.save_later(self._transaction, cases, self._now)

    def _take_runs(self, case: CaseRow) -> None:
        for _, run in sorted(self._runs.get(case.key, {}).items()):
            case.progress = progress.after_run(case.progress, run, case.chase.version)
            case.pack = run.pack or case.pack
            last = case.progress.conclusion
            if last and last.run_id == run.run_id and run.run_id in self._rests_on:
                case.usual_deadline = _usual_deadline(run)
                case.triage = triage.of_run(run, self._packs) or case.triage
                case.rests_on = self._rests_on[run.run_id]
                case.chase = reminders.looked_at(
                    case.chase, run, case.rests_on, self._now, self._quiet
                )
                case.rests_on = self._waiting_actions_rest_on(run) | case.rests_on
            elif run.origin.action and run.run_id in self._rests_on:
                # By these a change finds the case, and so the action that waits.
                case.rests_on = self._rests_on[run.run_id] | (case.rests_on or {})

    def _waiting_actions_rest_on(self, run: RunState) -> dict[str, str]:
        return fingerprints(
            basis
            for other in self.runs_beside(run)
            for effect in other.effects
            if other.origin.action and effect.status == "pending"
            for basis in effect.action.open().basis
            if basis.value != run.request.case_id
        )

    def _take_news(self, case: CaseRow) -> None:
        news, listed = self._news.get(case.key, []), self._listed.get(case.key)
        if listed and listed.version >= case.progress.listed_version:
            case.listed = listed
            case.progress = case.progress.but(closed=listed.closed, listed_version=listed.version)
            if listed.gone != case.chase.gone:
                # A case that returns is announced in no other way.
                said = listed.model_dump(include={"case_id", "version", "gone"})
                news.append(CaseChanged(tenant_id=case.key[0], **said))
        for changed in self._mail.get(case.key, ()):
            before, case.progress = case.progress, progress.after_mail(case.progress, changed)
            if case.progress is not before and not changed.waiting:
                news.append(reminders.MailDealtWith())
        last_run_id = case.progress.conclusion.run_id if case.progress.conclusion else ""
        for each in _bearing_on(news, case.rests_on or {}):
            case.chase = reminders.hear(case.chase, each, last_run_id, self._now, self._quiet)


def _bearing_on(news: Sequence[News], rests_on: Mapping[str, str]) -> Iterator[News]:
    """Keeps of an import's many fingerprints those that the conclusion has not seen."""
    for each in news:
        if isinstance(each, reminders.WentStale) and each.fingerprints:
            if unseen := changed_since(rests_on, each.fingerprints):
                yield reminders.WentStale(unseen)
        else:
            yield each


def _rests_on(run: RunState) -> dict[str, str]:
    """A change to the case's own records raises its version, and is heard of in that way."""
    looked_up = (basis for each in run.seen_by_all() for basis in each.basis)
    return fingerprints(each for each in looked_up if each.value != run.request.case_id)


def _usual_deadline(run: RunState) -> datetime | None:
    schedule = run.ending.follow_up.schedule if run.ending.follow_up else None
    if schedule is None or schedule.deadline is None:
        return None
    return schedule.until(run.created_at, schedule.deadline)
