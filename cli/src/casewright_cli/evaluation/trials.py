"""Takes golden cases through modes and models, as trials, and scores them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from casewright.client import Client
from casewright_cli import packs
from casewright_cli.desks.investigate import investigate_all
from casewright_cli.evaluation.golden_files import GoldenSet, installed_grader
from casewright_cli.failure import BadUsage, Failure
from casewright_cli.views.output import note
from casewright_contracts.compared import cited_in
from casewright_contracts.runs import Faults
from casewright_contracts.values import Json, canonical
from casewright_evaluation.attempts import Attempt
from casewright_evaluation.golden import Grader, conclusion_of
from casewright_evaluation.scores import Score
from casewright_evaluation.scoring import Series, score

WORKFLOW: Json = {"mode": "workflow", "model": None}
NAMED_MAX = 20


@dataclass(frozen=True)
class EvaluationPlan:
    contenders: Sequence[Json]
    """The fields of each one's requests."""
    repeats: int
    faults: Faults | None
    at_once: int


def evaluate(client: Client, golden: GoldenSet, plan: EvaluationPlan) -> list[Score]:
    """The workflow always runs, as the others are compared with it. Or the mode in its place."""
    workflow = _series(client, golden, plan, WORKFLOW)
    used = {attempt.conduct.pack for attempt in workflow.attempts}
    rules = packs.rules()
    if lacking := sorted(pack for pack in used if pack and pack not in rules):
        raise Failure(f"The pack '{lacking[0]}' is not installed here. Install it.")
    escalating = {code for pack in used if pack for code in rules[pack].escalating}
    warnings = [*golden.warnings, *_doubts(workflow, golden.grader)]
    usual = WORKFLOW | {"mode": workflow.mode}
    contenders = {canonical(c): c for c in (usual if c == WORKFLOW else c for c in plan.contenders)}
    series = (
        workflow if c == usual else _series(client, golden, plan, c) for c in contenders.values()
    )
    return [score(each, workflow, escalating, plan.faults, warnings) for each in series]


def workflows_answers(client: Client, case_ids: Sequence[str], at_once: int) -> GoldenSet:
    runs = investigate_all(client, case_ids, WORKFLOW | {"trial": {"kind": "evaluation"}}, at_once)
    grader, cases = installed_grader(), []
    for run in runs:
        if (result := conclusion_of(run)) is None:
            raise Failure(
                f"The workflow has no answer for {run['case_id']}: {run['stop_detail']} "
                "Give the answers with --expected."
            )
        cases.append(grader.as_expected(run["case_id"], result))
    warning = (
        "No --expected was given, so the workflow's own answers are the key. "
        "Success here is agreement with the workflow, and says nothing of who is right."
    )
    return GoldenSet("the workflow's answers", cases, [warning], grader)


def refuse_unknown(golden: GoldenSet, unknown: Collection[str], where: str) -> None:
    if unknown:
        raise BadUsage(
            f"{golden.name} names unknown cases, which {where} does not hold: {named(unknown)}. "
            "Correct their ids, or remove their rows."
        )


def named(ids: Collection[str]) -> str:
    more = f" and {len(ids) - NAMED_MAX} more" if len(ids) > NAMED_MAX else ""
    return ", ".join(sorted(ids)[:NAMED_MAX]) + more


def _series(client: Client, golden: GoldenSet, plan: EvaluationPlan, fields: Json) -> Series:
    case_ids, attempts = [case.case_id for case in golden.cases], list[Attempt]()
    for repeat in range(plan.repeats):
        name = " with ".join(filter(None, (fields["mode"], fields["model"])))
        note(f"Running {name}, {repeat + 1} of {plan.repeats}.")
        trial: Json = {"kind": "evaluation"}
        if plan.faults:
            trial["faults"] = plan.faults.model_dump() | {"seed": plan.faults.seed + repeat}
        runs = investigate_all(client, case_ids, fields | {"trial": trial}, plan.at_once)
        unknown = [run["case_id"] for run in runs if run["stop_reason"] == "case_not_found"]
        refuse_unknown(golden, unknown, f"the tenant {runs[0]['tenant_id']}")
        pairs = zip(golden.cases, runs, strict=True)
        attempts += (Attempt.judged(client, golden.grader, *pair) for pair in pairs)
    modes = {attempt.run["mode"] for attempt in attempts}
    return Series(modes.pop() if len(modes) == 1 else fields["mode"], fields["model"], attempts)


def _doubts(workflow: Series, grader: Grader) -> Iterator[str]:
    """Where the golden set may not fit the cases as they now are."""
    results = [(a.expected, a.run["result"]) for a in workflow.attempts if a.run["result"]]
    if changed := {
        want.case_id
        for want, result in results
        for case_id, version in cited_in(result, "case")
        if case_id == want.case_id and want.case_version and version != str(want.case_version)
    }:
        yield f"These cases have changed since their answers were given: {named(changed)}."
    for each in grader.columns:
        unchecked = (r for want, r in results if want.decision and each.column not in want.values)
        if each.kind == "amount" and any(map(each.amount_in, unchecked)):
            yield f"Amounts are recommended but not checked. Add a column `{each.column}`."
