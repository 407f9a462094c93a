"""Who may decide, with no server."""

from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest
from pydantic import ValidationError

from casewright_approval.approvals.lifecycle import Approval, ReviewerDecision, transition
from casewright_approval.reviewers.accounts import Account
from casewright_approval.rules.model import NO_RULES, Rules
from casewright_approval.rules.terms import ApprovalTerms
from casewright_cli.commands.approval_rules import read_rules
from casewright_cli.failure import BadUsage
from casewright_runtime.clock import now
from tests.approval.support import a_request

pytestmark = pytest.mark.quick

START = now()
ACCOUNTS = {
    login: Account(tenant_id="t", login=login, name=name, roles=roles, **more)
    for login, name, roles, more in [
        ("ada", "Ada L", ["approve", "senior"], {}),
        ("ada2", "Ada L", ["approve", "senior"], {}),
        ("bo", "Bo", ["approve"], {"money_limit": 100}),
        ("cy", "Cy", ["approve", "manager"], {}),
        ("di", "Di", ["approve", "senior"], {"disabled": True}),
        ("ed", "Ed", ["read", "senior"], {}),
    ]
}


def ruled(*rules, **more):
    return Rules(currency="usd", rules=[{"name": "r", **rule} for rule in rules], **more)


def outcomes(rules, *reviewers, outcome="approved", via="webhook", hours=0, **matter):
    """What each vote in turn comes to."""
    request, terms = (
        a_request(seconds=86400),
        ApprovalTerms(rules, ACCOUNTS, {"key_requester": "Robot"}),
    )
    approval = transition(Approval("a", "t", "r"), request, START, terms).approval
    approval, found = replace(approval, matter=replace(approval.matter, **matter)), []
    for reviewer in reviewers:
        verdict = ReviewerDecision(outcome, approval.digest, reviewer, None, via)
        step = transition(approval, verdict, START + timedelta(hours=hours), terms)
        approval = step.approval
        found.append(step.refusal.code if step.refusal else approval.status)
    return found


@pytest.mark.parametrize(
    ("amount", "currency", "expected"),
    [
        (Decimal(500), "usd", "approved"),
        (Decimal(500), None, "approved"),
        (Decimal("500.01"), "USD", "pending"),
        (Decimal(1), "EUR", "pending"),
        (None, None, "pending"),
    ],
)
def test_what_cannot_be_compared_is_above_the_threshold(amount, currency, expected):
    rules = ruled({"above": 500, "approvers": 2})
    assert outcomes(rules, "x", amount=amount, currency=currency) == [expected]


def test_every_rule_that_applies_must_be_met():
    rules = ruled(
        {"types": "Refund", "approvers": 2}, {"risk_at_least": "medium", "roles": "senior"}
    )
    assert outcomes(rules, "x") == ["approved"]
    assert outcomes(rules, "x", "bo", "ed", "ada", "ada2", type="refund", risk="high") == [
        "account_required",
        "reviewer_role_required",
        "reviewer_role_required",
        "pending",
        "approved",
    ]


def test_one_person_has_one_vote_however_they_are_written():
    found = outcomes(ruled({"approvers": 2}), "ada", " ADA ", "ada  l", "\uff41da", "x")
    assert found == ["pending"] * 4 + ["approved"]


def test_the_requester_may_reject_but_not_approve():
    refused = ["requester_may_not_approve"]
    assert outcomes(ruled(), "x", via="key_requester") == refused
    assert outcomes(ruled(), "robot") == refused
    assert outcomes(ruled(), "ADA", "Ada L", requested_by="reviewer:ada") == refused * 2
    assert outcomes(ruled(), "robot", outcome="rejected") == ["rejected"]
    assert outcomes(ruled(never_the_requester=False), "robot") == ["approved"]
    assert outcomes(NO_RULES, "robot", via="key_requester") == ["approved"]


def test_an_account_binds_its_reviewer_with_no_rules():
    assert outcomes(NO_RULES, "Di", outcome="rejected") == ["reviewer_disabled"]
    assert outcomes(NO_RULES, "Bo", amount=Decimal(100)) == ["approved"]
    assert outcomes(NO_RULES, "Bo", amount=Decimal(101)) == ["over_money_limit"]
    assert outcomes(NO_RULES, "Bo", channel="http") == ["over_money_limit"]
    assert outcomes(NO_RULES, "Bo") == ["approved"]
    assert outcomes(NO_RULES, "ed", via="console") == ["reviewer_role_required"]


def test_escalation_entitles_its_roles_for_its_own_rule_only():
    rule = {"roles": "senior", "escalate_after": "4h", "escalate_to": "manager"}
    assert outcomes(ruled(rule), "cy", hours=3) == ["reviewer_role_required"]
    assert outcomes(ruled(rule), "cy", hours=4) == ["approved"]
    assert outcomes(ruled(rule, {"roles": "senior"}), "cy", hours=4) == ["reviewer_role_required"]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"aprovers": 2}, "Did you mean 'approvers'"),
        ({"expire_after": 4}, "such as 90s"),
        ({"escalate_to": "manager"}, "needs escalate_after"),
        ({"escalate_after": "1d", "expire_after": "24h"}, "must be longer"),
        ({"above": "5"}, "needs a currency"),
        ({"above": "NaN"}, "finite"),
    ],
)
def test_a_mistake_in_a_rule_is_named(rule, message):
    with pytest.raises(ValidationError, match=message):
        Rules(rules=[{"name": "r", **rule}])


def test_a_rules_file_is_read_as_typed_or_refused_by_line(tmp_path):
    file = tmp_path / "rules.yaml"
    file.write_text("currency: nok\nrules:\n- {name: no, above: 0.10}\n", encoding="utf-16")
    [rule] = Rules(**read_rules(file)).rules
    assert (rule.name, rule.above) == ("no", Decimal("0.10"))
    for content, message in [("rules: [\n", "line 2"), ("", "holds no rules")]:
        file.write_text(content)
        with pytest.raises(BadUsage, match=message):
            read_rules(file)
