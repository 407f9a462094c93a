"""DOCX is read from its XML, as object models skip text boxes, content controls and insertions.

As in ODT and RTF, that covers paragraphs, tables, headers, footers, notes, text boxes, form fields,
tick boxes, pasted pictures and inserted files. In DOCX and ODT, tracked changes count as accepted.
"""

import posixpath
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from xml.etree.ElementTree import Element

from casewright_intake.documents import embedded
from casewright_intake.documents.archive import open_archive, unpack, xml_in
from casewright_intake.documents.collector import (
    Attachment,
    PageCollector,
    UnnumberedPage,
    Unreadable,
)
from casewright_intake.documents.lines import CELL_GAP, TextLine, headings_of, text_of

# Deleted text, the second copy of a text box, and settings such as tab stops.
_SKIPPED = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr"}
_CHARACTERS = {"tab": CELL_GAP, "ptab": CELL_GAP, "noBreakHyphen": "-", "cr": "\n", "br": "\n"}
_OFF = ("0", "false", "off")
_HALF_POINTS = 22.0
_NOTES = ("footnotes", "endnotes", "comments")
_DRAWINGS = (".emf", ".wmf", ".emz", ".wmz")
# Word keeps a plain picture beside each of these.
_DOUBLED = (".svg", ".wdp")
_EMU_PER_POINT = 12_700
_TICKED, _UNTICKED = "[x]", "[ ]"
_BOXES = str.maketrans({"☒": _TICKED, "☑": _TICKED, "☐": _UNTICKED})
# Boxes and ticks in the symbol fonts, by the last byte of their codes.
_SYMBOLS = {
    "Wingdings": dict.fromkeys(("FE", "FD", "FC", "FB", "78"), _TICKED)
    | dict.fromkeys(("A8", "6F", "71", "72"), _UNTICKED),
    "Wingdings 2": dict.fromkeys(("4F", "50", "51", "52", "53", "54"), _TICKED) | {"A3": _UNTICKED},
}


@dataclass
class _Page:
    lines: list[TextLine] = field(default_factory=list)
    filled: int = 0
    empty: int = 0


def read(content: bytes, reading: PageCollector) -> Sequence[Attachment]:
    archive = open_archive(content)
    main = next(iter(_links(archive, "", "officeDocument")), "word/document.xml")
    sizes = _style_sizes(archive, main)
    pages = _Walk(sizes).pages_of(xml_in(archive, main))

    def lines_in(*kinds: str) -> list[TextLine]:
        roots = [xml_in(archive, name) for name in _links(archive, main, *kinds)]
        found = [page for root in roots for page in _Walk(sizes).pages_of(root)]
        return list(dict.fromkeys(line for page in found for line in page.lines))

    pages[0].lines[:0] = lines_in("header")
    pages[-1].lines += lines_in("diagramData", *_NOTES, "footer")
    for page in pages:
        if page.lines:
            text, headings = text_of(page.lines), headings_of(page.lines)
            reading.add(UnnumberedPage(text, headings, None, page.filled, page.empty))
    written = any(page.lines for page in pages)
    sources = [main, *_links(archive, main, "header", "footer", *_NOTES)]
    held = {name: file for each in sources for name, file in _held(archive, each, written, reading)}
    pasted = list(held.values())
    if not written and not pasted:
        raise Unreadable("The Word document holds no text. Ask for it again, or as a PDF.")
    return pasted


def _held(
    archive: zipfile.ZipFile, source: str, written: bool, reading: PageCollector
) -> Iterator[tuple[str, Attachment]]:
    """The pictures and files in one part of the document. What cannot be opened is reported."""
    names, relations = set(archive.namelist()), list(_relations(archive, source))
    root = xml_in(archive, source) if any(kind == "image" for _, kind, _ in relations) else None
    large = set() if root is None else set(_large_pictures(root))
    letterhead = root is not None and root.tag in ("hdr", "ftr")
    for key, kind, path in relations:
        logo = written and kind == "image" and (letterhead or key not in large)
        if kind == "control":
            reading.report("Its ActiveX fields are not read. Save it as a PDF, and send that.")
        elif kind == "image" and (path.lower().endswith(_DRAWINGS) or path not in names):
            if key in large and not logo:
                reading.report(embedded.DRAWING_UNREAD if path in names else embedded.LINK_UNREAD)
        elif kind in ("oleObject", "subDocument") and path not in names:
            reading.report(embedded.LINK_UNREAD)
        elif kind in ("image", "aFChunk", "oleObject", "package") and not path.endswith(_DOUBLED):
            load, inline = partial(_file, archive, path), written and kind == "image"
            yield path, Attachment(posixpath.basename(path), load, inline, logo)


def _file(archive: zipfile.ZipFile, path: str) -> bytes:
    return embedded.file_in(unpack(archive, archive.getinfo(path)))


def _large_pictures(root: Element) -> Iterator[str]:
    """Their links' ids. An inserted file's preview, which is in an `object`, is not among them."""
    for drawing in root.iter("drawing"):
        for extent in drawing.iterfind("*/extent"):
            sides = (int(extent.get(side, 0)) / _EMU_PER_POINT for side in ("cx", "cy"))
            if embedded.is_large(*sides):
                yield from (b.get("embed") or b.get("link", "") for b in drawing.iter("blip"))
    for shape in root.iterfind(".//pict/shape"):
        size = re.findall(r"\b(?:width|height):(\d+)[.\d]*(pt|in)", shape.get("style", ""))
        points = [int(number) * (72 if unit == "in" else 1) for number, unit in size]
        if len(points) != 2 or embedded.is_large(*points):
            yield from (data.get("id", "") for data in shape.iter("imagedata"))


class _Walk:
    def __init__(self, style_sizes: dict[str, float]) -> None:
        self._style_sizes = style_sizes
        self._pages = [_Page()]
        self._text = ""
        self._size = 0.0
        self._rows = 0

    def pages_of(self, root: Element) -> list[_Page]:
        self._children(root, self._style_sizes.get("", _HALF_POINTS))
        self._end_line()
        return self._pages

    def _children(self, parent: Element, size: float) -> None:
        for element in parent:
            if element.tag not in _SKIPPED:
                self._visit(element, size)

    def _visit(self, element: Element, size: float) -> None:
        match element.tag:
            case "t":
                self._text += (element.text or "").translate(_BOXES)
                self._size = max(self._size, size) if (element.text or "").strip() else self._size
            case "br" if element.get("type") == "page":
                self._end_page()
            case "br" | "cr" if not self._rows:
                self._end_line()
            case tag if tag in _CHARACTERS:
                self._text += _CHARACTERS[tag].replace("\n", " ")
            case "p":
                self._paragraph(element, size)
            case "r":
                if not _is_on(element.find("rPr/vanish")):
                    self._children(element, _size_in(element) or size)
            case "tr":
                self._row(element, size)
            case "sdt":
                self._control(element, size)
            case "ffData" | "sym":
                self._text += self._tick_or_choice(element)
            case "txbxContent":
                self._end_line()
                self._children(element, size)
            case _:
                self._children(element, size)

    def _paragraph(self, element: Element, size: float) -> None:
        if _is_on(element.find("pPr/pageBreakBefore")):
            self._end_page()
        self._children(element, self._style_sizes.get(_value(element, "pPr/pStyle") or "", size))
        if self._rows:
            self._text += " "
        else:
            self._end_line()
        section = element.find("pPr/sectPr")
        if section is not None and _value(section, "type") != "continuous":
            self._end_page()

    def _row(self, element: Element, size: float) -> None:
        # A cell of many paragraphs lays out a page: it is no cell of a table of values.
        joined = all(len(cell.findall("p")) <= 3 for cell in element.iter("tc"))
        self._end_line()
        self._rows += joined
        for cell in element:
            self._visit(cell, size)
            self._text = self._text.rstrip() + CELL_GAP
        self._rows -= joined
        self._end_line()

    def _control(self, element: Element, size: float) -> None:
        if _is_on(element.find("sdtPr/showingPlcHdr")):
            self._pages[-1].empty += 1  # Its prompt would pass for a value.
            if element.find("sdtContent/p") is not None and not self._rows:
                self._end_line()
            return
        kinds = ("text", "date", "dropDownList", "comboBox")
        self._pages[-1].filled += any(element.find(f"sdtPr/{kind}") is not None for kind in kinds)
        self._children(element, size)

    def _tick_or_choice(self, element: Element) -> str:
        """Word's older fields keep these in their settings, and not in the text."""
        if element.tag == "sym":
            symbols = _SYMBOLS.get(element.get("font", ""), {})
            return symbols.get(element.get("char", "")[-2:].upper(), " ")
        if (box := element.find("checkBox")) is not None:
            state = box.find("checked")
            ticked = _is_on(box.find("default") if state is None else state)
            self._pages[-1].filled += ticked
            return f"{_TICKED if ticked else _UNTICKED} "
        choices = [each.get("val", "") for each in element.iterfind("ddList/listEntry")]
        chosen = int(_value(element, "ddList/result") or _value(element, "ddList/default") or 0)
        return "".join(choices[chosen : chosen + 1])

    def _end_line(self) -> None:
        if text := self._text.strip():
            self._pages[-1].lines.append(TextLine(text, 0.0, self._size))
        self._text, self._size = "", 0.0

    def _end_page(self) -> None:
        self._end_line()
        if self._pages[-1].lines:
            self._pages.append(_Page())


def _style_sizes(archive: zipfile.ZipFile, main: str) -> dict[str, float]:
    """Font sizes by style, with the default under the empty name."""
    sizes: dict[str, float] = {}
    for name in _links(archive, main, "styles"):
        root = xml_in(archive, name)
        for default in root.iter("rPrDefault"):
            sizes[""] = _size_in(default) or _HALF_POINTS
        for style in root.iterfind("style[@type='paragraph']"):
            if size := _size_in(style) or sizes.get(_value(style, "basedOn") or ""):
                sizes[style.get("styleId", "")] = size
                if style.get("default") == "1":
                    sizes[""] = size
    return sizes


def _links(archive: zipfile.ZipFile, source: str, *kinds: str) -> list[str]:
    names = set(archive.namelist())
    paths = (path for _, kind, path in _relations(archive, source) if kind in kinds)
    return [path for path in dict.fromkeys(paths) if path in names]


def _relations(archive: zipfile.ZipFile, source: str) -> Iterator[tuple[str, str, str]]:
    """The id, the kind and the target of each."""
    folder, name = posixpath.split(source)
    index = posixpath.join(folder, "_rels", f"{name}.rels")
    for link in xml_in(archive, index) if index in archive.namelist() else ():
        path = posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
        yield link.get("Id", ""), link.get("Type", "").rpartition("/")[2], path


def _value(element: Element, path: str) -> str | None:
    found = element.find(path)
    return None if found is None else found.get("val")


def _size_in(element: Element) -> float | None:
    value = _value(element, "rPr/sz")
    return float(value) if value and value.isdecimal() else None


def _is_on(flag: Element | None) -> bool:
    return flag is not None and flag.get("val") not in _OFF
