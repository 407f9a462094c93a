"""Making a result of a finding."""

from casewright_contracts.observed import Observed
from casewright_contracts.runs import Decision, RecommendedAction
from casewright_support.logic.findings import Finding
from casewright_support.logic.reply import compose
from casewright_support.types.result import Code, TicketResult, Wording
from casewright_support.types.ticket import Ticket


def result_of(
    seen: Observed, route: str, finding: Finding, wording: Wording | None = None
) -> TicketResult:
    ticket = seen.case(Ticket)
    explanation = finding.explanation
    if ticket.characters_cut:
        explanation += f" The ticket is long: {ticket.characters_cut:,} characters were cut."
    draft = compose(ticket.ticket_id, finding, wording)
    return TicketResult(
        decision=Decision(code=finding.code, explanation=explanation),
        recommended_action=_action(finding),
        draft_notification=draft,
        evidence=(*seen.case_evidence, *finding.evidence),
        route=route,
        cautions=finding.cautions,
        order_id=finding.order.order_id if finding.order else None,
        refund=finding.refund,
        order_change=finding.order_change,
        wording=wording if draft else None,
    )


def _action(finding: Finding) -> RecommendedAction:
    if finding.code == Code.ROUTED:
        return RecommendedAction(type="route_to_team")
    if finding.code in (Code.INSUFFICIENT_EVIDENCE, Code.IDENTITY_UNCLEAR, Code.NEEDS_PERSON):
        return RecommendedAction(type="human_review")
    return RecommendedAction(type="draft_notification", execution_policy="human_approval_required")
