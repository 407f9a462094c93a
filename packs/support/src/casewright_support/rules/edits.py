"""What a reviewer's edit, or a handler's own letter, may not say."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from casewright_contracts.effects import KnownEffect, Mail
from casewright_contracts.observed import Observed
from casewright_contracts.runs import Draft
from casewright_support.types.order import CHANGE_ORDER, ISSUE_REFUND
from casewright_support.types.result import Code, TicketResult

_NUMBER = re.compile(r"\d{3,}")
_AMOUNT = re.compile(r"\d+(?:[.,]\d{1,3})?")
_CLAUSE_END = re.compile(r"[.!?,;:](?:\s|$)|\n\s*\n|\b(?:and|but|so)\b")
_NOT_YET = re.compile(
    r"\b(?:not|never|cannot|no|if|once|when|whether|until|as soon as|will|would|can|could|should"
    r"|be|being|want)\b|n't|'ll"
)
_MONEY = r"\b(?:refund|reimbursement|credit(?! card)|money|amount)"
_MADE = (
    r"\b(?:issued|processed|made|sent|paid|returned|reversed|transferred|completed?|done|given"
    r"|gone through|went through|on its way|back (?:in|on))\b"
)
_CHANGED = r"\b(?:changed|updated|corrected)\b"
_PROMISE = re.compile(r"\b(?:refund|reimburs|repa[iy]|money back)")
_CLAIMS = {
    "refund": re.compile(
        r"\b(?:refunded|reimbursed|repaid|credited|reversed)\b|\bpaid\b.{0,40}?\bback\b"
        rf"|{_MONEY}.{{0,80}}?{_MADE}|{_MADE}.{{0,40}}?{_MONEY}"
    ),
    "cancellation": re.compile(
        rf"\bcancell?ed\b|cancell?ation.{{0,80}}?(?:{_MADE}|confirmed)"
        rf"|(?:{_MADE}|\bconfirm).{{0,40}}?cancell?ation"
    ),
    "change of address": re.compile(rf"address.{{0,80}}?{_CHANGED}|{_CHANGED}.{{0,40}}?address"),
}
_STATUS = {
    "pending": "still waits for approval",
    "approved": "has not gone through yet",
    "unknown": "has an unknown outcome",
    "failed": "has failed",
    "rejected": "was rejected",
    "expired": "has expired",
}


def check_edit(mail: Mail, result: TicketResult, seen: Observed) -> Iterator[str]:
    draft = result.draft_notification
    before = f"{draft.subject}\n{draft.body}" if draft else ""
    after = f"{mail.subject}\n{mail.body}"
    unclear = result.decision.code == Code.IDENTITY_UNCLEAR
    if unclear and set(_NUMBER.findall(after)) - set(_NUMBER.findall(before)):
        yield "The sender may not own the order, so the reply can add no number, date or amount."


def check_claims(letter: Draft, known: Sequence[KnownEffect]) -> Iterator[str]:
    """An edit or a handler's own letter may not claim what has not happened.

    That covers a refund, a cancellation or a change of address that is waiting, unknown, failed,
    rejected or expired. Nor may a reply promise the refund that waits beside it. These checks use
    lists of English words, so the reviewer should still read the mail.
    """
    # A withdrawn effect says nothing: the shop may have done the same by itself.
    text = f"{letter.subject}\n\n{letter.body}".casefold().replace("\u2019", "'")
    clauses = [" ".join(each.split()) for each in _CLAUSE_END.split(text)]
    for effect in known:
        kind = _kind(effect)
        if kind is None or effect.status not in _STATUS or effect.settled:
            continue
        done = [each for each in known if _kind(each) == kind and each.status == "delivered"]
        claims = [each for each in clauses if _states(each, _CLAIMS[kind])]
        if any(not done or _is_about(each, effect, done) for each in claims):
            yield (
                f"The text says that the {kind} has happened, but it {_STATUS[effect.status]}."
                " Leave that out or, if it was done by hand, settle its run first."
            )
        elif kind == "refund" and effect.beside and not done and _PROMISE.search(text):
            yield "The reply must not promise the refund, which has an approval of its own."


def _states(clause: str, claim: re.Pattern[str]) -> bool:
    found = claim.search(clause)
    return bool(found and not _NOT_YET.search(clause[: found.end()]))


def _kind(effect: KnownEffect) -> str | None:
    if effect.type == CHANGE_ORDER:
        is_address = effect.arguments.get("change") == "address"
        return "change of address" if is_address else "cancellation"
    return "refund" if effect.type == ISSUE_REFUND else None


def _is_about(claim: str, effect: KnownEffect, done: Sequence[KnownEffect]) -> bool:
    """Of several refunds, only its amount tells which one is meant."""
    named = {Decimal(each.replace(",", ".")) for each in _AMOUNT.findall(claim)}
    return _amount(effect) in named - set(map(_amount, done))


def _amount(effect: KnownEffect) -> Decimal | None:
    return Decimal(effect.arguments["amount"]) if "amount" in effect.arguments else None
