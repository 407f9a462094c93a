"""A letter's text as plain HTML that says the same. Nothing in the text is taken as HTML."""

import re
from collections.abc import Iterator
from html import escape
from itertools import groupby

from casewright_contracts.effects import FinishedMail

_STYLE = "font-family:Arial,Helvetica,sans-serif;font-size:15px;line-height:1.5;max-width:640px"
_ITEM = re.compile(r"^- (.*(?:\n  +\S.*)*)", re.MULTILINE)
_MARKED = re.compile(
    r"(?P<link>\bhttps?://[^\s<>\"'*]*[\w/=])"
    r"|(?<![\w*])\*(?P<bold>[^\s*](?:[^*\n]*[^\s*])?)\*(?![\w*])"
)


def as_html(mail: FinishedMail, of_the_case: str) -> str:
    """The HTML part of a mail is made from its text, with the logo embedded.

    A blank line starts a paragraph, lines that begin with `- ` make a list, `*words*` are bold, and
    `https://…` is a link that shows its own address. Everything else is escaped. What comes from
    the case's own fields is never linked or made bold.
    """
    parts = []
    if logo := mail.logo:
        name = escape(mail.sender.name if mail.sender else "")
        size = f'width="{logo.width}" height="{logo.height}"'
        parts.append(f'<p><img src="cid:{logo.content_id}" {size} alt="{name}"></p>')
    for paragraph in re.split(r"\n\s*\n", "\n".join(mail.body.splitlines())):
        parts += _blocks(paragraph, of_the_case)
    language = f' lang="{mail.language}"' if mail.language else ""
    return (
        f'<!doctype html>\n<html{language}><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1"></head>\n'
        f'<body><div dir="auto" style="{_STYLE};overflow-wrap:anywhere">\n'
        + "\n".join(parts)
        + "\n</div></body></html>\n"
    )


def _blocks(paragraph: str, of_the_case: str) -> Iterator[str]:
    """A line that begins with `- ` is an item of a list, with the indented lines below it."""
    pieces = [(at % 2, text) for at, text in enumerate(_ITEM.split(paragraph)) if text.strip()]
    for is_list, group in groupby(pieces, key=lambda piece: piece[0]):
        texts = [_lines(text, of_the_case) for _, text in group]
        if is_list:
            yield "<ul>\n" + "".join(f"<li>{text}</li>\n" for text in texts) + "</ul>"
        else:
            yield from (f"<p>{text}</p>" for text in texts)


def _lines(text: str, of_the_case: str) -> str:
    return "<br>\n".join(_inline(line.strip(), of_the_case) for line in text.strip().split("\n"))


def _inline(line: str, of_the_case: str) -> str:
    parts, done = [], 0
    for found in _MARKED.finditer(line):
        if found[0] in of_the_case:
            continue
        text = escape(found["link"] or found["bold"])
        marked = f'<a href="{text}">{text}</a>' if found["link"] else f"<strong>{text}</strong>"
        parts += [escape(line[done : found.start()], quote=False), marked]
        done = found.end()
    return "".join([*parts, escape(line[done:], quote=False)])
