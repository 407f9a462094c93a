"""A message's text, split into the sender's own words and what trails them."""

import re
from contextlib import suppress
from typing import NamedTuple

from casewright_intake.documents.collector import Unreadable
from casewright_intake.documents.plain import from_html

_MARKUP = re.compile(r"<(?:html|body|div|p|br|table|span|blockquote)(?:\s[^<>]*|/)?>", re.I)
_QUOTE_TAG = re.compile(r"(</?blockquote\b[^<>]*>)", re.I)
_THREAD = re.compile(
    r"^(?:-{2,} ?(?:(?:original|forwarded) message|(?:ursprüngliche|weitergeleitete) nachricht"
    r"|original-nachricht|message (?:d['’]origine|original|transféré)"
    r"|mensaje (?:original|reenviado)) ?-{2,}|begin forwarded message:|_{10,}"
    r"|\*?(?:from|von|de)\s?:\*? .{1,200}\n\*?(?:sent|date|to|subject|gesendet|datum|an|betreff"
    r"|envoyé|à|objet|enviado(?: el)?|fecha|para|asunto)\s?:\*? .*"
    r"|(?:sent|gesendet|envoyé|enviado)\s?: .{1,200}\n(?:from|von|de)\s?: .*)$",
    re.I | re.M,
)
_ATTRIBUTION = re.compile(
    r"^(?:On|Am|Le|El|En) .{4,200}(?:\n.{0,200})?"
    r"\b(?:wrote|schrieb.{0,100}|a écrit|escribió)\s?:$\n*",
    re.M,
)
_SIGNATURE = re.compile(
    r"^(?:--|sent from my .{1,40}|get outlook for .{1,20}|(?:(?:best|kind|warm|many|with) )?"
    r"(?:regards|wishes|thanks|thank you|cheers|best|sincerely|yours \w+)[,.!]?)$",
    re.I | re.M,
)


class Reply(NamedTuple):
    words: str
    signature: str
    quoted: str


def split_reply(text: str) -> Reply:
    """Words between and below marked quotations are the sender's own too."""
    if _MARKUP.search(text):
        with suppress(Unreadable):  # The words then keep their tags.
            text = _from_markup(text)
    text = "\n".join(line.strip() for line in text.splitlines()).strip()
    own, thread = _cut(text, _thread_start(text))
    lines = _ATTRIBUTION.sub("", own).split("\n")
    quotes = "\n".join(line for line in lines if line.startswith(">"))
    own = "\n".join(line for line in lines if not line.startswith(">")).strip()
    # A "Thanks!" that opens the message signs nothing off.
    sign_offs = (each.start() for each in _SIGNATURE.finditer(own) if _says_much(own, each.start()))
    own, signature = _cut(own, next(sign_offs, None))
    return Reply(_tidy(own), _tidy(signature), _tidy(f"{quotes}\n{thread}"))


def _says_much(text: str, end: int) -> bool:
    return text.startswith(("--", "Sent from"), end) or len(text[:end].split(maxsplit=3)) > 2


def _thread_start(text: str) -> int | None:
    """Where an earlier message begins whose lines bear no mark."""
    starts = [each.start() for each in _THREAD.finditer(text)]
    starts += [m.start() for m in _ATTRIBUTION.finditer(text) if not text.startswith(">", m.end())]
    return min(starts, default=None)


def _from_markup(markup: str) -> str:
    lines: list[str] = []
    depth = 0
    for index, part in enumerate(_QUOTE_TAG.split(markup)):
        if index % 2:
            depth = max(0, depth - 1) if part.startswith("</") else depth + 1
        else:
            shown = from_html(part)[0].text.split("\n")
            lines += [f"> {line}" for line in shown if line] if depth else shown
    return "\n".join(lines)


def _cut(text: str, at: int | None) -> tuple[str, str]:
    return (text, "") if at is None else (text[:at], text[at:])


def _tidy(text: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", text).strip()
