"""Making a result of a finding."""

from casewright_contracts.observed import Observed
from casewright_contracts.runs import Decision, RecommendedAction
from casewright_support.logic.findings import TicketFinding
from casewright_support.logic.matters import understood, with_cautions
from casewright_support.logic.reply import compose
from casewright_support.types.result import Code, Judged, TicketResult, Wording
from casewright_support.types.ticket import Ticket

_ACTIONS = {
    Code.ROUTED: "route_to_team",
    Code.NO_REPLY_NEEDED: "no_action",
    Code.NEEDS_PERSON: "human_review",
    Code.INSUFFICIENT_EVIDENCE: "human_review",
    Code.IDENTITY_UNCLEAR: "human_review",
}
_REPLY = RecommendedAction(type="draft_notification", execution_policy="human_approval_required")


def result_of(
    seen: Observed,
    route: str,
    finding: TicketFinding,
    judged: Judged | None,
    wording: Wording | None = None,
) -> TicketResult:
    ticket, about = seen.case(Ticket), understood(seen, judged)
    draft = compose(ticket.ticket_id, finding, wording)
    if draft or judged or ticket.sent_by or ticket.characters_cut:
        finding = with_cautions(finding, seen, about, judged)
    action = _ACTIONS.get(finding.code)
    explanation = " ".join([finding.explanation, *finding.cautions])
    return TicketResult(
        decision=Decision(code=finding.code, explanation=explanation),
        recommended_action=RecommendedAction(type=action) if action else _REPLY,
        draft_notification=draft,
        evidence=(*seen.case_evidence, *finding.evidence),
        route=route,
        intent=about.intent,
        urgent=about.urgent,
        cautions=finding.cautions,
        order_id=finding.order.order_id if finding.order else None,
        refund=finding.refund,
        order_change=finding.order_change,
        wording=wording if draft else None,
        judged=judged,
    )
