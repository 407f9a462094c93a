"""Reading the table of cases. What it has no column for stays as it is stored."""

import difflib
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache

from casewright_claims.tools.importer import statuses
from casewright_claims.tools.importer.conditions import fact_text
from casewright_claims.tools.importer.matching import Matching
from casewright_claims.tools.importer.policies import Policies
from casewright_claims.tools.importer.received import ReceivedLists
from casewright_claims.tools.importer.settings import Settings
from casewright_claims.tools.importer.yaml_mapping import TOO_LARGE, is_too_large
from casewright_claims.types.claim import OWN_FIELDS, Claim
from casewright_claims.types.text import bare, listing
from casewright_contracts.imports import TableUse
from casewright_contracts.tools import CASE, Stored
from casewright_contracts.values import ID_LENGTH_MAX, Json
from casewright_documents.periods import in_words
from casewright_intake.columns import Row
from casewright_intake.faults import Faults
from casewright_intake.table_parsing.headers import as_yaml
from casewright_intake.tables import read_rows
from casewright_intake.text import quoted
from casewright_intake.words import fold, is_null, snake_case

VERSION_MAX = 1_000_000_000

STATUS_AS_WRITTEN = "status_as_written"
"""The fact that keeps a status such as `Settled`, which the case has as `closed`."""

_ANSWERS = frozenset({"none", "nil", "na"})
"""Words that mean a blank among numbers, but are answers in a column of text."""

_NO_REFERENCE = re.compile(
    r"0+|x+|tb[acd]|tobe(?:confirmed|advised)|pending|awaited|missing|unk|nk|na|unbekannt"
    r"|no(?:reg|ref|plate)?|not(?:known|available|applicable|provided|given|recorded)"
)


@dataclass(frozen=True)
class ImportedCase:
    claim: Claim
    version: int
    line: int


@dataclass(frozen=True)
class CasesRead:
    cases: list[ImportedCase]
    earlier: Mapping[str, Json]
    """The stored bodies of those that exist."""
    use: TableUse
    warnings: list[str]


def read_cases(
    matching: Matching,
    settings: Settings,
    stored: Stored,
    cleared: Collection[str] = (),
    is_sample: Callable[[Json], bool] = lambda body: False,
) -> CasesRead:
    """`cleared` are fields that the table has no column for, and that must not stay. Nor does
    anything stay of a sample case whose id a real one takes."""
    table, faults = matching.table, Faults(matching.table.name)
    rows = read_rows(table, list(matching.by_field.values()), matching.layout)
    _refuse_unclear_statuses(rows, settings, faults)
    earlier = stored.bodies(CASE, {row.text("case_id") or "" for row in rows})
    kept = {case_id: body for case_id, body in earlier.items() if not is_sample(body)}
    maker = _ClaimMaker(matching, settings, cleared)
    cases = [
        ImportedCase(maker.claim(row, kept), row.integer("version") or 1, row.line) for row in rows
    ]
    for case in cases:
        _check_limits(case, faults)
    cases = _without_repeats(cases, faults)
    faults.raise_any()
    warnings = [
        *_unknown_statuses(cases, settings),
        *_unclear_lists(cases, maker.lists),
        *_unknown_listings(cases, maker.lists),
        *_unfilled_fields(cases, settings.policies),
    ]
    if not cases:
        warnings.append("there are no cases below the header.")
    use = _with_readings(matching, rows).model_copy(
        update={"notes": tuple(_notes(matching, rows, maker.left_out, kept))}
    )
    return CasesRead(cases, earlier, use, [f"{table.name}: {each}" for each in warnings])


class _ClaimMaker:
    def __init__(self, matching: Matching, settings: Settings, cleared: Collection[str]) -> None:
        self.lists = ReceivedLists(settings.policies.spellings)
        self._split = cache(self.lists.split)
        self._is_closed = cache(lambda status: statuses.is_closed(status, settings.statuses))
        self._matching = matching
        self._noun = settings.noun
        self.left_out = [
            field
            for field in matching.by_field
            if field not in (*matching.positions, *cleared, "version")
            and not matching.has_default(field)
        ]
        given = {*matching.by_field} - {*self.left_out}
        self._replaced = {*given, *cleared, *map(snake_case, matching.table.header.cells)}
        if "status" in given:
            self._replaced.add(STATUS_AS_WRITTEN)

    def claim(self, row: Row, earlier: Mapping[str, Json]) -> Claim:
        columns = self._matching.by_field
        values = {**row.others, **{field: row.values[field] for field in self._matching.kinds}}
        texts = {field: fact_text(value) for field, value in values.items() if value is not None}
        facts = {field: text for field, text in texts.items() if not _is_blank(text)}
        body: Json = {field: row.values[columns[field].name] for field in OWN_FIELDS}
        body["received_documents"] = self._split(row.text("received_documents") or "")
        if _is_no_reference(body["insured_ref"]):
            body["insured_ref"] = None
        if (status := body["status"]) and bare(status) != "closed" and self._is_closed(status):
            body["status"], facts[STATUS_AS_WRITTEN] = "closed", status
        if before := earlier.get(body["case_id"]):
            body |= {field: before[field] for field in self.left_out if field in before}
            if "policy_version" in self.left_out and body["policy_id"] != before["policy_id"]:
                body["policy_version"] = None
            facts |= {
                field: text
                for field, text in before["facts"].items()
                if field not in self._replaced and field not in row.others
            }
        body["policy_id"] = body["policy_id"] or self._matching.only_policy
        return Claim.model_validate(body | {"case_noun": self._noun, "facts": facts})


def _is_no_reference(text: str | None) -> bool:
    return bool(text and _NO_REFERENCE.fullmatch(bare(text)))


def _refuse_unclear_statuses(rows: Sequence[Row], settings: Settings, faults: Faults) -> None:
    first_lines = {row.text("status") or "": row.line for row in reversed(rows)}
    for status, line in first_lines.items():
        if statuses.is_closed(status, settings.statuses) is None:
            message = (
                f"it is not clear whether {quoted(status)} is open or closed. Put this in"
                f" {settings.layout.file}, with `closed` if it is:\n"
                f"{statuses.KEY}:\n  {as_yaml(status)}: open"
            )
            faults.add(line, message, "status")


def _with_readings(matching: Matching, rows: Sequence[Row]) -> TableUse:
    """Shows each column of dates or numbers by a value that could be misread."""
    readings = {}
    for field, position in matching.positions.items():
        column = matching.by_field[field]
        if column.kind not in ("date", "decimal"):
            continue
        values = (row.values[column.name] for row in rows)
        pairs = zip(matching.table.cells(position), values, strict=True)
        filled = [(cell, value) for cell, value in pairs if cell and value is not None]
        tricky = (p for p in filled if isinstance(p[1], date) and p[1].month != p[1].day <= 12)
        if example := next(tricky, None) or max(filled, key=lambda p: len(p[0]), default=None):
            cell, value = example
            read = in_words(value) if isinstance(value, date) else fact_text(value)
            readings[field] = f"{cell} is read as {read}"
    use = matching.use()
    columns = (
        c.model_copy(update={"reading": readings.get(c.field or "", "")}) for c in use.columns
    )
    return use.model_copy(update={"columns": tuple(columns)})


def _notes(
    matching: Matching, rows: Sequence[Row], left_out: Sequence[str], earlier: Mapping[str, Json]
) -> Iterator[str]:
    if matching.only_policy:
        yield f"No column names a policy, so new cases get the only one: {matching.only_policy}."
    for field, value in matching.layout.defaults.items():
        yield f"Where {field} is not given, it is {quoted(value)}."
    references = {row.text(matching.by_field["insured_ref"].name) or "" for row in rows}
    if blanks := sorted(filter(_is_no_reference, references)):
        yield f"Taken as no reference: {listing(map(quoted, blanks))}."
    kept = [
        matching.by_field[field].name
        for field in left_out
        if any(body.get(field) or body["facts"].get(field) for body in earlier.values())
        and not (field == "policy_id" and matching.only_policy)
    ]
    if kept:
        yield f"There is no column for {listing(kept, 'or')}, so cases keep what they have."


def _unknown_statuses(cases: Sequence[ImportedCase], settings: Settings) -> Iterator[str]:
    given = dict.fromkeys(case.claim.status for case in cases if bare(case.claim.status or ""))
    if unknown := [quoted(s) for s in given if s and not statuses.is_known(s, settings.statuses)]:
        yield (
            f"taken as open, because the status is not a usual one: {listing(unknown)}."
            f" Say which are closed under `{statuses.KEY}` in {settings.layout.file}."
        )


def _is_blank(text: str) -> bool:
    return is_null(text) and fold(text) not in _ANSWERS


def _check_limits(case: ImportedCase, faults: Faults) -> None:
    ids = {"case_id": case.claim.case_id, "policy_id": (case.claim.policy_id or "").casefold()}
    for column, text in ids.items():
        if len(text) > ID_LENGTH_MAX:
            faults.add(case.line, f"an id has at most {ID_LENGTH_MAX} characters.", column)
    if not 0 < case.version <= VERSION_MAX:
        faults.add(case.line, f"a version is between 0 and {VERSION_MAX:,}.", "version")
    if is_too_large(case.claim):
        faults.add(case.line, f"the row holds {TOO_LARGE}. Remove the longest columns.")


def _without_repeats(cases: Sequence[ImportedCase], faults: Faults) -> list[ImportedCase]:
    by_id: dict[str, ImportedCase] = {}
    for case in cases:
        first = by_id.setdefault(case.claim.case_id, case)
        if (first.claim, first.version) != (case.claim, case.version):
            message = (
                f"{quoted(case.claim.case_id)} is also on line {first.line}, with other values."
                " Keep one of the two rows."
            )
            faults.add(case.line, message, "case_id")
    return list(by_id.values())


def _unclear_lists(cases: Sequence[ImportedCase], lists: ReceivedLists) -> Iterator[str]:
    is_unclear = cache(lists.is_unclear)
    lines = [str(c.line) for c in cases if any(map(is_unclear, c.claim.received_documents))]
    if lines:
        yield (
            f"received_documents on line {listing(lines)} has commas between documents and other"
            " words, so that entry counts as no document. Put `;` between documents."
        )


def _unknown_listings(cases: Sequence[ImportedCase], lists: ReceivedLists) -> Iterator[str]:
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


def _unfilled_fields(cases: Sequence[ImportedCase], policies: Policies) -> Iterator[str]:
    filled = sorted({field for case in cases for field in case.claim.facts})
    for field in policies.kinds:
        if cases and all(case.claim.fact(field) is None for case in cases):
            close = difflib.get_close_matches(field, filled, n=1)
            hint = f" Did you mean `{close[0]}`?" if close else ""
            yield f"a policy's `when` tests `{field}`, but no case has a value for it.{hint}"
