"""Rows that are no data are skipped.

These are empty rows, `# comments`, repeated headers, units under the header, labelled totals, and
closing notes such as `(12 rows)`.
"""

import re

from casewright_intake.numbers import number_readings
from casewright_intake.table_parsing.grid import Grid, GridRow
from casewright_intake.words import is_null, match_key

_TOTAL = re.compile(
    r"(?:(?:grand |sub-? ?)?total(?:s|e|es)?|totaal|sum|summe|gesamt(?:summe)?|somme|suma|razem"
    r"|итого|всего|合计|总计|小计|合計|總計|합계)"
    r"(?: (?:general|général|amount|rows|records))?[ :：]*(?:\(?\d+(?: \w+)?\)?)?",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(
    r"\(?\d+ (?:rows?|records?)\b|(?:generated|exported|printed|created|page|end of) "
    r"|(?:source|notes?):",
    re.IGNORECASE,
)
# "#1001" is an id, so a comment needs more than its first character.
_COMMENT = re.compile(r"#+(?: |$)|// |```")
_UNIT = re.compile(
    r"[(\[][^\d()\[\]]{0,20}[)\]]|[$€£¥%]|USD|EUR|GBP|(?i:[dmy]+[-/.][dmy]+[-/.][dmy]+)"
)
_RULE = re.compile(r"[-=+:| ]*[-=]{3}[-=+:| ]*")
_MARKER_CHARS_MAX = 1_000


def data_records(grid: Grid, header: GridRow) -> list[GridRow]:
    header_keys = [match_key(cell) for cell in header.cells if cell]
    width = len(header_keys)
    records = [
        record
        for record in grid.records
        if record.line > header.line and not _is_furniture(record.cells, header_keys)
    ]
    if records and all(_UNIT.fullmatch(cell) for cell in records[0].cells if cell) and width > 1:
        del records[0]
    while records and width > 1 and _is_footnote(records[-1].cells):
        records.pop()
    return records


def _is_furniture(cells: list[str], header_keys: list[str]) -> bool:
    filled = list(filter(None, cells))
    first, width = filled[0], len(header_keys)
    if len(first) > _MARKER_CHARS_MAX:
        return False
    if _COMMENT.match(first):
        return len(filled) == 1 or len(cells) < width
    if _TOTAL.fullmatch(first):
        return width > 1 and all(map(_is_figure, filled[1:]))
    if first[0] in "-=+:|":
        return all(len(cell) <= _MARKER_CHARS_MAX and _RULE.fullmatch(cell) for cell in filled)
    return len(filled) == width and all(
        match_key(cell) == key for cell, key in zip(filled, header_keys, strict=True)
    )


def _is_footnote(cells: list[str]) -> bool:
    first, *rest = filter(None, cells)
    return not rest and _FOOTNOTE.match(first) is not None


def _is_figure(cell: str) -> bool:
    try:
        return is_null(cell) or bool(number_readings(cell))
    except ValueError:
        return False
