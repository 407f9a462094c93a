"""Derives a run's ledger again, entry by entry, and stops at the first that differs."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, Literal

from pydantic import ValidationError

from casewright_contracts.contract import RunContract
from casewright_contracts.effects import SealedAction
from casewright_contracts.messages import RequestPlan
from casewright_contracts.rules import Rules
from casewright_contracts.values import Frozen, Json
from casewright_orchestrator.core import events
from casewright_orchestrator.core.decide import Transition, decide
from casewright_orchestrator.core.turn import NewLedgerEntry, NotNow, World
from casewright_orchestrator.replay.differences import Difference, differences, is_restricted
from casewright_orchestrator.replay.event_recovery import EventRecovery
from casewright_orchestrator.replay.histories import History, RecordedEntry
from casewright_orchestrator.replay.stand_ins import CannotTell, InstalledPacks, first_state

DIFFERENCES_MAX = 10
UNRECORDED_EVENTS_MAX = 50
"""In a row. Some events, such as a timer that only asks again, leave no entry."""

# Notes on what the ledger does not hold: a rollout, an upgrade, an answer that was withheld.
_NOTES = ("staged", "fingerprinted", "pack_upgraded", "withheld")
_NOTED_FIELDS = {"contract_bound": "pack_version", "approval_decided": "standing"}
_OF_THE_MOMENT = {"revision", "updated_at", "trace_id"}


class Replayed(Frozen):
    run_id: str
    tenant_id: str
    case_id: str
    verdict: Literal["same", "different", "unknown"]
    """`same`, `different` or `unknown`. Only `different` gives the exit code 1. It means that a
    planner, a pack's rules or the gate now does something else, or that the stored data was
    changed."""
    entries: int
    derived: int
    """The entries up to this one came out as recorded."""
    reason: str | None = None
    """Why it is `unknown`. The run may be erased, retired or unreadable, its pack not installed, or
    its planner an `async def` other than a governed agent. Or something outside its ledger decided:
    a revocation, a rollout's stage, an earlier run's identical letter, a service's settings, or a
    case that was never opened."""
    differences: tuple[Difference, ...] = ()
    """Those in the first entry that differs. Their values are withheld if the run has read a
    restricted file."""


class _Differs(Exception):
    def __init__(self, reason: str, found: Sequence[Difference] = ()) -> None:
        super().__init__(reason)
        self.found = found[:DIFFERENCES_MAX]


def rederive(history: History, code: InstalledPacks) -> Replayed:
    """The ledger is verified, and then each entry is worked out again, and finally the stored run.
    That covers every proposal, verdict of the gate, charge, handoff and letter.

    A ledger holds no code and no prompts, so today's code judges runs of earlier releases. A
    rollout's notes and an approval's proof are not checked.
    """
    playback: _Playback | None = None
    verdict: Json = {"verdict": "same"}
    try:
        if history.broken:
            raise _Differs(f"Its ledger does not verify: {history.broken}.")
        playback = _Playback(history, code)
        playback.play()
    except CannotTell as why:
        verdict = {"verdict": "unknown", "reason": str(why)}
    except ValidationError:
        reason = "Another release has stored it, in a form that this one cannot replay."
        verdict = {"verdict": "unknown", "reason": reason}
    except _Differs as how:
        reason, found = f"{how}{_upgrade(history, code)}", how.found
        if found and any(is_restricted(each.payload) for each in history.entries):
            reason += " The values are withheld, since the run has read restricted files."
            found = [Difference(path=each.path, recorded=None, replayed=None) for each in found]
        verdict = {"verdict": "different", "reason": reason, "differences": found}
    total = len(history.entries)
    derived = 0 if playback is None else playback.ahead[0].seq - 1 if playback.ahead else total
    ids = history.model_dump(include={"run_id", "tenant_id", "case_id"})
    return Replayed(**ids, **verdict, entries=total, derived=derived)


class _Playback:
    def __init__(self, history: History, code: InstalledPacks) -> None:
        self._run = first_state(history, code)
        self._history = history
        self._code = code
        self._world = _world_of(history, code)
        self._requests: dict[str, RequestPlan] = {}
        self.ahead = [
            each.model_copy(update={"payload": _compared(each.kind, each.payload)})
            for each in history.entries
            if each.kind not in _NOTES
        ]

    def play(self) -> None:
        while self.ahead:
            self._derive_next()
        assert self._history.run
        stored, derived = (
            run.model_dump(mode="json", exclude=_OF_THE_MOMENT)
            for run in (self._history.run, self._run.view())
        )
        if found := list(differences(stored, derived, "run")):
            raise _Differs("The stored run is not what its ledger leads to.", found)

    def _derive_next(self) -> None:
        """Apply the event that gives the next entries, after any that left none."""
        at = self.ahead[0].at
        closest: tuple[int, list[Difference]] | None = None
        for _ in range(UNRECORDED_EVENTS_MAX):
            cues, silent = EventRecovery(self._run, self.ahead, self._requests, self._code), None
            for event in cues.candidates():
                if (decision := self._decide(event, at)) is None:
                    continue
                if not decision.entries:
                    silent = silent or decision
                elif (miss := self._first_miss(decision.entries)) is None:
                    self._take(decision)
                    return
                elif closest is None or miss[0] > closest[0]:
                    closest = miss
            if (silent := self._silent_timer(at) or silent) is None:
                break
            self._take(silent)
        matched, found = closest or (0, [])
        self.ahead = self.ahead[matched:]
        if not self.ahead:
            raise _Differs("The replay goes on where the ledger ends.", found)
        # A run that stops cancels its children first.
        entry = next((e for e in self.ahead if not _is_cancelled_child(e)), self.ahead[0])
        if cause := _outside_cause(entry, opening=cues.opening is not None and not found):
            raise CannotTell(f"Entry {entry.seq} follows from {cause}, which no ledger holds.")
        entry = self.ahead[0]
        how = "comes out differently" if found else "does not come about"
        raise _Differs(f"Entry {entry.seq} ({entry.kind}) {how}.", found)

    def _decide(self, event: events.Event, at: datetime) -> Transition | None:
        try:
            decision = decide(self._run, event, replace(self._world, now=at))
        except NotNow:
            return None
        return None if decision.ignored else decision

    def _silent_timer(self, until: datetime) -> Transition | None:
        due = self._run.wake_at
        decision = self._decide(events.TimerFired(), due) if due and due <= until else None
        return decision if decision and not decision.entries else None

    def _first_miss(self, made: Sequence[NewLedgerEntry]) -> tuple[int, list[Difference]] | None:
        for index, entry in enumerate(made):
            was = self.ahead[index] if index < len(self.ahead) else None
            payload = _compared(entry.kind, json.loads(entry.json))
            if was is None or was.kind != entry.kind:
                recorded = was and [was.kind, _gist(was.payload)]
                return index, [Difference.of("entry", recorded, [entry.kind, _gist(payload)])]
            if found := list(differences(was.payload, payload, entry.kind)):
                return index, found
        return None

    def _take(self, decision: Transition) -> None:
        self._run, self.ahead = decision.run, self.ahead[len(decision.entries) :]
        self._requests |= {m.step_id: m for m in decision.messages if isinstance(m, RequestPlan)}


def _compared(kind: str, payload: Json) -> Json:
    return {name: value for name, value in payload.items() if name != _NOTED_FIELDS.get(kind)}


def _gist(payload: Json) -> object:
    """Of a refusal, the gate's reason."""
    return payload.get("by", payload) if "proposal" in payload else payload


def _world_of(history: History, code: InstalledPacks) -> World:
    """The two settings that show in an approval are taken from the first."""
    world = World(history.entries[0].at, _with_its_limits(history, code), approval_seconds=0)
    asked = [each for each in history.entries if each.kind == "approval_requested"]
    if not asked:
        return world
    waits = datetime.fromisoformat(asked[0].payload["expires_at"]) - asked[0].at
    bodies = (SealedAction(text=e.payload["action"]).open().arguments.get("body") for e in asked)
    link = re.search(rf"https?://\S*{re.escape(history.run_id)}\S*", " ".join(map(str, bodies)))
    link_for = (lambda _: link[0]) if link else None
    return replace(world, approval_seconds=waits.total_seconds(), upload_link=link_for)


def _with_its_limits(history: History, code: InstalledPacks) -> Mapping[str, Rules[Any]]:
    """Defaults for time and money follow the models of the day. A run had those it recorded."""
    bound = next((each.payload for each in history.entries if each.kind == "contract_bound"), None)
    if bound is None:
        return code.rules
    budgets, ends = bound["contract"]["budgets"], bound["contract"]["termination"]
    rules = code.rules[bound["pack"]]
    contracts = {}
    for mode, contract in rules.contracts.items():
        now = contract.model_dump()
        now["budgets"] |= {name: budgets[name] for name in ("wall_clock_seconds", "cost_usd")}
        now["termination"]["model_seconds"] = ends["model_seconds"]
        contracts[mode] = RunContract.model_validate(now)
    return {**code.rules, bound["pack"]: replace(rules, contracts=contracts)}


def _is_cancelled_child(entry: RecordedEntry) -> bool:
    return entry.kind == "agent_failed" and entry.payload["status"] == "cancelled"


def _outside_cause(entry: RecordedEntry, *, opening: bool) -> str | None:
    said = entry.payload
    reason, detail = said.get("reason"), str(said.get("detail") or said.get("errors"))
    refusal = said["by"]["reason"] if entry.kind == "refused" else ""
    if (
        entry.kind in ("effect_held", "step_dropped")
        or reason in ("emergency_stop", "tenant_revoked")
        or refusal.endswith(" is revoked.")
    ):
        return "a revocation"
    if entry.kind in ("not_repeated", "edit_kept") or reason == "letter_refused":
        return "the effects of the case's other runs"
    if reason == "changed_by_upgrade":
        return "an earlier run of the case"
    if entry.kind == "standing_recalled" or " is at the stage " in detail:
        return "the stage of a rollout"
    if reason in ("model_not_configured", "pack_not_installed") or "CASEWRIGHT_POOL" in detail:
        return "the settings of a service"
    if opening and entry.kind in ("stopped", "contract_bound"):
        return "the gateway's answer about a case that the run did not take up"
    return None


def _upgrade(history: History, code: InstalledPacks) -> str:
    bound = next((each.payload for each in history.entries if each.kind == "contract_bound"), None)
    if bound and (now := code.rules[bound["pack"]].version) != bound["pack_version"]:
        return f" It began under version {bound['pack_version']} of its pack; this is {now}."
    return ""
