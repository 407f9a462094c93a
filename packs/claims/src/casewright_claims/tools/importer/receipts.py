"""The mailroom's log, `receipts.csv`: a `case_id` and one entry in each row, in any order.

Importing it replaces the log of every case in the folder. A folder without it leaves the stored
logs as they are, and a table that has only its header clears them.
"""

from collections.abc import Collection, Set
from dataclasses import replace

from casewright_claims.tools.importer.attaching import CaseIds
from casewright_claims.tools.importer.columns import USUAL_HEADERS
from casewright_claims.tools.importer.yaml_mapping import TOO_LARGE, is_too_large
from casewright_claims.types.claim import Receipt
from casewright_claims.types.records import ReceiptLog
from casewright_claims.types.text import bare, listing, one_line
from casewright_intake.columns import Column
from casewright_intake.faults import Faults
from casewright_intake.table_parsing.layout import Layout
from casewright_intake.tables import read_table
from casewright_intake.text import quoted

_COLUMNS = (
    Column("case_id", "id", filled=True, aliases=USUAL_HEADERS["case_id"]),
    Column("document", filled=True),
    Column("status", "choice", filled=True, choices=("received", "rejected", "not_received")),
    # Required, or a misspelled header would silently make every entry undated.
    Column("at", "timestamp", required=True),
)


def read_receipts(
    name: str,
    content: bytes,
    layout: Layout,
    case_ids: Collection[str],
    cases: CaseIds,
    spellings: Set[str],
) -> tuple[dict[str, ReceiptLog], list[str]]:
    """A log for each of `case_ids`, so that a removed row takes effect, and for any other of
    `cases` that the table names; and warnings."""
    entries: dict[str, set[Receipt]] = {case_id: set() for case_id in case_ids}
    strays: list[str] = []
    # The desk's defaults are for cases: `status: open` must not fill in a receipt's status.
    layout = replace(
        layout, defaults={}, other_columns=(), ignored_columns=(), offers_defaults=False
    )
    for row in read_table(name, content, _COLUMNS, layout):
        named = row.text("case_id") or ""
        if case_id := cases.find(named):
            document = one_line(row.text("document") or "")
            receipt = Receipt.model_validate(row.values | {"document": document})
            entries.setdefault(case_id, set()).add(receipt)
        else:
            strays.append(f"{quoted(named)} on line {row.line}")

    logs = {case_id: _log(found) for case_id, found in entries.items()}
    faults = Faults(name)
    for case_id, log in logs.items():
        if log.entries and is_too_large(log):
            faults.add(None, f"the entries of {case_id} take {TOO_LARGE}. Remove the oldest.")
    faults.raise_any()

    warnings = []
    if strays:
        warnings.append(f"{name}: left out, because no case has that id: {listing(strays)}.")
    documents = {entry.document for found in entries.values() for entry in found}
    if unknown := sorted(quoted(each) for each in documents if bare(each) not in spellings):
        warnings.append(f"{name}: no policy has the code, name or alias {listing(unknown, 'or')}.")
    return logs, warnings


def _log(entries: Collection[Receipt]) -> ReceiptLog:
    """In an order of its own, so that sorting the rows in another way is no change."""
    return ReceiptLog(entries=tuple(sorted(entries, key=lambda e: (e.precedence, e.document))))
