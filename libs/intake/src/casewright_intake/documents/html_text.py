"""HTML as the text that a browser would show."""

import base64
import re
from collections.abc import Iterator
from functools import partial

from inscriptis.css_profiles import CSS_PROFILES
from inscriptis.html_engine import Inscriptis
from inscriptis.html_properties import VerticalAlignment
from inscriptis.model.config import ParserConfig
from inscriptis.model.html_element import HtmlElement
from lxml import etree, html

from casewright_intake.documents.collector import Attachment, UnnumberedPage, Unreadable
from casewright_intake.documents.lines import CELL_GAP
from casewright_intake.text import clean

_HELD = re.compile(r"data:(?:image/(?!svg|x-icon)|application/(?!javascript))[^,]{0,200};base64,")
# A browser reads on after these, where mail servers append their notes. lxml does not.
_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_PADDING = re.compile(r"[^\S\n]{2,}")
_BLOCKS = ("caption", "section", "dt", "dd", "hr", "center", "fieldset", "form")
_STRICT = CSS_PROFILES["strict"]
_CSS = {
    **_STRICT,
    **dict.fromkeys(_BLOCKS, _STRICT["div"]),
    "template": _STRICT["script"],
    # A label stays on the first line of its value.
    **dict.fromkeys(("td", "th"), HtmlElement(valign=VerticalAlignment.top)),
}
_TOO_DEEP = "The HTML is nested too deeply to be read. Ask for it as a PDF."


def read_html(markup: str) -> tuple[UnnumberedPage, list[Attachment]]:
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
    page = html.document_fromstring(f"<html>{_END.sub('', markup)}".encode(errors="ignore"), parser)
    if parser.error_log.filter_from_fatals():
        raise Unreadable(_TOO_DEEP)
    # Styles would hide text and run lines together. Unclosed fonts nest without end.
    etree.strip_attributes(page, "style", "valign")
    etree.strip_tags(page, "font", "span")
    for table in page.findall(".//table"):
        table.addprevious(html.Element("div"))  # Or the text before it runs into its first cell.
    _write_out_fields(page)
    try:
        text = "\n".join(_lines(page))
    except RecursionError:
        raise Unreadable(_TOO_DEEP) from None
    titles = [each for tag in ("h1", "h2", "h3") for each in page.iter(tag)]
    for title in titles:
        title.tail = None  # What follows a title would be read with it.
    headings = [" ".join(_lines(title)) for title in titles]
    return UnnumberedPage(text, list(filter(None, headings))), list(_held_files(page))


def _lines(element: html.HtmlElement) -> list[str]:
    text = Inscriptis(element, ParserConfig(css=_CSS)).get_text().strip()
    return [_PADDING.sub(CELL_GAP, line.strip()) for line in text.split("\n")]


def _write_out_fields(page: html.HtmlElement) -> None:
    for field in page.iter("input"):
        if field.checkable:
            field.text = " [x] " if field.checked else " [ ] "
        elif field.type in ("text", "date", "number"):
            field.text = f" {clean(field.value or '')} "


def _held_files(page: html.HtmlElement) -> Iterator[Attachment]:
    for element in page.xpath("//*[not(self::link)][@src or @data or @href]"):
        address = element.get("src") or element.get("data") or element.get("href") or ""
        if held := _HELD.match(address):
            load = partial(base64.b64decode, address[held.end() :] + "==")
            name = "pasted picture" if element.tag == "img" else "inserted file"
            yield Attachment(name, load, inline=element.tag == "img")
