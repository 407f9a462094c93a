"""What an import has changed, or would."""

from collections.abc import Sequence

from casewright_cli.views.output import say
from casewright_contracts.imports import ChangeSet, TableUse

LISTED_MAX = 20


def show_changes(changes: ChangeSet) -> None:
    counts = (f"{getattr(changes, n)} {n}" for n in ("created", "changed", "unchanged", "removed"))
    did = "Would import" if changes.dry_run else "Imported"
    say(f"{did} {len(changes.case_ids)} cases: {', '.join(counts)}.")
    if shared := changes.shared_records_changed:
        say(f"{shared} shared records, such as policies or the contract, are new or changed.")
    if changes.table:
        _show_table(changes.table, whole=changes.dry_run)
    _names("Settings changed", changes.settings_changed)
    _names("New", [each.case_id for each in changes.cases if each.change == "new"])
    for change in ("changed", "closed"):
        cases = [each for each in changes.cases if each.change == change]
        _lines(change.capitalize(), [f"{c.case_id}  {'; '.join(c.details)}" for c in cases])
    _names("Removed", changes.removed_ids)
    _names("Open, absent from the table, and kept", changes.absent)
    files = changes.files
    if files.attached or files.known or files.unmatched:
        say(
            f"Files: {len(files.attached):,} attached, {files.known:,} there already,"
            f" {len(files.unmatched):,} unmatched."
        )
    _lines("Unmatched", [f"{each.path}  {each.reason}" for each in files.unmatched])
    if changes.dry_run:
        say("Nothing was changed.")


def _show_table(table: TableUse, *, whole: bool) -> None:
    """Unless `whole`, without the columns that go by their own names."""
    columns = [
        f"{each.header or '(no header)'} → {each.field or 'not used'}"
        + (f" ({each.reading})" if each.reading else "")
        for each in table.columns
        if whole or each.how == "usual" or each.field is None
    ]
    if columns:
        say(f"Columns of {table.file}:")
    for line in columns:
        say(f"  {line}")
    for title, closed in (("Open", False), ("Closed", True)):
        statuses = [f"{s.status} ({s.cases:,})" for s in table.statuses if s.closed is closed]
        if statuses:
            say(f"{title} statuses: {', '.join(statuses)}")
    for each in table.notes:
        say(each)


def _names(title: str, names: Sequence[str]) -> None:
    if names:
        more = f" and {len(names) - LISTED_MAX:,} more" if names[LISTED_MAX:] else ""
        say(f"{title}: {', '.join(names[:LISTED_MAX])}{more}")


def _lines(title: str, lines: Sequence[str]) -> None:
    if lines:
        say(f"{title}:")
    for line in lines[:LISTED_MAX]:
        say(f"  {line}")
    if lines[LISTED_MAX:]:
        say(f"  and {len(lines) - LISTED_MAX:,} more; --json lists them all")
