"""The work as a pack. Every proposal passes the gate, and every conclusion this verifier."""

import asyncio
import os
from collections.abc import Iterator, Mapping

from benchmarks.versus import work
from casewright_contracts.contract import Authority, Goal, Termination, workflow_contract
from casewright_contracts.effects import MAIL, Effect
from casewright_contracts.messages import RequestPlan
from casewright_contracts.observations import Evidence
from casewright_contracts.observed import Observed
from casewright_contracts.planners import Workflow
from casewright_contracts.proposals import Proposal
from casewright_contracts.rules import Rules
from casewright_contracts.runs import Decision, RecommendedAction, Result
from casewright_contracts.tools import (
    CASE,
    Desk,
    NewRecord,
    Reading,
    Scope,
    Tool,
    ToolArguments,
    Tools,
    ToolSpec,
)
from casewright_contracts.values import Frozen

MARKER = "chain.txt"
PLAN_SECONDS = "BENCH_PLAN_SECONDS"


class Case(Frozen):
    first: int


class Key(ToolArguments):
    key: int


class Row(Frozen):
    next: int
    fields: dict[str, str]


class Answer(Result):
    answer: str


READ_ROW = ToolSpec("read_row", "One row, which names the next.", Key, Row)


def _follow(seen: Observed) -> tuple[str, tuple[Evidence, ...]]:
    key, rows, evidence = seen.case(Case).first, [], seen.case_evidence
    for _ in range(work.READS):
        call = READ_ROW(key=key)
        rows.append(dict(seen.read(call)))
        key, evidence = rows[-1]["next"], (*evidence, *seen.evidence(call))
    return work.answer(rows), evidence


def _investigate(seen: Observed) -> Answer:
    answer, evidence = _follow(seen)
    return Answer(
        decision=Decision(code="FOLLOWED", explanation="All four rows were read."),
        recommended_action=RecommendedAction(type="none"),
        evidence=evidence,
        answer=answer,
    )


def _plan(request: RequestPlan) -> Proposal:
    return Workflow(_investigate)(request).model_copy(update={"rationale": work.WHY})


async def _plan_slowly(request: RequestPlan) -> Proposal:
    await asyncio.sleep(float(os.environ[PLAN_SECONDS]))
    return _plan(request)


def _verify(result: Answer, seen: Observed) -> Iterator[str]:
    if len(set(result.evidence)) != work.READS + 1:
        yield "Cite the case and each of its rows."


def _effects(result: Answer, seen: Observed) -> list[Effect]:
    mail = {"to": "desk@example.org", "subject": "The answer", "body": result.answer}
    return [Effect(type="send_answer", channel=MAIL, arguments=mail)]


async def _read_row(scope: Scope, wanted: Key) -> Reading[Row]:
    record = await scope.get("row", str(wanted.key))
    assert record
    return Reading(Row.model_validate(record.body), [record.evidence])


def _import_desk(files: Mapping[str, bytes]) -> Desk:
    keys = range(work.ROWS)
    cases = [NewRecord(kind=CASE, id=f"B-{n}", body={"first": work.first_key(n)}) for n in keys]
    return Desk([*cases, *(NewRecord(kind="row", id=str(n), body=work.row(n)) for n in keys)])


# With 10,000 runs at work, a step waits longer for its turn than the usual lease lasts.
_CONTRACT = workflow_contract(
    Goal(type="follow_rows", success="four rows are read"),
    Authority(allowed_tools=(READ_ROW.name,)),
).model_copy(update={"termination": Termination(step_seconds=60)})

RULES = Rules(
    version="1",
    case=Case,
    result=Answer,
    tools=[READ_ROW],
    contracts={"workflow": _CONTRACT},
    escalating=frozenset(),
    verify=_verify,
    effects=_effects,
)
PLANNERS = {"workflow": _plan_slowly if os.environ.get(PLAN_SECONDS) else _plan}
TOOLS = Tools(
    recognises=lambda paths: MARKER in paths,
    expects=MARKER,
    wants=lambda path: path == MARKER,
    import_desk=_import_desk,
    tools=[Tool(READ_ROW, _read_row)],
)
