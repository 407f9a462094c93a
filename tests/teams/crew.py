"""A team for the toy pack, and a desk that plays its run through `decide` by hand."""

from dataclasses import replace

from casewright_contracts import messages as m
from casewright_contracts.contract import Authority, team_contract
from casewright_contracts.handoffs import DELEGATE, Answer, Assignment, SupervisorDecision
from casewright_contracts.models import Grant, Spent
from casewright_contracts.observations import OPEN_CASE, Evidence, Observation, ToolCall
from casewright_contracts.proposals import AskModel, Delegate, Report
from casewright_contracts.teams import AgentContract, Team
from casewright_contracts.workspace import Note
from tests.support import toy_pack as toy
from tests.support.toy_pack import LOOK, PRY, answer, ids, read

CASE = toy.case_evidence().ref
SECRET = "The reader has a weak heart valve."
DIARY = Evidence(ref="diary://1", sha256="d" * 64, restricted=("medical",))
MODEL = "openai:big"
TOOLS = (OPEN_CASE, LOOK.name, PRY.name)
SHELVES = {"properties": {"shelf": {"type": "integer"}}, "additionalProperties": False}


def agent(name, **terms):
    return AgentContract(name=name, purpose="To help.", **terms)


def team(chief=None, **limits):
    lead = {
        "supervises": True,
        "delegable_tools": TOOLS,
        "clearance": ("medical",),
        "memory_scope": "tenant",
        "side_effect_level": "internal_write",
        "writes": ("finding", "decision"),
        "max_steps": 30,
        "can_handoff_to": ("finder", "nurse", "deputy", "ping", "pong", "clerk", "auditor"),
    }
    peer = {"requires_supervisor": False, "max_calls": 20}
    looks = (OPEN_CASE, LOOK.name)
    specialists = [
        agent("finder", allowed_tools=looks, output_schema=SHELVES, required_evidence=("case",)),
        agent("nurse", allowed_tools=(PRY.name,), clearance=("medical",)),
        agent(
            "deputy",
            supervises=True,
            allowed_tools=(OPEN_CASE,),
            delegable_tools=looks,
            writes=("decision",),
            can_handoff_to=("finder",),
        ),
        agent("ping", allowed_tools=TOOLS, can_handoff_to=("pong",), **peer),
        agent("pong", allowed_tools=TOOLS, can_handoff_to=("ping",), **peer),
        agent("clerk", after=("finder",)),
        agent("auditor", required_roles=("audit",)),
    ]
    return Team(agent("chief", **lead | (chief or {})), specialists, **limits)


def rules_for(team, models=(), **budgets):
    contract = team_contract(toy.CONTRACT.goal, Authority(allowed_tools=TOOLS))
    changes = {
        "budgets": contract.budgets.model_copy(update=budgets),
        "team": contract.team.model_copy(update={"models": dict.fromkeys(models, MODEL)}),
    }
    return replace(toy.RULES, team=team, contracts={"team": contract.model_copy(update=changes)})


TEAM = team()


def ask(name, task="Look.", **fields):
    words = {"reason": "Its job.", "state_summary": "A book is late.", "evidence_refs": (CASE,)}
    return Assignment(to_agent=name, task=task, **words | fields)


def hand(*asked, **more):
    return Delegate(assignments=[ask(a) if isinstance(a, str) else a for a in asked], **more)


def report(notes=(), **fields):
    return Report(answer=Answer(**{"output": {}} | fields), notes=notes)


def stand(stance, **fields):
    usual = {"content": f"It is {stance}.", "evidence_refs": (CASE,), "subject": "late"}
    return Note(stance=stance, **usual | fields)


def conclusion(status="ready_to_answer", conflicts=(), notes=(), **result):
    plain = toy.conclusion()
    decision = SupervisorDecision(final_status=status, conflicts=conflicts, rationale="So.")
    changes = {"supervision": decision, "notes": notes, "result": plain.result | result}
    return plain.model_copy(update=changes)


def said(request, proposal, cost):
    call = ToolCall(tool="ask_model", arguments={"slot": str(request.turn)})
    return m.PlanProposed(
        **ids(request),
        proposal=proposal,
        answers=[Observation(call=call, observed_at=toy.START, output={"model": MODEL})],
        spent=Spent(model=MODEL, calls=1, cost_usd=cost),
    )


class Crew(toy.Play):
    """`log` holds every message so far."""

    def __init__(self, team=TEAM, models=(), rules=None, **budgets):
        self.log = []
        rules = rules or rules_for(team, models, **budgets)
        super().__init__(rules, mode="team", notification_action="send_after_approval")

    def apply(self, event):
        decision = super().apply(event)
        self.log += decision.messages
        return decision

    def last(self, name, kind=m.RequestPlan):
        return [each for each in self.log if isinstance(each, kind) and each.agent == name][-1]

    def say(self, name, proposal):
        """Gives the name of the check that has refused it, if one has."""
        decision = self.apply(m.PlanProposed(**ids(self.last(name)), proposal=proposal))
        assert not decision.ignored
        return next((e.payload["by"].check for e in decision.entries if e.kind == "refused"), None)

    def look(self, name, call=None, titles=("Emma",), **fields):
        assert self.say(name, read(call or LOOK(number=1))) is None
        self.apply(answer(self.last(name, m.CallTool), output={"titles": titles}, **fields))

    def pry(self, name):
        self.look(name, PRY(), (SECRET,), evidence=[DIARY])

    def reserve(self, name, cost="0.10"):
        self.say(name, AskModel(grant=Grant(model=MODEL, cost_usd=cost)))
        return self.last(name)

    def results(self, name="root"):
        return [o.output for o in self.run.seen_by(name) if o.call.tool == DELEGATE]

    @property
    def statuses(self):
        return {name: each.status for name, each in self.run.work.agents.items() if each.parent}


def started(*asked, **options):
    crew = Crew(**options).open()
    assert crew.say("root", hand(*asked)) is None
    return crew
