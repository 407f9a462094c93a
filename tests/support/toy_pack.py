"""A pack that knows nothing of claims, and a desk that plays a run through `decide` by hand."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from casewright_contracts import messages as m
from casewright_contracts.contract import Authority, Goal, RunContract, workflow_contract
from casewright_contracts.effects import MAIL, Effect
from casewright_contracts.follow_ups import FollowUp
from casewright_contracts.observations import Basis, Evidence, Observation
from casewright_contracts.proposals import Conclude, Read
from casewright_contracts.rules import CannotAct, Rules
from casewright_contracts.runs import Draft, InvestigationRequest, Result
from casewright_contracts.tools import ToolArguments, ToolSpec
from casewright_contracts.values import Frozen
from casewright_orchestrator.core import events
from casewright_orchestrator.core.decide import decide, new_run
from casewright_orchestrator.core.turn import World

START = datetime(2026, 5, 4, 9, tzinfo=UTC)
TRACEPARENT = f"00-{'a' * 32}-{'b' * 16}-01"
APPROVAL_SECONDS = 3600


class Loan(Frozen):
    readers: tuple[str, ...]


class Shelf(ToolArguments):
    number: int


class Books(Frozen):
    titles: tuple[str, ...]


LOOK = ToolSpec("look_at_shelf", "The books on a shelf.", Shelf, Books)
PRY = ToolSpec("read_diary", "Not for planners.", ToolArguments, Books)


def _verify(result, seen):
    if result.decision.code == "CRASH":
        raise ZeroDivisionError
    if result.decision.code == "FOUND" and not seen.read(LOOK(number=1)).titles:
        yield "The shelf is empty."


def _effects(result, seen):
    if result.draft_notification and not seen.case(Loan).readers:
        raise CannotAct("Nobody to write to.")
    return [
        Effect(
            type="remind",
            channel=MAIL,
            arguments={"to": to, **result.draft_notification.model_dump()},
        )
        for to in (seen.case(Loan).readers if result.draft_notification else ())
    ]


CONTRACT = workflow_contract(
    Goal(type="find_book", success="found"),
    Authority(allowed_tools=(LOOK.name,), forbidden_effects=("burn_book",)),
)
RULES = Rules(
    version="1",
    case=Loan,
    result=Result,
    tools=(LOOK, PRY),
    contracts={
        "workflow": CONTRACT,
        "agent": RunContract(goal=CONTRACT.goal, authority=CONTRACT.authority),
    },
    escalating=frozenset({"DISPUTED"}),
    verify=_verify,
    effects=_effects,
)


def with_budgets(**budgets):
    changed = CONTRACT.model_copy(update={"budgets": CONTRACT.budgets.model_copy(update=budgets)})
    return replace(RULES, contracts={"workflow": changed})


def followed(schedule):
    def follow_up(result, seen):
        late = result.decision.code == "OVERDUE"
        return FollowUp(
            finished=not late,
            awaited=["The book"] * late,
            invites_uploads=True,
            schedule=schedule,
            reminder=Draft(subject="Still overdue", body="Do bring it back."),
        )

    return replace(RULES, follow_up=follow_up)


def ids(command):
    return command.model_dump(include={"tenant_id", "run_id", "step_id", "attempt"})


def case_evidence(version=1):
    return Evidence(ref=f"case://L-1@{version}", sha256=str(version) * 64)


def answer(command, **fields):
    observation = Observation(call=command.call, observed_at=START, **fields)
    return m.ToolObserved(**ids(command), observation=observation)


def opened(command, version=1, readers=("ada@example.com",), **more):
    return answer(
        command,
        output={
            "pack": "toy",
            "case_id": "L-1",
            "version": version,
            "body": {"readers": readers},
            **more,
        },
        evidence=[case_evidence(version)],
        basis=[Basis(kind="case", by="id", value="L-1", fingerprint=str(version))],
    )


def read(*calls):
    return Read(calls=[getattr(call, "request", call) for call in calls])


def conclusion(code="OVERDUE", evidence=None, draft=True):
    return Conclude(
        result={
            "decision": {"code": code, "explanation": "So it is."},
            "recommended_action": {"type": "remind"},
            "draft_notification": {"subject": "Overdue", "body": "Bring it back."}
            if draft
            else None,
            "evidence": [(evidence or case_evidence()).model_dump()],
        }
    )


class Play:
    """One run. `sent` holds the messages of the last event; `ledger` every entry so far."""

    def __init__(self, rules=RULES, **request):
        self.packs = {"toy": rules}
        self.now = START
        self.revocations, self.world = [], {}
        self.ledger, self.sent = [], []
        asked = InvestigationRequest(request_id="r", tenant_id="library", case_id="L-1", **request)
        self.run = new_run("run_1", asked, "tester", TRACEPARENT, START)
        self.apply(events.Requested())

    def apply(self, event):
        before = self.run.model_copy(deep=True)
        decision = decide(
            self.run,
            event,
            World(self.now, self.packs, APPROVAL_SECONDS, self.revocations, **self.world),
        )
        assert self.run == before, "decide changed its input"
        # As it is after being stored and loaded.
        self.run = type(before).model_validate_json(decision.run.model_dump_json())
        self.run.work.observations = decision.run.work.observations
        self.run.work.observed_bytes = decision.run.work.observed_bytes
        self.sent = list(decision.messages)
        self.ledger += decision.entries
        return decision

    def open(self, **case):
        self.apply(events.Admitted())
        self.apply(opened(self.sent[0], **case))
        return self

    def propose(self, proposal):
        (request,) = self.sent
        return self.apply(m.PlanProposed(**ids(request), proposal=proposal))

    def wait(self, seconds=None):
        """Let time pass, by default until the run's timer."""
        self.now = self.run.wake_at if seconds is None else self.now + timedelta(seconds=seconds)
        return self.apply(events.TimerFired())

    @property
    def outcome(self):
        return self.run.status, self.run.stop_reason

    @property
    def kinds(self):
        return [entry.kind for entry in self.ledger]
