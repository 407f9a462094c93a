"""Sizes past which a file is refused. Each is far above real use."""

from casewright_contracts import oversized
from casewright_contracts.errors import BadInput, Problem

MIB = 1024 * 1024

TABLE_BYTES_MAX = 100 * MIB
"""A table's file: 100 MiB."""
ROWS_MAX = 1_000_000
"""The rows of a table."""
COLUMNS_MAX = 1_000
"""Its columns."""
CELLS_MAX = 20_000_000
"""Its cells."""
CELL_CHARS_MAX = 100_000
"""The characters of one cell, except the text of a ticket."""
WORKBOOK_EXPANDED_BYTES_MAX = 500 * MIB
"""A workbook, once it is unpacked: 500 MiB."""
HEADER_SEARCH_ROWS = 100
"""The header must be among so many first rows that are not empty."""

YAML_BYTES_MAX = 5 * MIB
"""A YAML file: 5 MiB."""
YAML_DEPTH_MAX = 50
"""Its levels."""
YAML_EXPANDED_CHARS_MAX = 10_000_000
"""About so many characters, with its aliases expanded."""

PROBLEMS_MAX = 20
"""The faults that are reported at once."""


def check_size(name: str, content: bytes, bytes_max: int) -> None:
    if len(content) > bytes_max or oversized.is_note(content):
        message = f"the file is larger than {bytes_max // MIB} MiB. Split it."
        raise BadInput(Problem(file=name, message=message))


def check_shape(name: str, rows: int, columns: int) -> None:
    if rows > ROWS_MAX:
        excess = f"{ROWS_MAX:,} rows"
    elif columns > COLUMNS_MAX:
        excess = f"{COLUMNS_MAX:,} columns"
    elif rows * columns > CELLS_MAX:
        excess = f"{CELLS_MAX:,} cells"
    else:
        return
    message = f"the table spans more than {excess}. Split it, or delete stray cells far from it."
    raise BadInput(Problem(file=name, message=message))
