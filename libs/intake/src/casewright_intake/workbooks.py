"""The cells of XLSX, XLS and ODS files."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import TYPE_CHECKING

from casewright_contracts.errors import BadInput, Problem
from casewright_intake import limits
from casewright_intake.grid import Grid, NumberCell, Record
from casewright_intake.text import clean

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_ZIP = b"PK\x03\x04"
_OLE = b"\xd0\xcf\x11\xe0"
_CELL_COLUMN = re.compile(rb"""r\s*=\s*["']([A-Za-z]+)[0-9]+["']""")
_FAR_ROW = re.compile(rb"""r\s*=\s*["'][A-Za-z]*([0-9]{5,})["']""")
_UNREADABLE = (
    "this is not a workbook that can be read: it is damaged, has a password or is of another type."
    " Save it again as XLSX or CSV."
)


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLE))


def read_sheets(name: str, content: bytes) -> list[Grid]:
    """The visible worksheets, in order."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    grids = []
    cells = 0
    with _refusing_damage(name):
        if content.startswith(_ZIP):
            _check_archive(name, content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for about in workbook.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(about.name)
                limits.check_shape(name, sheet.height, sheet.width)
                cells += sheet.height * sheet.width
                if cells > limits.CELLS_MAX:
                    message = f"the sheets span more than {limits.CELLS_MAX:,} cells. Keep one."
                    raise BadInput(Problem(file=name, message=message))
                grids.append(Grid(list(_records(sheet)), clean(about.name)))
    return grids


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (BadInput, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in calamine is not an Exception.
        raise BadInput(Problem(file=name, message=_UNREADABLE)) from error


def _check_archive(name: str, content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        if sum(member.file_size for member in members) > limits.WORKBOOK_EXPANDED_BYTES_MAX:
            size = limits.WORKBOOK_EXPANDED_BYTES_MAX // limits.MIB
            message = f"the workbook expands to more than {size} MiB. Split it, or save it as CSV."
            raise BadInput(Problem(file=name, message=message))
        if not {"xl/workbook.xml", "content.xml"} & set(archive.namelist()):
            raise BadInput(Problem(file=name, message=_UNREADABLE))
        for member in members:
            # Reading a member also proves its declared size, which calamine would not check.
            with archive.open(member) as stream:
                xml = stream.read(member.file_size + 1)
            if b"sheetData" in xml:
                _check_extent(name, xml)


def _check_extent(name: str, xml: bytes) -> None:
    """calamine allocates a sheet's whole rectangle, and aborts the process if it cannot."""
    columns = max(map(_column_number, set(_CELL_COLUMN.findall(xml))), default=1)
    # Formatting alone can reach the last row, so only the area is judged here.
    rows = max((int(row[:12]) for row in set(_FAR_ROW.findall(xml))), default=1)
    if rows * columns > limits.CELLS_MAX or columns > limits.COLUMNS_MAX:
        limits.check_shape(name, rows, columns)


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters[:5].upper():
        number = number * 26 + letter - ord("A") + 1
    return number


def _records(sheet: "CalamineSheet") -> Iterator[Record]:
    first_line = sheet.start[0] + 1 if sheet.start else 1
    for line, values in enumerate(sheet.to_python(), first_line):
        if any(cells := list(map(_cell_text, values))):
            yield Record(line, cells)


def _cell_text(value: object) -> str:
    if isinstance(value, str):
        return clean(value).strip()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        if abs(value) < 2**53 and value == int(value):
            return NumberCell(int(value))
        # Spreadsheets show 15 digits; those beyond are the noise of binary fractions.
        shown = f"{value:.15g}"
        return NumberCell(format(Decimal(shown), "f") if abs(value) < 1 else shown)
    return str(value)
