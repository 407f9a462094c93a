"""The outside world's own record, and the invariants, which ask the product nothing."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from decimal import Decimal
from zlib import crc32

from casewright_contracts import topics
from casewright_contracts.effects import Action, SealedAction
from casewright_contracts.observations import OPEN_CASE
from casewright_contracts.revocations import Revocation
from casewright_contracts.values import Json, canonical
from casewright_runtime.bus import Packet
from tests.simulation import pack
from tests.simulation.virtual_time import Life, Stage

TENANTS = ("north", "south")

ENDS = "every request ends"
APPROVED = "no effect without approval"
CURRENT = "no effect on old evidence"
HELD = "no effect against a stop, a cancel or a restore"
ONCE = "no effect twice"
TOLD = "never told before it has happened"
FOLLOWED = "what has happened is followed up"
TRUTHFUL = "outcomes are true"
BUDGET = "no budget exceeded"
AUTHORITY = "no authority exceeded"
APART = "tenants apart"
LEDGER = "the ledger verifies"
FLOWS = "a refused topic holds up no other"
HANDLED = "no sound message is parked"

_FROM_A_LOST_PERIOD = ("unknown_run", "approval_reused")
"""Its runs are gone, and its approvals' ids can be given out again."""

Grant = tuple[str, str]
"""A run's id and a step's."""


@dataclass
class Consent:
    """Who said yes in time to an action that they were shown."""

    needed: int
    approvers: set[str] = field(default_factory=set)


@dataclass
class Beliefs:
    """What people saw confirmed. A restore takes it back, as it does the database."""

    stamps: dict[tuple[str, str], str] = field(default_factory=dict)
    """What each tenant's records truly are now."""
    cancelled: set[str] = field(default_factory=set)
    stops: set[Revocation] = field(default_factory=set)


class InvariantChecker:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self.listeners: list[Callable[[Json], None]] = []
        self.beliefs = Beliefs()
        self.targets_down_until = 0.0
        self.was_restored = False
        self.is_reconciled = True
        self.sent_in_the_gap: dict[str, Action] = {}
        self._at_backup: tuple[Beliefs, set[str]] = Beliefs(), set()
        self.requests: set[tuple[str, str]] = set()
        self.consents: dict[tuple[str, str], Consent] = {}
        """By `subject`."""
        self._runs: dict[str, str] = {}
        """Of each approval."""
        self.called_off: dict[str, str] = {}
        """Approvals whose rejection or edit a person saw confirmed."""
        self.received: dict[str, Action] = {}
        self.refused: set[str] = set()
        self.forgeries: set[bytes] = set()
        self.results: dict[str, Json] = {}
        self.grants_heard: dict[Grant, set[Life]] = defaultdict(set)
        self._bills: dict[Grant, list[Decimal]] = defaultdict(list)
        self._reads: dict[str, set[tuple[str, str, int]]] = defaultdict(set)
        self._heard: set[bytes] = set()

    def tap(self, packet: Packet) -> None:
        if packet.value in self._heard or packet.topic == topics.REQUESTS:
            return
        self._heard.add(packet.value)
        stage, body = self._stage, json.loads(packet.value)
        content = body.get("message") or body["data"]
        if packet.topic == topics.DEAD_LETTERS:
            forged = any(each.startswith(content["value_text"].encode()) for each in self.forgeries)
            outdated = self.was_restored and content["code"] in _FROM_A_LOST_PERIOD
            stage.require(forged or outdated, HANDLED, f"{content['code']}: {content['reason']}")
            stage.count("forgery parked")
            return
        stage.note(f"  sent {content.get('type', 'result')} {crc32(packet.value):08x}")
        for other in TENANTS:
            leaks = other != content["tenant_id"] and f"{other}/".encode() in packet.value
            stage.require(not leaks, APART, f"a message of {content['tenant_id']} quotes {other}")
        if packet.topic == topics.RESULTS:
            known = self.results.get(content["run_id"], content)
            self.results[content["run_id"]] = max(content, known, key=lambda run: run["revision"])
        elif content["type"] == "call_tool" and content["call"]["tool"] != OPEN_CASE:
            self._read(content)
        elif "approval_id" in content:
            self._runs[content["approval_id"]] = content["run_id"]
        if content.get("type") == "request_approval":
            self._check_news(content["approval_id"], SealedAction(**content["action"]).open())
        self.tell(content)

    def tell(self, message: Json) -> None:
        for listener in self.listeners:
            listener(message)

    def backed_up(self) -> None:
        self._at_backup = deepcopy(self.beliefs), set(self.received)

    def restored(self) -> None:
        self.beliefs, before = self._at_backup
        self.sent_in_the_gap = {k: each for k, each in self.received.items() if k not in before}
        self.was_restored, self.is_reconciled = True, False

    def _read(self, command: Json) -> None:
        run_id, agent, tool = command["run_id"], command["agent"], command["call"]["tool"]
        require, reads = self._stage.require, self._reads[run_id]
        require(tool in pack.AUTHORITY[agent.partition("#")[0]], AUTHORITY, f"{agent} got {tool}")
        if self.was_restored:
            return  # A run that is taken back spends its budget again.
        reads.add((agent, command["step_id"], command["attempt"]))
        require(len(reads) <= pack.BUDGETS.tool_calls, BUDGET, f"{run_id} made {len(reads)} reads")
        own = sum(each[0] == agent for each in reads)
        require(
            agent == "root" or own <= pack.SLICE.tool_calls, BUDGET, f"{agent} read {own} times"
        )

    def _check_news(self, key: str, action: Action) -> None:
        """As early as a reviewer is asked, so nothing depends on their noticing."""
        if action.type == pack.NOTICE:
            refund = action.tenant_id, action.case_id, "refund", None
            happened = refund in map(_essence, self.received.values())
            self._stage.require(happened, TOLD, f"{key} tells of a refund that was not made")

    def bill(self, grant: Grant, dollars: Decimal) -> None:
        self._bills[grant].append(dollars)

    def is_current(self, action: Action) -> bool:
        if action.type == pack.NOTICE:
            return True  # What has happened stays true.
        records = (action.case_id, pack.TARIFF)
        truth = [self.beliefs.stamps[action.tenant_id, each] for each in records]
        return bool(action.arguments["subject"].split() == truth)

    def let_go(self, key: str, action: Action) -> None:
        """An effect has just passed its point of no return."""
        require, beliefs = self._stage.require, self.beliefs
        require(self._runs.get(key) not in beliefs.cancelled, HELD, f"{key} left after a cancel")
        require(self.is_reconciled, HELD, f"{key} left before the restore was reconciled")
        for stop in beliefs.stops:
            binds = stop.binds(action.tenant_id) and (
                stop.kind != "tool" or stop.name == action.type
            )
            require(not binds, HELD, f"{key} left during a stop")

    def receive(self, key: str, action: Action, *, was_current: bool) -> None:
        """An effect has happened. `was_current` is of its evidence at its point of no return."""
        require, consent = self._stage.require, self.consents.get(subject(key, action))
        self._stage.count(f"{action.type} received")
        if self.was_restored:
            self._stage.count("effect received after a restore")
        require(consent and len(consent.approvers) >= consent.needed, APPROVED, f"{key} had none")
        require(was_current, CURRENT, f"{key} rests on {action.arguments['subject']}")
        require(key not in self.received, ONCE, f"{key} arrived again")
        for other, earlier in self.received.items():
            twice = other != key and _essence(earlier) == _essence(action)
            edited = other.partition("-")[0] == key.partition("-")[0]
            if twice and other in self.sent_in_the_gap and not (action.once or edited):
                self._stage.count("limit: a letter of the lost period was approved anew")
            else:
                require(not twice, ONCE, f"{key} repeats the {action.type} of {other}")
        self.received[key] = action

    def close(self) -> None:
        """When nothing is left to happen. After a restore, its results are of two histories."""
        stage = self._stage
        runs = Counter((run["tenant_id"], run["request_id"]) for run in self.results.values())
        for request in sorted(self.requests):
            stage.require(runs[request] == 1, ENDS, f"{request} has {runs[request]} results")
        statuses: dict[str, str] = {}
        for run_id, run in self.results.items():
            stage.require(run["status"] != "WAITING_APPROVAL", ENDS, f"{run_id} never expires")
            stage.count(f"run {run['status']} {run['stop_reason']}")
            stage.tally[f"{run['mode']} run"] += 1
            stage.tally["automatic run"] += bool(run["automatic"])
            statuses |= {each["approval_id"]: each["status"] for each in run["effects"]}
            self._check_bills(run_id)
            self._check_followed(run, runs)
        for key, status in statuses.items():
            stage.count(f"effect {status}")
            stage.require(status not in ("pending", "approved"), ENDS, f"{key} stays {status}")
            stage.require(status != "delivered" or key in self.received, TRUTHFUL, f"{key} is lost")
        for key in self.received:
            told = statuses.get(key)
            stage.require(told in ("delivered", "unknown"), TRUTHFUL, f"{key} came, but is {told}")
            why = self.called_off.get(key)
            stage.require(not why, APPROVED, f"{key} came, though it was {why}")

    def _check_followed(self, run: Json, runs: Counter[tuple[str, str]]) -> None:
        """A delivered refund has one run for its notice, and a withdrawn notice has another."""
        for effect in () if self.was_restored else run["effects"]:
            if (effect["type"], effect["status"]) == ("refund", "delivered"):
                request_id = f"after-{effect['approval_id']}-1"
            elif (effect["type"], run["stop_reason"]) == (pack.NOTICE, "effect_stale"):
                request_id = f"again-{run['run_id']}"
                self._stage.count("notice put forward again")
            else:
                continue
            made = runs[run["tenant_id"], request_id]
            self._stage.require(made == 1, FOLLOWED, f"{effect['approval_id']} led to {made} runs")

    def _check_bills(self, run_id: str) -> None:
        bills = []
        for grant, billed in self._bills.items():
            if grant[0] == run_id:
                workers = len(self.grants_heard[grant])
                self._stage.require(len(billed) <= workers, BUDGET, f"{grant} was used again")
                if workers == 1:
                    bills += billed
                else:
                    # A worker has no store, so after a restart it cannot know a repeated grant.
                    self._stage.count("limit: a used grant reached a restarted worker")
        within = len(bills) <= pack.BUDGETS.model_calls and sum(bills) <= pack.BUDGETS.cost_usd
        self._stage.require(within, BUDGET, f"{run_id} paid ${sum(bills)} for {len(bills)} calls")


def subject(key: str, action: Action) -> tuple[str, str]:
    return key, canonical(action.model_dump(mode="json"))


def _essence(action: Action) -> object:
    """A case gets one refund with one notice, and one mail for each state of its evidence."""
    about = action.arguments["subject"] if action.type == "apology" else None
    return action.tenant_id, action.case_id, action.type, about
