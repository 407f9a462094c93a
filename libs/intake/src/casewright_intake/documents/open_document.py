"""ODT, read from its XML, with the pictures and files in it."""

import posixpath
import re
import zipfile
from collections.abc import Iterator, Sequence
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

# Deleted text, controls away from their places, and descriptions that are not shown.
_SKIPPED = {"tracked-changes", "forms", "desc", "binary-data", "note-citation", "creator"}
_DRAWINGS = (".emf", ".wmf", ".svm", ".svg")
_POINTS = {"pt": 1.0, "in": 72.0, "cm": 72 / 2.54, "mm": 7.2 / 2.54}
_USUAL_POINTS = 12.0
_HEADING_POINTS = 18.0


def read(content: bytes, reading: PageCollector) -> Sequence[Attachment]:
    archive = open_archive(content)
    names = set(archive.namelist())
    manifest = "META-INF/manifest.xml"
    if manifest in names and b"encryption-data" in unpack(archive, archive.getinfo(manifest)):
        raise Unreadable("The file is encrypted with a password. Ask for a copy without one.")
    body = xml_in(archive, "content.xml")
    styles = xml_in(archive, "styles.xml") if "styles.xml" in names else Element("")
    walk = _Walk(archive, [styles, body])
    for part in (*styles.iter("header"), *body.iter("body"), *styles.iter("footer")):
        walk.visit(part, _USUAL_POINTS)
    pages = [lines for lines in walk.pages if lines]
    for index, lines in enumerate(pages):
        counts = (0, 0) if index else (walk.filled, walk.empty)
        reading.add(UnnumberedPage(text_of(lines), headings_of(lines), None, *counts))
    held = dict(_held(archive, [styles, body], bool(pages), reading))
    if not pages and not held:
        raise Unreadable("The document holds no text. Ask for it again, or as a PDF.")
    return list(held.values())


def _held(
    archive: zipfile.ZipFile, roots: list[Element], written: bool, reading: PageCollector
) -> Iterator[tuple[str, Attachment]]:
    names = set(archive.namelist())
    for root, frame in ((each, frame) for each in roots for frame in each.iter("frame")):
        # Further children are the same thing again, for programs that cannot show the first.
        shown = [each for each in frame if each.tag in ("object", "object-ole", "image", "plugin")]
        paths = [_path(each) for each in shown]
        if not shown or f"{paths[0]}/content.xml" in names:
            continue
        inline = written and shown[0].tag == "image"
        large = embedded.is_large(_points(frame.get("width")), _points(frame.get("height")))
        logo = inline and (root.tag == "document-styles" or not large)
        path = next((p for p in paths if p in names and not p.lower().endswith(_DRAWINGS)), None)
        if path:
            load = partial(_file, archive, path)
            yield path, Attachment(posixpath.basename(path), load, inline, logo)
        elif not logo:
            reading.report(embedded.DRAWING_UNREAD if paths[0] in names else embedded.LINK_UNREAD)


def _file(archive: zipfile.ZipFile, path: str) -> bytes:
    return embedded.file_in(unpack(archive, archive.getinfo(path)))


def _path(element: Element) -> str:
    return posixpath.normpath(element.get("href", ""))


class _Walk:
    def __init__(self, archive: zipfile.ZipFile, roots: list[Element]) -> None:
        self._archive = archive
        self._objects = set(archive.namelist())
        self._styles = {each.get("name"): each for root in roots for each in root.iter("style")}
        forms = (form for root in roots for form in root.iter("forms"))
        self._controls = {each.get("id"): each for form in forms for each in form.iter()}
        self.pages: list[list[TextLine]] = [[]]
        self.filled = self.empty = 0
        self._text, self._size, self._rows = "", 0.0, 0

    def visit(self, element: Element, size: float) -> None:
        match element.tag:
            case tag if tag in _SKIPPED:
                pass
            case "p" | "h":
                self._paragraph(element, size)
            case "s":
                self._text += " " if element.get("c", "1") == "1" else CELL_GAP
            case "tab":
                self._text += CELL_GAP
            case "line-break":
                self._end_line()
            case "table-row":
                self._row(element, size)
            case "control":
                self._text += f" {self._value(self._controls.get(element.get('control')))} "
            case "fieldmark" if "CHECKBOX" in element.get("type", ""):  # From a Word document.
                ticked = element.find("param[@name='Checkbox_Checked'][@value='true']") is not None
                self._text += " [x] " if ticked else " [ ] "
            case "placeholder":
                self.empty += 1  # Its prompt would pass for a value.
            case "object" if (path := f"{_path(element)}/content.xml") in self._objects:
                self._objects.remove(path)
                for body in xml_in(self._archive, path).iter("body"):
                    self.visit(body, size)
            case _:
                self._children(element, self._size_of(element) or size)

    def _children(self, parent: Element, size: float) -> None:
        self._write(parent.text, size)
        for child in parent:
            self.visit(child, size)
            self._write(child.tail, size)

    def _write(self, text: str | None, size: float) -> None:
        self._text += re.sub(r"[ \t\r\n]+", " ", text or "")
        self._size = max(self._size, size) if (text or "").strip() else self._size

    def _paragraph(self, element: Element, size: float) -> None:
        self._end_line()
        if self._property(element, "break-before") == "page":
            self.pages.append([])
        usual = _HEADING_POINTS if element.tag == "h" else size
        self._children(element, self._size_of(element) or usual)
        self._end_line()
        if self._property(element, "break-after") == "page":
            self.pages.append([])

    def _row(self, element: Element, size: float) -> None:
        # A cell of many paragraphs lays out a page: it is no cell of a table of values.
        joined = all(len(cell.findall("p")) <= 3 for cell in element)
        self._rows += joined
        for cell in element:
            self.visit(cell, size)
            self._text = self._text.rstrip() + CELL_GAP
        self._rows -= joined
        self._end_line()

    def _value(self, control: Element | None) -> str:
        if control is None or control.tag == "button":
            return ""
        if control.tag in ("checkbox", "radio"):
            ticked = control.get("current-state", control.get("current-selected")) in (
                "checked",
                "true",
            )
            self.filled += ticked
            return "[x]" if ticked else "[ ]"
        chosen = (
            each.get("label", "") for each in control if each.get("current-selected") == "true"
        )
        value = control.get("current-value") or ", ".join(chosen) or control.get("label", "")
        self.filled += bool(value)
        self.empty += not value
        return value

    def _size_of(self, element: Element) -> float:
        return _points(self._property(element, "font-size"))

    def _property(self, element: Element, name: str) -> str | None:
        style = self._styles.get(element.get("style-name", ""))
        for _ in range(10):  # Styles may name each other as parents.
            if style is None:
                break
            if value := next((each.get(name) for each in style if each.get(name)), None):
                return value
            style = self._styles.get(style.get("parent-style-name", ""))
        return None

    def _end_line(self) -> None:
        if self._rows:
            self._text += "" if self._text.endswith(" ") else " "
            return
        if text := self._text.strip():
            self.pages[-1].append(TextLine(text, 0.0, self._size))
        self._text, self._size = "", 0.0


def _points(length: str | None) -> float:
    found = re.fullmatch(r"(\d+(?:\.\d+)?)(pt|in|cm|mm)", length or "")
    return float(found[1]) * _POINTS[found[2]] if found else 0.0
