"""Golden cases from what reviewers have approved, edited and rejected."""

from collections.abc import Sequence

from casewright.client import Client
from casewright_contracts.compared import Compared, cited_in
from casewright_contracts.standing_approvals import STANDING
from casewright_contracts.values import Json
from casewright_evaluation.golden import Grader


def header(grader: Grader) -> list[str]:
    declared = (each.column for each in grader.columns)
    return ["case_id", "case_version", "review", "decision", *declared, "rejected", "reason"]


def reviewed_cases(client: Client, grader: Grader) -> list[dict[str, str]]:
    """Each case gets a row from its latest run whose actions were all decided by people, and not by
    a standing approval. Cases that needed no approval are left out.

    An approved or edited answer is taken as right. For a rejected one, only `rejected` and `reason`
    are filled, so add the right decision yourself.
    """
    by_run: dict[str, list[Json]] = {}
    for approval in client.items("approval", "/v1/approvals", limit=500):
        if not approval["replaced_by"]:
            by_run.setdefault(approval["run_id"], []).append(approval)
    rows: dict[str, dict[str, str]] = {}
    for approvals in by_run.values():
        if all(map(_is_a_persons_word, approvals)):
            rows.setdefault(approvals[0]["case_id"], _row(approvals, grader))
    return [rows[case_id] for case_id in sorted(rows)]


def _is_a_persons_word(approval: Json) -> bool:
    standing = (approval["vouched_by"] or "").startswith(STANDING)
    return approval["status"] in ("approved", "rejected") and not standing


def _row(approvals: Sequence[Json], grader: Grader) -> dict[str, str]:
    case_id, result = approvals[0]["case_id"], approvals[0]["result"]
    row = dict.fromkeys(header(grader), "") | {
        "case_id": case_id,
        "case_version": dict(cited_in(result, "case")).get(case_id, ""),
    }
    if rejections := [each for each in approvals if each["status"] == "rejected"]:
        # A rejection says that this answer was wrong, but not which is right.
        reasons = (f"{each['action']['type']}: {each['reason'] or ''}" for each in rejections)
        return row | {
            "review": "rejected",
            "rejected": grader.answer_in(result),
            "reason": " ".join(reasons),
        }
    return row | {
        "review": "edited" if any(each["replaces"] for each in approvals) else "approved",
        "decision": result["decision"]["code"],
        **{each.column: _cell(each, result) for each in grader.columns},
    }


def _cell(compared: Compared, result: Json) -> str:
    if compared.kind == "amount":
        return f"{amount:f}" if (amount := compared.amount_in(result)) else ""
    values = compared.values_in(result)
    # Of several citations, nobody has said which one matters.
    return "" if compared.kind.startswith("cited") and len(values) > 1 else " ".join(values)
