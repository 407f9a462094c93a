"""Turns a letter that was written with HTML tags into text, from which both parts are made."""

import re
from html.parser import HTMLParser

_PARAGRAPHS = ("p", "ul", "ol", "table", "blockquote", "hr")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_LINES = ("div", "li", "tr", "center")
_BOLD = ("b", "strong", *_HEADINGS)
_HIDDEN = ("head", "title", "style", "script")
_STYLED = ("i", "em", "u", "s", "small", "big", "sub", "sup", "font", "code", "pre")
_OTHERS = "a br img span html body meta link thead tbody tfoot td th section header footer main"
_KNOWN = "|".join((*_PARAGRAPHS, *_LINES, *_BOLD, *_HIDDEN, *_STYLED, *_OTHERS.split()))
_TAG = rf"/?(?:{_KNOWN})(?:\s[^<>]*)?/?>|!--|!doctype"

_ANY_TAG = re.compile(rf"<(?:{_TAG})", re.IGNORECASE)
_NO_TAG = re.compile(rf"<(?!{_TAG})", re.IGNORECASE)
_UNSEEN = re.compile(r"<(style|script)\b[^<>]*>.*?</\1>|<!--.*?-->", re.IGNORECASE | re.DOTALL)

# What the tags ask for, until the white space around them is settled.
_PARAGRAPH, _LINE, _BREAK, _BOLD_ON, _BOLD_OFF = "\x01\x02\x03\x04\x05"
_SPACING = re.compile(rf"[ \t\n{_PARAGRAPH}{_LINE}{_BREAK}]+")
_BOLD_TEXT = re.compile(rf"{_BOLD_ON}([^{_BOLD_ON}{_BOLD_OFF}]*){_BOLD_OFF}")


def without_unseen(text: str) -> str:
    """Keeps the lines' numbers. The braces of a style sheet are no placeholders."""
    return _UNSEEN.sub(lambda found: "\n" * found[0].count("\n"), text)


def as_text(written: str, list_placeholder: str) -> tuple[str, list[str]]:
    """And what was lost. Text with no tags stays as it is: `<desk@example.org>` is none."""
    if not _ANY_TAG.search(written):
        return written, []
    parser = _Parser()
    parser.feed(_NO_TAG.sub("&lt;", written))
    parser.close()
    text = _SPACING.sub(_spacing, "".join(parser.parts)).strip()

    def starred(line: str) -> str:
        words = line.strip()
        return line.replace(words, f"*{words}*") if words and list_placeholder not in line else line

    text = _BOLD_TEXT.sub(lambda found: "\n".join(map(starred, found[1].split("\n"))), text)
    text = text.replace(_BOLD_ON, "").replace(_BOLD_OFF, "")
    return text.replace(f"- {list_placeholder}", list_placeholder), sorted(parser.lost)


def _spacing(found: re.Match[str]) -> str:
    space = found[0]
    if _PARAGRAPH in space or space.count(_BREAK) > 1 or re.search(r"\n[ \t]*\n", space):
        return "\n\n"
    return "\n" if set(space) & {_LINE, _BREAK, "\n"} else " "


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.lost: set[str] = set()
        self._hidden = self._flowing = False
        self._link: tuple[str, int] | None = None
        self._number: int | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if tag in (*_STYLED, "style") or "style" in given:
            self.lost.add("fonts, colours and styles other than bold")
        if lost := {"img": "pictures", "table": "the layout of tables", "script": "scripts"}.get(
            tag
        ):
            self.lost.add(lost)
        self._hidden = tag != "body" and (self._hidden or tag in _HIDDEN)
        self._flowing |= tag in ("p", "li")
        self._part(tag)
        if tag in ("ul", "ol"):
            self._number = 0 if tag == "ol" else None
        elif tag == "li":
            self._number = None if self._number is None else self._number + 1
            self.parts.append(f"{self._number}. " if self._number else "- ")
        elif tag == "br":
            self.parts.append(_BREAK)
        elif tag in _BOLD:
            self.parts.append(_BOLD_ON)
        elif tag == "a":
            self._link = (given.get("href") or "").strip(), len(self.parts)

    def handle_endtag(self, tag: str) -> None:
        self._hidden &= tag not in _HIDDEN
        self._flowing &= tag not in ("p", "li", "ul", "ol")
        if tag in _BOLD:
            self.parts.append(_BOLD_OFF)
        elif tag == "a" and self._link:
            (target, start), self._link = self._link, None
            target = re.sub("^(mailto|tel):", "", target)
            if target not in "".join(self.parts[start:]):
                self.parts.append(f" ({target})")
        self._part(tag)

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.parts.append(re.sub(r"(?<!\n)\n(?!\n)", " ", data) if self._flowing else data)

    def _part(self, tag: str) -> None:
        if tag in (*_PARAGRAPHS, *_HEADINGS):
            self.parts.append(_PARAGRAPH)
        elif tag in (*_LINES, "td", "th"):
            self.parts.append(_LINE if tag in _LINES else " ")
