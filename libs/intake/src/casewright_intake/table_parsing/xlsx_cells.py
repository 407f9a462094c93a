"""What calamine does not tell of an XLSX file's cells: errors, uncalculated formulas, formats."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from casewright_intake.table_parsing.grid import NumberCell

UNCALCULATED = "#UNCALCULATED!"

# Most sheets have none of these, and are not parsed a second time.
_ERROR_OR_NO_RESULT = re.compile(rb"""t=["']e["']|f>\s*</|[<:]v\s*/>|[<:]v></""")
_LITERAL = r'"[^"]*"|\\.|[-/ ]'
_PADDED = re.compile(rf"(?:{_LITERAL})*(?:0(?:{_LITERAL})*){{2,}}")
_DECIMALS = re.compile(r"0\.(0+)")
_BUILT_IN = {"2": "0.00"}


class Details:
    def __init__(self, content: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        targets = {
            e.get("Id"): e.get("Target", "")
            for e in self._all("_rels/workbook.xml.rels", "Relationship")
        }
        self._paths = {
            sheet.get("name"): posixpath.join("/xl", targets.get(value, "")).lstrip("/")
            for sheet in self._all("workbook.xml", "sheet")
            for key, value in sheet.items()
            if key.endswith("}id")
        }
        codes = _BUILT_IN | {
            e.get("numFmtId", ""): e.get("formatCode", "")
            for e in self._all("styles.xml", "numFmt")
        }
        styles = (style for group in self._all("styles.xml", "cellXfs") for style in group)
        self._formats = {
            str(index): code
            for index, style in enumerate(styles)
            if changes_an_id(code := codes.get(style.get("numFmtId", ""), ""))
        }

    def of(self, sheet: str) -> Iterator[tuple[int, int, str | None, str | None]]:
        """Line, column from 1, and the cell's error or else its format."""
        xml = self._archive.read(self._paths[sheet])
        styled = any(b's="%s"' % index.encode() in xml for index in self._formats)
        if not styled and not _ERROR_OR_NO_RESULT.search(xml):
            return
        line = 0
        for _, row in ElementTree.iterparse(io.BytesIO(xml)):
            if not row.tag.endswith("}row"):
                continue
            line, column = int(row.get("r", line + 1)), 0
            for cell in row:
                column = (
                    column_number(cell.get("r", "").rstrip("0123456789").encode()) or column + 1
                )
                error, code = _error_in(cell), self._formats.get(cell.get("s", ""))
                if error or code:
                    yield line, column, error, code
            row.clear()

    def _all(self, name: str, tag: str) -> list[Element]:
        if f"xl/{name}" not in self._archive.namelist():
            return []
        return ElementTree.fromstring(self._archive.read(f"xl/{name}")).findall(f".//{{*}}{tag}")


def column_number(letters: bytes) -> int:
    number = 0
    for letter in letters[:5].upper():
        number = number * 26 + letter - ord("A") + 1
    return number


def changes_an_id(code: str) -> bool:
    """Whether a number format adds zeros or letters."""
    return bool(_PADDED.fullmatch(code) or _DECIMALS.fullmatch(code))


def shown(number: NumberCell, code: str) -> str:
    """With the zeros and the letters that its format adds: `007`, `CL-0042`, `2026.10`."""
    if decimals := _DECIMALS.fullmatch(code):
        whole, point, fraction = number.partition(".")
        return whole + point + fraction.ljust(len(decimals[1]), "0") if point else number
    if not number.isdecimal():
        return number
    pieces = re.findall(rf"{_LITERAL}|0", code)
    places = pieces.count("0")
    digits = number.zfill(places)
    fill = iter([digits[: len(digits) - places + 1], *digits[len(digits) - places + 1 :]])
    return "".join(
        next(fill) if p == "0" else p.strip('"').removeprefix("\\") for p in pieces
    ).strip()


def _error_in(cell: Element) -> str | None:
    value = cell.findtext("{*}v")
    if cell.get("t") == "e":
        return value
    calculated = value or cell.get("t") in ("str", "inlineStr")
    return None if calculated or cell.find("{*}f") is None else UNCALCULATED
