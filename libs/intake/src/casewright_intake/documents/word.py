"""DOCX, read from its XML: object models skip text boxes, content controls and insertions."""

import posixpath
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from casewright_intake.documents import limits
from casewright_intake.documents.archive import open_archive, unpack
from casewright_intake.documents.lines import CELL_GAP, Line, headings_of, text_of
from casewright_intake.documents.reading import Attachment, Reading, Sheet, Unreadable

# Deleted text, the second copy of a text box, and settings such as tab stops.
_SKIPPED = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr"}
_CHARACTERS = {"tab": CELL_GAP, "ptab": CELL_GAP, "noBreakHyphen": "-", "cr": "\n", "br": "\n"}
_OFF = ("0", "false", "off")
_HALF_POINTS = 22.0


@dataclass
class _Page:
    lines: list[Line] = field(default_factory=list)
    filled: int = 0
    empty: int = 0


def read(content: bytes, reading: Reading) -> Sequence[Attachment]:
    archive = open_archive(content)
    main = next(iter(_links(archive, "", "officeDocument")), "word/document.xml")
    sizes = _style_sizes(archive, main)
    pages = _Walk(sizes).pages_of(_xml(archive, main))

    def lines_in(*kinds: str) -> list[Line]:
        roots = [_xml(archive, name) for name in _links(archive, main, *kinds)]
        found = [page for root in roots for page in _Walk(sizes).pages_of(root)]
        return list(dict.fromkeys(line for page in found for line in page.lines))

    pages[0].lines[:0] = lines_in("header")
    pages[-1].lines += lines_in("footnotes", "endnotes", "footer")
    for page in pages:
        if page.lines:
            text, headings = text_of(page.lines), headings_of(page.lines)
            reading.add(Sheet(text, headings, None, page.filled, page.empty))
    written = any(page.lines for page in pages)
    pasted = [
        Attachment(
            posixpath.basename(name), partial(unpack, archive, archive.getinfo(name)), written
        )
        for name in _links(archive, main, "image", "aFChunk")
        if not name.lower().endswith((".emf", ".wmf", ".emz", ".wmz", ".svg", ".wdp"))
    ]
    if not written and not pasted:
        raise Unreadable("The Word document holds no text. Ask for it again, or as a PDF.")
    return pasted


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
                self._text += element.text or ""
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

    def _end_line(self) -> None:
        if text := self._text.strip():
            self._pages[-1].lines.append(Line(text, 0.0, self._size))
        self._text, self._size = "", 0.0

    def _end_page(self) -> None:
        self._end_line()
        if self._pages[-1].lines:
            self._pages.append(_Page())


def _style_sizes(archive: zipfile.ZipFile, main: str) -> dict[str, float]:
    """Font sizes by style, with the default under the empty name."""
    sizes: dict[str, float] = {}
    for name in _links(archive, main, "styles"):
        root = _xml(archive, name)
        for default in root.iter("rPrDefault"):
            sizes[""] = _size_in(default) or _HALF_POINTS
        for style in root.iterfind("style[@type='paragraph']"):
            if size := _size_in(style) or sizes.get(_value(style, "basedOn") or ""):
                sizes[style.get("styleId", "")] = size
                if style.get("default") == "1":
                    sizes[""] = size
    return sizes


def _links(archive: zipfile.ZipFile, source: str, *kinds: str) -> list[str]:
    folder, name = posixpath.split(source)
    index, names = posixpath.join(folder, "_rels", f"{name}.rels"), set(archive.namelist())

    def targets() -> Iterator[str]:
        for link in _xml(archive, index):
            if link.get("Type", "").rpartition("/")[2] in kinds:
                path = posixpath.join(folder, link.get("Target", ""))
                yield posixpath.normpath(path).lstrip("/")

    return [path for path in dict.fromkeys(targets()) if path in names] if index in names else []


def _xml(archive: zipfile.ZipFile, name: str) -> Element:
    """The tree without namespaces, which differ between Word's strict and usual formats."""
    markup = unpack(archive, archive.getinfo(name), limits.MARKUP_BYTES_MAX)
    if b"<!DOCTYPE" in markup:  # Word writes none, and its entities can expand hugely.
        raise Unreadable("The Word document is damaged. Save it again, or as a PDF.")
    root = ElementTree.fromstring(markup)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: value for key, value in element.attrib.items()}
    return root


def _value(element: Element, path: str) -> str | None:
    found = element.find(path)
    return None if found is None else found.get("val")


def _size_in(element: Element) -> float | None:
    value = _value(element, "rPr/sz")
    return float(value) if value and value.isdecimal() else None


def _is_on(flag: Element | None) -> bool:
    return flag is not None and flag.get("val") not in _OFF
