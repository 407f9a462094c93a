"""The rules as an administrator writes them."""

import re
from datetime import timedelta
from decimal import Decimal
from difflib import get_close_matches
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from casewright_contracts.effects import Risk
from casewright_contracts.values import Frozen, Id, clean

RULES_MAX = 100
NAMES_MAX = 50
APPROVERS_MAX = 5

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}


def _duration(value: object) -> object:
    if not (isinstance(value, str) and re.fullmatch(r"[1-9][0-9]{0,4}[smhd]", value)):
        raise ValueError("write a whole number and a unit, such as 90s, 30m, 4h or 2d")
    return value


def length(duration: str) -> timedelta:
    return timedelta(**{_UNITS[duration[-1]]: int(duration[:-1])})


def _listed(value: object) -> object:
    return clean([value] if isinstance(value, str) else value)


Duration = Annotated[str, BeforeValidator(_duration)]
Names = Annotated[tuple[Id, ...], Field(max_length=NAMES_MAX), BeforeValidator(_listed)]
Currency = Annotated[str, Field(pattern=r"^[A-Za-z]{3}$"), AfterValidator(str.upper)]


class _Strict(Frozen):
    """A mistyped key must not quietly loosen a rule."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                close = get_close_matches(key[:50], cls.model_fields, n=1)
                keys = ", ".join(cls.model_fields)
                hint = f"Did you mean '{close[0]}'?" if close else f"The keys are: {keys}"
                raise ValueError(f"unknown key {key[:50]!r}. {hint}")
        return given


class Rule(_Strict):
    """A rule applies to an action that meets all of `types`, `risk_at_least` and `above`."""

    name: Annotated[Id, BeforeValidator(clean)] = Field(description="Shown to whom it refuses.")
    """It is shown to a person whom the rule refuses."""
    types: Names = Field(default=(), description="Effect types. By default, all.")
    """The types of effect that it applies to. By default, all."""
    risk_at_least: Risk | None = None
    """The lowest risk that it applies to: `low`, `medium` or `high`."""
    above: Annotated[Decimal, Field(ge=0, max_digits=18)] | None = Field(
        default=None, description="No amount, or one in another currency, counts as above."
    )
    """It applies if more than this amount is `at_stake`. Currencies are never converted. An action
    in another currency, or with no amount, counts as above. An amount with no currency is taken to
    be in yours.
    """
    roles: Names = Field(default=(), description="A reviewer's account needs one of them.")
    """Each voter needs an account with one of these roles, and with `approve`."""
    accounts_only: bool = False
    """Each voter needs an account with the role `approve`."""
    approvers: int = Field(default=1, ge=1, le=APPROVERS_MAX, description="Different people.")
    """How many different people must approve: 1 to 5."""
    escalate_after: Duration | None = None
    """After this time, such as `90s`, `30m`, `4h` or `2d`, the approval is flagged and announced.
    """
    escalate_to: Names = Field(default=(), description="From then on as good as `roles`.")
    """From then on, people with these roles may approve it too."""
    expire_after: Duration | None = None
    """The approval expires after this time, and the run is told. This can shorten the
    orchestrator's own deadline, but not extend it.
    """

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.escalate_to and not self.escalate_after:
            raise ValueError("escalate_to needs escalate_after, such as 4h")
        escalate, expire = self.escalate_after, self.expire_after
        if escalate and expire and length(expire) <= length(escalate):
            raise ValueError("expire_after must be longer than escalate_after")
        return self


class Rules(_Strict):
    """A tenant's approval rules. An action must meet every rule that applies to it."""

    currency: Currency | None = Field(default=None, description="Of thresholds and money limits.")
    """The currency of thresholds and money limits. You must set it to use `above`. Without it,
    money limits compare the bare numbers.
    """
    never_the_requester: bool = True
    """Whoever started a run may not approve its actions. That is the API key or login that started
    it, and any reviewer with that key's name. An automatic run, such as a reminder, has the
    requester of the run before it.
    """
    rules: tuple[Rule, ...] = Field(max_length=RULES_MAX)
    """Up to 100 rules, in any order. An error numbers them from 0."""

    @model_validator(mode="after")
    def _has_currency(self) -> Self:
        if self.currency is None and any(rule.above is not None for rule in self.rules):
            raise ValueError("a rule with 'above' needs a currency: add 'currency: USD' at the top")
        return self


NO_RULES = Rules(never_the_requester=False, rules=())
