"""The cells of separated text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from casewright_contracts.errors import BadInput, Problem
from casewright_intake import limits
from casewright_intake.table_parsing.grid import Grid, GridRow

_SEPARATORS = ",;\t|"
_SEP_LINE = re.compile(r'"?sep=([^"\n])"?[,;\t ]*\n', re.IGNORECASE)
_SAMPLE_CHARS = 300_000
_OPEN_QUOTE = (
    'a quote (") opens in this row and does not close at the end of its cell.'
    ' Close it, or write a quote inside a quoted cell as "".'
)

# The limit is global to the process, so it is only ever raised. Each column has its own.
csv.field_size_limit(max(csv.field_size_limit(), limits.TABLE_BYTES_MAX))


def read_delimited(name: str, text: str, known_headers: Callable[[list[str]], int]) -> Grid:
    """`known_headers` counts the expected headers in a row, the best sign of a right split."""
    if declared := _SEP_LINE.match(text):
        separator, text = declared[1], "\n" + text[declared.end() :]
    else:
        sample = text[:_SAMPLE_CHARS]
        separator = max(_SEPARATORS, key=lambda each: _fit(sample, each, known_headers))
    records = list(_records(name, text, separator))
    ends_open = records and text.rpartition("\n")[2].strip()
    return Grid(records, open_line=records[-1].line if ends_open else None)


def _fit(sample: str, separator: str, known_headers: Callable[[list[str]], int]) -> tuple[int, int]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
        rows.extend(islice(filter(any, reader), limits.HEADER_SEARCH_ROWS))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(map(known_headers, rows), default=0), max(widths.values(), default=0)


def _records(name: str, text: str, separator: str) -> Iterator[GridRow]:
    # Lines of a quoted cell are not rows, so this only bounds the work that follows.
    limits.check_shape(name, text.count("\n") // 20, 1)
    # The extra empty line makes a quote left open in the last row span lines like any other.
    lines = [*io.StringIO(text.removesuffix("\n") + "\n"), "\n"]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = count = width = 0
    try:
        for cells in reader:
            if reader.line_num - start > 1:
                _check_quotes(lines[start : reader.line_num], separator)
            if any(cells):
                count, width = count + 1, max(width, len(cells))
                limits.check_shape(name, count, width)
                if any(stripped := list(map(str.strip, cells))):
                    yield GridRow(start + 1, stripped)
            start = reader.line_num
    except csv.Error:
        raise BadInput(Problem(file=name, line=start + 1, message=_OPEN_QUOTE)) from None


def _check_quotes(lines: list[str], separator: str) -> None:
    """A stray quote is harmless within one line, but over several it swallows whole rows."""
    unpadded = (re.sub(rf'" +(?={re.escape(separator)}|$)', '"', line) for line in lines)
    next(csv.reader(unpadded, delimiter=separator, skipinitialspace=True, strict=True))
