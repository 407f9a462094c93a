"""Rehearses the claims team on small desks. Recognition is scripted, as in `test_files`."""

from casewright_claims.planners import PLANNERS
from casewright_claims.rules import RULES
from casewright_claims.tools import TOOLS
from casewright_testing import Rehearsal, ScriptedModel
from tests.claims.memory_desk import POLICIES, table

CRITERIA = POLICIES.replace(
    "- id: home\n  version: 2-isles",
    """\
    - {code: MEDICAL_REPORT, name: Medical report, when: {region: wards}}
  escalate_when:
    - {name: Large loss, when: {amount: {gt: 50000}}}
    - {name: Arson, when: {cause: arson, amount: {gt: 500}}}
- id: home
  version: 2-isles""",
)


def desk(*texts, also=None, planners=PLANNERS, remember=False, **changes):
    files = {f"documents/H-1/scan{number}.txt": text for number, text in enumerate(texts)}
    files |= {"cases.csv": table({"cause": "flood", **changes}), "policies.yaml": CRITERIA}
    return Rehearsal((RULES, planners, TOOLS), files | (also or {}), remember=remember)


def team(rehearsal, case_id="H-1", **more):
    return rehearsal.investigate(case_id, mode="team", **more)


def with_model(agent):
    return {"contract.yaml": f"team: {{models: {{{agent}: default}}}}"}


def switched(agent, *replies, texts=(), send=False, **changes):
    rehearsal = desk(*texts, also=with_model(agent), **changes)
    return team(rehearsal, model=ScriptedModel(*replies), send=send)


def result_of(played):
    assert played.run.result, played.run.stop_detail
    return RULES.result.model_validate(played.run.result.model_dump())


def outcome(played):
    """All that the workflow would give too."""
    return played.run.status, result_of(played).model_dump(exclude={"team", "escalation"})


def calls_of(played, agent):
    return [(each.status, each.by) for each in played.run.agents if each.name == agent]
