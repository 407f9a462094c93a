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
from casewright_intake.table_parsing.grid import FormattedCell, Grid, GridRow, NumberCell
from casewright_intake.table_parsing.xlsx_cells import Details, column_number, shown
from casewright_intake.text import clean

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

    from casewright_intake.table_parsing.xls_cells import XlsDetails

_ZIP = b"PK\x03\x04"
_OLE = b"\xd0\xcf\x11\xe0"
_CELL_COLUMN = re.compile(rb"""r\s*=\s*["']([A-Za-z]+)[0-9]+["']""")
_FAR_ROW = re.compile(rb"""r\s*=\s*["'][A-Za-z]*([0-9]{5,})["']""")
_ODS_ERROR = re.compile(rb'office:string-value="" calcext:value-type="error"')
_UNREADABLE = (
    "this is not a workbook that can be read: it is damaged, has a password or is of another type."
    " Save it again as XLSX or CSV."
)


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLE))


def read_sheets(name: str, content: bytes) -> list[Grid]:
    """The visible worksheets, in order."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    from casewright_intake.table_parsing.xls_cells import XlsDetails

    grids = []
    cells = 0
    with _refusing_damage(name):
        is_xlsx = content.startswith(_ZIP) and "xl/workbook.xml" in _checked_names(name, content)
        details: Details | XlsDetails | None = None
        if is_xlsx:
            details = Details(content)
        elif content.startswith(_OLE):
            details = XlsDetails(content)
        else:
            content = _with_errors_shown(content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for about in workbook.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(about.name)
                limits.check_shape(name, sheet.height, sheet.width)
                cells += sheet.height * sheet.width
                if cells > limits.CELLS_MAX:
                    message = f"the sheets span more than {limits.CELLS_MAX:,} cells. Keep one."
                    raise BadInput(Problem(file=name, message=message))
                grids.append(Grid(list(_records(sheet, details)), clean(about.name)))
    return grids


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (BadInput, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in calamine is not an Exception.
        raise BadInput(Problem(file=name, message=_UNREADABLE)) from error


def _checked_names(name: str, content: bytes) -> list[str]:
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
        return archive.namelist()


def _with_errors_shown(ods: bytes) -> bytes:
    """calamine gives nothing for an error cell. As a plain cell, it gives the text shown."""
    with zipfile.ZipFile(io.BytesIO(ods)) as archive:
        xml, errors = _ODS_ERROR.subn(b"", archive.read("content.xml"))
        if not errors:
            return ods
        out = io.BytesIO()
        with zipfile.ZipFile(out, "w") as mended:
            for name in archive.namelist():
                mended.writestr(name, xml if name == "content.xml" else archive.read(name))
    return out.getvalue()


def _check_extent(name: str, xml: bytes) -> None:
    """calamine allocates a sheet's whole rectangle, and aborts the process if it cannot."""
    columns = max(map(column_number, set(_CELL_COLUMN.findall(xml))), default=1)
    # Formatting alone can reach the last row, so only the area is judged here.
    rows = max((int(row[:12]) for row in set(_FAR_ROW.findall(xml))), default=1)
    if rows * columns > limits.CELLS_MAX or columns > limits.COLUMNS_MAX:
        limits.check_shape(name, rows, columns)


def _records(sheet: "CalamineSheet", details: "Details | XlsDetails | None") -> Iterator[GridRow]:
    top, left = sheet.start or (0, 0)
    rows = {line: list(map(_cell_text, row)) for line, row in enumerate(sheet.to_python(), top + 1)}
    for line, column, error, code in details.of(sheet.name) if details else ():
        cells, position = rows.get(line, []), column - left - 1
        if error and cells and position >= 0:
            # A formula without a result does not count towards the sheet's width.
            cells += [""] * (position + 1 - len(cells))
            cells[position] = "" if error == "#N/A" else error
        elif (
            code and 0 <= position < len(cells) and isinstance(cell := cells[position], NumberCell)
        ):
            cells[position] = formatted = FormattedCell(cell)
            formatted.shown = shown(cell, code)
    return (GridRow(line, cells) for line, cells in rows.items() if any(cells))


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
