"""What calamine does not tell of an XLS file's cells: errors and formats."""

import io
from collections.abc import Iterator

import xlrd

from casewright_intake.table_parsing.xlsx_cells import changes_an_id


class XlsDetails:
    def __init__(self, content: bytes) -> None:
        self._book = xlrd.open_workbook(
            file_contents=content,
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
        )
        codes = {key: each.format_str or "" for key, each in self._book.format_map.items()}
        self._formats = {
            index: code
            for index, style in enumerate(self._book.xf_list)
            if changes_an_id(code := codes.get(style.format_key, ""))
        }

    def of(self, sheet: str) -> Iterator[tuple[int, int, str | None, str | None]]:
        """Line, column from 1, and the cell's error or else its format."""
        for line, row in enumerate(self._book.sheet_by_name(sheet).get_rows(), 1):
            for column, cell in enumerate(row, 1):
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    yield line, column, xlrd.error_text_from_code[cell.value], None
                elif code := self._formats.get(cell.xf_index):
                    yield line, column, None, code
        self._book.unload_sheet(sheet)
