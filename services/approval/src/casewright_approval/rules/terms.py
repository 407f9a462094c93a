"""What the rules ask of one approval, and who may decide it. All of it is pure."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Literal
from unicodedata import normalize

from casewright_approval.reviewers.accounts import Account
from casewright_approval.rules.model import NO_RULES, Rule, Rules, length
from casewright_contracts.approvals import REVIEWER, Vote
from casewright_contracts.effects import MAIL, RISKS, Risk
from casewright_runtime.roles import Role

CONSOLE = "console"


@dataclass(frozen=True)
class RuleSubject:
    """What the rules go by. An empty type is unknown, and every rule's `types` take it in."""

    type: str
    channel: str
    risk: Risk
    amount: Decimal | None
    currency: str | None
    requested_by: str
    requested_at: datetime
    asked_until: datetime


@dataclass(frozen=True)
class Objection:
    code: Literal[
        "reviewer_disabled",
        "account_required",
        "reviewer_role_required",
        "requester_may_not_approve",
        "over_money_limit",
    ]
    detail: str


def folded(name: str) -> str:
    return " ".join(normalize("NFKC", name).casefold().split())


@dataclass(frozen=True)
class ApprovalTerms:
    """A tenant's rules, with what is known of the people concerned."""

    rules: Rules = NO_RULES
    accounts: Mapping[str, Account] = field(default_factory=dict)
    """By folded login."""
    key_names: Mapping[str, str] = field(default_factory=dict)

    def votes_needed(self, matter: RuleSubject) -> int:
        return max((rule.approvers for rule in self._applying(matter)), default=1)

    def asks_for_people(self, matter: RuleSubject) -> bool:
        """A rule says who must look at it, so no standing approval will do."""
        return any(r.approvers > 1 or r.roles or r.accounts_only for r in self._applying(matter))

    def escalates_at(self, matter: RuleSubject) -> datetime | None:
        waits = [length(r.escalate_after) for r in self._applying(matter) if r.escalate_after]
        return matter.requested_at + min(waits) if waits else None

    def expires_at(self, matter: RuleSubject) -> datetime:
        waits = [length(r.expire_after) for r in self._applying(matter) if r.expire_after]
        return min([matter.asked_until, *(matter.requested_at + wait for wait in waits)])

    def objection(self, matter: RuleSubject, vote: Vote, now: datetime) -> Objection | None:
        """A vote is checked against the rules, and against the account whose login is `reviewer`.

        That account's `disabled` and `money_limit` apply even without rules. An action in another
        currency or with no amount is over any limit, except for a mail with no amount.

        Rejecting needs the same account and roles as approving. The requester may reject, and so
        may a reviewer who is over their limit.
        """
        name, account = vote.reviewer, self.accounts.get(folded(vote.reviewer))
        if account and account.disabled:
            return Objection("reviewer_disabled", f"The account of {name} is disabled.")
        demanding = [rule for rule in self._applying(matter) if rule.roles or rule.accounts_only]
        if demanding and account is None:
            return Objection(
                "account_required",
                f"The rule '{demanding[0].name}' asks for a reviewer with an account, and "
                f"'{name}' is the login of none.",
            )
        held = set(account.roles if account else ())
        if (demanding or vote.vouched_by == CONSOLE) and Role.APPROVE not in held:
            return Objection("reviewer_role_required", f"{name} lacks the role 'approve'.")
        for rule in demanding:
            if rule.roles and held.isdisjoint(roles := _entitled(rule, matter, now)):
                return Objection(
                    "reviewer_role_required",
                    f"The rule '{rule.name}' asks for the role {' or '.join(roles)}, "
                    f"which {name} lacks.",
                )
        # A rejection sends and spends nothing.
        return (
            self._against_approving(matter, vote, account) if vote.outcome == "approved" else None
        )

    def same_person(self, one: str, other: str) -> bool:
        """Names are compared without letter case or surrounding spaces.

        An account's login and its full name are one person. Two accounts are two people, even if
        they bear one name.
        """
        if folded(one) in self.accounts and folded(other) in self.accounts:
            return folded(one) == folded(other)
        return not self._names(one).isdisjoint(self._names(other))

    def counted(
        self, matter: RuleSubject, votes: Iterable[Vote], now: datetime
    ) -> tuple[Vote, ...]:
        """The votes, each marked by whether it is allowed now and is that person's first."""
        marked: list[Vote] = []
        for vote in votes:
            counts = not self.objection(matter, vote, now) and not self.has_voted(vote, marked)
            marked.append(vote.model_copy(update={"counts": counts}))
        return tuple(marked)

    def has_voted(self, vote: Vote, earlier: Iterable[Vote]) -> bool:
        alike = (each for each in earlier if each.counts and each.outcome == vote.outcome)
        return any(self.same_person(each.reviewer, vote.reviewer) for each in alike)

    def _against_approving(
        self, matter: RuleSubject, vote: Vote, account: Account | None
    ) -> Objection | None:
        if self.rules.never_the_requester and self._is_requester(matter.requested_by, vote):
            return Objection(
                "requester_may_not_approve",
                f"{vote.reviewer}, or the API key in use, asked for this investigation. "
                "Someone else must approve it.",
            )
        limit = account.money_limit if account else None
        # Or nobody with a limit could approve a plain letter.
        plain_letter = matter.amount is None and matter.channel == MAIL
        if limit is None or plain_letter or not self._above(matter, limit):
            return None
        return Objection(
            "over_money_limit",
            f"{vote.reviewer} may approve up to {_money(limit, self.rules.currency)}, "
            f"and {_money(matter.amount, matter.currency)} is at stake.",
        )

    def _is_requester(self, requested_by: str, vote: Vote) -> bool:
        if requested_by.startswith(REVIEWER):
            return self.same_person(requested_by.removeprefix(REVIEWER), vote.reviewer)
        key_name = self.key_names.get(requested_by)
        named_alike = key_name is not None and folded(key_name) in self._names(vote.reviewer)
        return named_alike or vote.vouched_by == requested_by

    def _names(self, reviewer: str) -> set[str]:
        account = self.accounts.get(folded(reviewer))
        return {folded(reviewer), folded(account.name if account else reviewer)}

    def _applying(self, matter: RuleSubject) -> list[Rule]:
        return [
            rule
            for rule in self.rules.rules
            if (
                not rule.types
                or not matter.type
                or matter.type.casefold() in map(str.casefold, rule.types)
            )
            and RISKS.index(matter.risk) >= RISKS.index(rule.risk_at_least or RISKS[0])
            and (rule.above is None or self._above(matter, rule.above))
        ]

    def _above(self, matter: RuleSubject, line: Decimal) -> bool:
        """What cannot be compared is above."""
        ours, theirs = self.rules.currency, matter.currency
        foreign = bool(ours and theirs and theirs.upper() != ours)
        return matter.amount is None or foreign or matter.amount > line


def _money(amount: Decimal | None, currency: str | None) -> str:
    return "an unknown amount" if amount is None else f"{amount} {currency or ''}".strip()


def _entitled(rule: Rule, matter: RuleSubject, now: datetime) -> tuple[str, ...]:
    late = rule.escalate_after and matter.requested_at + length(rule.escalate_after) <= now
    return rule.roles + rule.escalate_to if late else rule.roles
