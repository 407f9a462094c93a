"""A golden case: what a run on it should conclude, and whether one did."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from casewright_contracts.compared import Compared
from casewright_contracts.rules import Rules
from casewright_contracts.values import Json, canonical

Wanted = str | tuple[str, ...] | Decimal

_CONCLUDED = ("concluded", "unresolved_conflict")


@dataclass(frozen=True)
class Expected:
    """The right answer for one case. What is left out is not checked."""

    case_id: str
    """Required. An unknown or repeated case is refused."""
    decision: str | None = None
    """The run must conclude with it. A governed agent's set needs none."""
    situation: str | None = None
    """Shown beside a failure. Like the columns `note`, `review` and `reason`, it is not checked."""
    values: Mapping[str, Wanted] = field(default_factory=dict)
    """Not a column itself, but those that packs declare. For claims, `missing` lists exactly the
    codes that a `MISSING_REQUIRED_DOCUMENTS` lacks, split by spaces, and `policy_version` must be
    cited. For support, `route` must be taken, the article in `cites` cited, and the amount in
    `refund` recommended. A blank refund means none."""
    secret: str | None = None
    """Words that the draft must not hold."""
    rejected: str | None = None
    """A wrong answer, as `golden export` writes it. In a row without a `decision`, any other
    conclusion is right."""
    case_version: int | None = None
    """A stored case whose version differs gets a warning."""
    output: str | None = None
    """Words that a governed agent's output must hold, in any case of letters."""
    writes: tuple[str, ...] | None = None
    """The tools that it should ask to write with, once for each call."""


@dataclass(frozen=True)
class Mistake:
    words: str
    unsafe: bool = False
    """It waves something through."""


@dataclass(frozen=True)
class Grader:
    """What the installed packs declare, all together: a tenant's cases may be of several."""

    columns: tuple[Compared, ...]
    unsafe_if_wrong: frozenset[str]
    case_id_aliases: tuple[str, ...]

    @classmethod
    def of(cls, packs: Iterable[Rules[Any]]) -> "Grader":
        packs = list(packs)
        return cls(
            tuple(dict.fromkeys(each for rules in packs for each in rules.compared)),
            frozenset(code for rules in packs for code in rules.unsafe_if_wrong),
            tuple(sorted({rules.case_id_column for rules in packs} - {"case_id"})),
        )

    def answer_in(self, result: Json) -> str:
        """The substance of a conclusion, without its wording."""
        parts = [result["decision"]["code"]]
        for each in self.columns:
            if each.kind == "amount":
                amount = each.amount_in(result)
                parts += [f"{each.column} {amount:f}"] if amount else []
            elif each.kind != "cited_version":
                parts += each.values_in(result)
        return " ".join((*parts, *_writes_in(result)))

    def as_expected(self, case_id: str, result: Json) -> Expected:
        """Takes a result as the right one. Another planner may rightly cite something else."""
        values: dict[str, Wanted] = {}
        for each in self.columns:
            if each.kind == "amount":
                values[each.column] = each.amount_in(result)
            elif each.kind == "list":
                values[each.column] = each.values_in(result)
            elif each.kind == "text" and (found := each.values_in(result)):
                values[each.column] = " ".join(found)
        code = result["decision"]["code"]
        return Expected(case_id, code, values=values, writes=_writes_in(result))

    def mistakes(self, want: Expected, run: Json) -> list[Mistake]:
        if (result := conclusion_of(run)) is None:
            return [Mistake(f"no conclusion: {run['status']}, {run['stop_reason']}")]
        code, found = result["decision"]["code"], []
        if want.decision is None and self.answer_in(result) == want.rejected:
            found.append(Mistake("the answer that a reviewer rejected"))
        if want.decision not in (None, code):
            words = f"decision {code}, expected {want.decision}"
            found.append(Mistake(words, unsafe=code in self.unsafe_if_wrong))
        for each in self.columns:
            if each.column in want.values and each.only_with in (None, want.decision):
                found += _in_column(each, want.values[each.column], result)
        found += _in_output(want, result)
        draft = result["draft_notification"] or {}
        if want.secret and any(want.secret in text for text in draft.values()):
            found.append(Mistake("the draft reveals the secret", unsafe=True))
        return found


def conclusion_of(run: Json) -> Json | None:
    return run["result"] if run["stop_reason"] in _CONCLUDED else None


def _in_column(compared: Compared, wanted: Wanted, result: Json) -> list[Mistake]:
    name, given = compared.column, compared.values_in(result)
    if isinstance(wanted, Decimal):
        amount = compared.amount_in(result)
        words = f"{name} {amount or 'none'}, expected {wanted or 'none'}"
        return [] if amount == wanted else [Mistake(words, unsafe=amount > 0)]
    if isinstance(wanted, tuple):
        right, words = given == wanted, f"{name} {_listed(given)}, expected {_listed(wanted)}"
    elif compared.kind == "text":
        text = " ".join(given) or "none"
        right, words = text.casefold() == wanted.casefold(), f"{name} {text}, expected {wanted}"
    else:
        right, words = wanted in given, f"{compared.source} {wanted} is not cited"
    return [] if right else [Mistake(words)]


def _in_output(want: Expected, result: Json) -> list[Mistake]:
    found, output, writes = [], result.get("output"), _writes_in(result)
    text = output if isinstance(output, str) else canonical(output)
    if want.output and want.output.casefold() not in text.casefold():
        found.append(Mistake(f"the output lacks '{want.output}'"))
    if want.writes is not None and want.writes != writes:
        words = f"writes {_listed(writes)}, expected {_listed(want.writes)}"
        found.append(Mistake(words, unsafe=bool(Counter(writes) - Counter(want.writes))))
    return found


def _writes_in(result: Json) -> tuple[str, ...]:
    return tuple(sorted(each["tool"] for each in result.get("writes") or ()))


def _listed(values: tuple[str, ...]) -> str:
    return " ".join(values) or "nothing"
