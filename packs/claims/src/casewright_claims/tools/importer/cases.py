"""Reading the table of cases."""

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cache

from casewright_claims.logic.letter import OTHER_NAMES
from casewright_claims.tools.importer.entries import TOO_LARGE, is_too_large
from casewright_claims.tools.importer.policies import Policies
from casewright_claims.tools.importer.when import fact_text
from casewright_claims.types.claim import OWN_FIELDS, Claim
from casewright_claims.types.policy import FactKind
from casewright_claims.types.text import bare, listing, one_line
from casewright_contracts.values import ID_LENGTH_MAX
from casewright_documents.model import BUILT_IN
from casewright_intake.columns import Column, Row
from casewright_intake.faults import Faults
from casewright_intake.layout import Layout
from casewright_intake.tables import read_table
from casewright_intake.text import encoding_doubts, quoted
from casewright_intake.words import fold, is_null, match_key, snake_case

_SEMICOLON = re.compile("[;；]")
_BAR = re.compile(r"[|\n]")
_COMMA = re.compile("[,，、]")


class ReceivedLists:
    def __init__(self, spellings: Set[str]) -> None:
        self._known = {*spellings, *map(bare, BUILT_IN)}

    def split(self, cell: str) -> tuple[str, ...]:
        """Sorted, so that listing them in another order is no change."""
        names = {
            one_line(name)
            for part in self._parts(cell, _SEMICOLON)
            for line in self._parts(part, _BAR)
            for name in self._at_commas(line)
        }
        return tuple(sorted(name for name in names if bare(name) and not is_null(name)))

    def is_unclear(self, name: str) -> bool:
        """Whether an entry that was left whole has a known document between its commas."""
        return not self._knows(name) and any(map(self._knows, _COMMA.split(name)))

    def is_unknown(self, name: str) -> bool:
        return not any(map(self._knows, [name, *_COMMA.split(name)]))

    def _parts(self, text: str, separator: re.Pattern[str]) -> list[str]:
        return [text] if self._knows(text) else separator.split(text)

    def _at_commas(self, text: str) -> Iterator[str]:
        # Splitting "Invoice, still to come" would count the invoice as received.
        parts = [part for part in self._parts(text, _COMMA) if bare(part)]
        yield from parts if all(map(self._knows, parts)) else [text]

    def _knows(self, name: str) -> bool:
        return bare(name) in self._known


VERSION_MAX = 1_000_000_000

_COLUMNS = (
    Column("case_id", "id", filled=True, key=True),
    Column("version", "integer"),
    Column("status"),
    Column("policy_id", "id", required=True),
    Column("policy_version", "id"),
    Column("incident_date", "date", required=True),
    Column("region", "id"),
    Column("claimant"),
    Column("claimant_email", "id"),
    Column("insured_ref", "id"),
    Column("received_documents"),
)
_HINTS = {
    "case_id": "claim id, claim reference, case reference, file id, claim, reference",
    "policy_id": "product, policy type, cover",
    "incident_date": "date of loss, loss date, accident date, date of accident, date of incident",
    "status": "claim status, case status",
    "claimant": "claimant name, customer, customer name, policyholder, insured, name",
    "claimant_email": "email, email address, customer email, contact email",
    "insured_ref": "registration, vehicle registration, reg, plate, licence plate, vin",
    "received_documents": "documents received, documents in, docs received, documents, docs",
    "amount": "claim amount, total claim amount, amount claimed, claimed",
    "injury": "injured, injuries, bodily injury",
}
"""What other systems call our columns, the likeliest first."""

_VAGUE = ("name", "date", "reference")
_USUAL_FACTS: dict[str, FactKind] = {"amount": "text", "injury": "text"}
_ANSWERS = frozenset({"none", "nil", "na"})
"""Words that mean a blank among numbers, but are answers in a column of text."""


@dataclass(frozen=True)
class Case:
    claim: Claim
    version: int
    line: int


def read_cases(
    name: str, content: bytes, layout: Layout, policies: Policies, noun: str
) -> tuple[list[Case], list[str]]:
    """The cases, and warnings about them."""
    kinds = {f: kind for f, kind in (_USUAL_FACTS | policies.kinds).items() if f not in OWN_FIELDS}
    columns = [*_COLUMNS, *(Column(f, kind, money=f == "amount") for f, kind in kinds.items())]
    columns = [replace(c, hints=_HINTS.get(c.name, c.name).split(", ")) for c in columns]
    columns, layout, names = _in_desk_words(columns, layout, noun)
    faults = Faults(name)
    lists = ReceivedLists(policies.spellings)
    split = cache(lists.split)
    cases = [
        Case(
            _claim(row, split(row.text("received_documents") or ""), kinds, names, noun),
            row.integer("version") or 1,
            row.line,
        )
        for row in read_table(name, content, columns, layout)
    ]
    for case in cases:
        _check_limits(case, faults)
    cases = _without_repeats(cases, faults)
    faults.raise_any()
    warnings = [
        *encoding_doubts(content, layout.encoding),
        *_unclear_lists(cases, lists),
        *_unknown_listings(cases, lists),
        *_unfilled_fields(cases, policies),
    ]
    if not cases:
        warnings.append("there are no cases below the header.")
    return cases, [f"{name}: {warning}" for warning in warnings]


def _in_desk_words(
    columns: Sequence[Column], layout: Layout, noun: str
) -> tuple[list[Column], Layout, dict[str, str]]:
    """Gives the columns their other names. Also gives the name that each field now goes by."""
    own = snake_case(noun)
    others: dict[str, Sequence[str]] = {**OTHER_NAMES, "claimant_email": ("email",)}
    names: dict[str, str] = {}
    if Claim(case_id="", case_noun=noun).is_claim:
        # In an insurer's export, a bare "Date" or "Name" may be many things.
        others = {ours: [n for n in them if n not in _VAGUE] for ours, them in others.items()}
    else:
        names = {ours: them[0] for ours, them in others.items()}
        others["case_id"] = (f"{own}_id", "id")
        others["incident_date"] = (f"{own}_date", *others["incident_date"])
        others["claimant"] = (*others["claimant"], "customer_name", "applicant_name")
        others["policy_id"] = ("product", "case_type", f"{own}_type")
    mapped = set(map(match_key, layout.columns.values()))
    facts = {column.name for column in columns}
    names = {ours: name for ours, name in names.items() if name not in facts | mapped}
    renamed = []
    standing_for: dict[str, str] = {}
    for column in columns:
        name, spellings = names.get(column.name, column.name), others.get(column.name, ())
        free = [each for each in (column.name, *spellings) if match_key(each) not in mapped]
        free.sort(key=lambda each: each in (*_VAGUE, "id"))
        renamed.append(replace(column, name=name, aliases=free))
        if column.name not in layout.columns:
            standing_for |= {each: name for each in spellings if each not in facts}
        standing_for[column.name] = name
    layout = replace(
        layout,
        columns={standing_for.get(key, key): header for key, header in layout.columns.items()},
        defaults={standing_for.get(key, key): text for key, text in layout.defaults.items()},
    )
    return renamed, layout, names


def _claim(
    row: Row,
    received: tuple[str, ...],
    kinds: Mapping[str, FactKind],
    names: Mapping[str, str],
    noun: str,
) -> Claim:
    values = {**row.others, **{field: row.values[field] for field in kinds}}
    facts = {field: fact_text(value) for field, value in values.items() if value is not None}
    return Claim.model_validate(
        {field: row.values[names.get(field, field)] for field in OWN_FIELDS}
        | {
            "case_noun": noun,
            "received_documents": received,
            "facts": {field: text for field, text in facts.items() if not _is_blank(text)},
        }
    )


def _is_blank(text: str) -> bool:
    return is_null(text) and fold(text) not in _ANSWERS


def _check_limits(case: Case, faults: Faults) -> None:
    ids = {"case_id": case.claim.case_id, "policy_id": (case.claim.policy_id or "").casefold()}
    for column, text in ids.items():
        if len(text) > ID_LENGTH_MAX:
            faults.add(case.line, f"an id has at most {ID_LENGTH_MAX} characters.", column)
    if not 0 < case.version <= VERSION_MAX:
        faults.add(case.line, f"a version is between 0 and {VERSION_MAX:,}.", "version")
    if is_too_large(case.claim):
        faults.add(case.line, f"the row holds {TOO_LARGE}. Remove the longest columns.")


def _without_repeats(cases: Sequence[Case], faults: Faults) -> list[Case]:
    by_id: dict[str, Case] = {}
    for case in cases:
        first = by_id.setdefault(case.claim.case_id, case)
        if (first.claim, first.version) != (case.claim, case.version):
            message = (
                f"{quoted(case.claim.case_id)} is also on line {first.line}, with other values."
                " Keep one of the two rows."
            )
            faults.add(case.line, message, "case_id")
    return list(by_id.values())


def _unclear_lists(cases: Sequence[Case], lists: ReceivedLists) -> Iterator[str]:
    is_unclear = cache(lists.is_unclear)
    lines = [str(c.line) for c in cases if any(map(is_unclear, c.claim.received_documents))]
    if lines:
        yield (
            f"received_documents on line {listing(lines)} has commas between documents and other"
            " words, so that entry counts as no document. Put `;` between documents."
        )


def _unknown_listings(cases: Sequence[Case], lists: ReceivedLists) -> Iterator[str]:
    first_lines: dict[str, int] = {}
    for case in cases:
        for name in case.claim.received_documents:
            first_lines.setdefault(name, case.line)
    unknown = [
        f"{quoted(n)} on line {line}" for n, line in first_lines.items() if lists.is_unknown(n)
    ]
    if unknown:
        yield (
            f"received_documents lists what no policy names, which counts as nothing:"
            f" {listing(unknown)}. Correct the entry, or add it to a document's `aliases`."
        )


def _unfilled_fields(cases: Sequence[Case], policies: Policies) -> Iterator[str]:
    filled = sorted({field for case in cases for field in case.claim.facts})
    for field in policies.kinds:
        if cases and all(case.claim.fact(field) is None for case in cases):
            close = difflib.get_close_matches(field, filled, n=1)
            hint = f" Did you mean `{close[0]}`?" if close else ""
            yield f"a policy's `when` tests `{field}`, but no case has a value for it.{hint}"
