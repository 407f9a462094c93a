"""Golden cases from what reviewers have approved, edited and rejected."""

from collections.abc import Sequence

from casewright.client import Client
from casewright_contracts.standing_approvals import STANDING
from casewright_contracts.values import Json
from casewright_evaluation.golden import answer_in, cited_in, missing_in, refund_in

COLUMNS = (
    "case_id",
    "case_version",
    "review",
    "decision",
    "missing",
    "policy_version",
    "route",
    "cites",
    "refund",
    "rejected",
    "reason",
)


def reviewed_cases(client: Client) -> list[dict[str, str]]:
    """A row for each case, from its latest run whose every action a person has decided."""
    by_run: dict[str, list[Json]] = {}
    for approval in client.items("approval", "/v1/approvals", limit=500):
        if not approval["replaced_by"]:
            by_run.setdefault(approval["run_id"], []).append(approval)
    rows: dict[str, dict[str, str]] = {}
    for approvals in by_run.values():
        if all(map(_is_a_persons_word, approvals)):
            rows.setdefault(approvals[0]["case_id"], _row(approvals))
    return [rows[case_id] for case_id in sorted(rows)]


def _is_a_persons_word(approval: Json) -> bool:
    standing = (approval["vouched_by"] or "").startswith(STANDING)
    return approval["status"] in ("approved", "rejected") and not standing


def _row(approvals: Sequence[Json]) -> dict[str, str]:
    case_id, result = approvals[0]["case_id"], approvals[0]["result"]
    row = dict.fromkeys(COLUMNS, "") | {
        "case_id": case_id,
        "case_version": dict(cited_in(result, "case")).get(case_id, ""),
    }
    if rejections := [each for each in approvals if each["status"] == "rejected"]:
        # A rejection says that this answer was wrong, but not which is right.
        reasons = (f"{each['action']['type']}: {each['reason'] or ''}" for each in rejections)
        return row | {
            "review": "rejected",
            "rejected": answer_in(result),
            "reason": " ".join(reasons),
        }
    refund = refund_in(result)
    return row | {
        "review": "edited" if any(each["replaces"] for each in approvals) else "approved",
        "decision": result["decision"]["code"],
        "missing": " ".join(missing_in(result)),
        "policy_version": _only({version for _, version in cited_in(result, "policy")}),
        "route": result.get("route") or "",
        "cites": _only({name for name, _ in cited_in(result, "knowledge")}),
        "refund": f"{refund:f}" if refund else "",
    }


def _only(values: set[str]) -> str:
    return values.pop() if len(values) == 1 else ""
