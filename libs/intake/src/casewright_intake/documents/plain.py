"""Plain text in any encoding, and HTML as the text that a browser would show."""

import base64
import re
from collections.abc import Sequence
from functools import partial
from html.parser import HTMLParser

from casewright_contracts.errors import BadInput
from casewright_intake.documents import limits
from casewright_intake.documents.lines import CELL_GAP
from casewright_intake.documents.reading import Attachment, Reading, Sheet, Unreadable, too_many
from casewright_intake.limits import MIB
from casewright_intake.text import decode

_HTML = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?<(?:!--|!doctype html|(?:html|head|body|div|p|table|h1|meta)\b)", re.I
)
_DECLARED = re.compile(rb"<meta[^>]{0,200}charset=[\"']?([\w-]+)", re.I)
_HELD = re.compile(r"data:(?:image/(?!svg|x-icon)|application/(?!javascript))[^,]{0,200};base64,")
_UNSEEN = {"script", "style", "title", "template"}
_HEADINGS = ("h1", "h2", "h3")
_BLOCKS = {
    *_HEADINGS,
    *("h4", "h5", "h6", "p", "div", "br", "hr", "tr", "li", "dt", "table", "pre", "blockquote"),
    *("section", "article", "header", "footer", "address", "caption"),
}
# Senders that name these mostly write the larger set.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "iso-8859-1": "cp1252", "big5": "cp950"}


def read(content: bytes, reading: Reading) -> Sequence[Attachment]:
    declared = _DECLARED.search(content[:4096])
    text = decoded(content, declared[1].decode() if declared else None)
    sheet, pictures = from_html(text) if _HTML.match(text) else (Sheet(text), [])
    if not sheet.text.strip() and not pictures:
        raise Unreadable("The file holds no text. Ask for it again.")
    reading.add(sheet)
    return pictures


def decoded(content: bytes, charset: str | None) -> str:
    """A declared character set is only a hint: it is often missing, unknown or wrong."""
    if len(content) > limits.MARKUP_BYTES_MAX:
        raise Unreadable(too_many(limits.MARKUP_BYTES_MAX // MIB, "MiB of text"))
    charset = charset and _SUPERSETS.get(charset.lower(), charset.lower())
    try:
        if charset and charset.startswith(("iso-2022", "utf-7", "hz")):
            return content.decode(charset)  # These would pass for ASCII.
        return decode("", content, charset)
    except (BadInput, LookupError, ValueError):
        if charset:
            return decoded(content, None)
    raise Unreadable("The text is damaged, or in an unknown encoding. Save it again as UTF-8.")


def from_html(markup: str) -> tuple[Sheet, list[Attachment]]:
    """The text, and the pictures that the markup itself holds. Nothing is fetched."""
    parser = _Html()
    parser.feed(markup)
    parser.close()
    parser.end_line()
    headings = [line for _, line in sorted(parser.headings, key=lambda heading: heading[0])]
    return Sheet("\n".join(parser.lines), headings), parser.pictures


class _Html(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []
        self.headings: list[tuple[str, str]] = []
        self.pictures: list[Attachment] = []
        self._cells: list[list[str]] = [[]]
        self._unseen: str | None = None
        self._preformatted = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = dict(attrs)
        if tag in _UNSEEN:
            self._unseen = tag
        elif tag in ("td", "th", "dd"):
            self._cells.append([])
        elif tag in _BLOCKS and not self._opens_cell(tag):
            self.end_line()
        elif tag == "input" and values.get("type") in (None, "text", "date", "number"):
            self._cells[-1].append(f" {values.get('value') or ''} ")
        elif tag == "input" and values.get("type") in ("checkbox", "radio"):
            self._cells[-1].append(" [x] " if "checked" in values else " [ ] ")
        address = values.get("src") or values.get("data") or values.get("href") or ""
        if tag != "link" and (held := _HELD.match(address)):
            load = partial(base64.b64decode, address[held.end() :] + "==")
            name = "pasted picture" if tag == "img" else "inserted file"
            self.pictures.append(Attachment(name, load, inline=tag == "img"))
        self._preformatted |= tag == "pre"

    def handle_endtag(self, tag: str) -> None:
        if tag == self._unseen:
            self._unseen = None
        elif tag in _BLOCKS and not (tag in ("p", "div") and len(self._cells) > 1):
            line = self.end_line()
            if line and tag in _HEADINGS:
                self.headings.append((tag, line))
        self._preformatted &= tag != "pre"

    def handle_data(self, data: str) -> None:
        if self._unseen:
            return
        first, *others = data.split("\n") if self._preformatted else [data]
        self._cells[-1].append(first)
        for line in others:
            self.end_line()
            self._cells[-1].append(line)

    def end_line(self) -> str:
        cells = (" ".join("".join(cell).split()) for cell in self._cells)
        line = CELL_GAP.join(cell for cell in cells if cell)
        self._cells = [[]]
        self.lines.append(line)
        return line

    def _opens_cell(self, tag: str) -> bool:
        """Mail programs wrap each cell's text in a paragraph, which must not break the row."""
        in_cell = tag in ("p", "div") and len(self._cells) > 1
        return in_cell and not "".join(self._cells[-1]).strip()
