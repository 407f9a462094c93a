"""Sizes past which a file is refused. Each is far above real use."""

from casewright_contracts import oversized
from casewright_contracts.errors import BadInput, Problem

MIB = 1024 * 1024

TABLE_BYTES_MAX = 100 * MIB
ROWS_MAX = 1_000_000
COLUMNS_MAX = 1_000
CELLS_MAX = 20_000_000
CELL_CHARS_MAX = 100_000
WORKBOOK_EXPANDED_BYTES_MAX = 500 * MIB
HEADER_SEARCH_ROWS = 100

YAML_BYTES_MAX = 5 * MIB
YAML_DEPTH_MAX = 50
YAML_EXPANDED_CHARS_MAX = 10_000_000

PROBLEMS_MAX = 20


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
