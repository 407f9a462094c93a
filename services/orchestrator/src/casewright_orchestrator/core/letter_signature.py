"""Finds where a letter's signature begins, so that a paragraph can stand above it."""

import re

_CLOSING = re.compile(
    r"^[ *]*(?:"
    r"(?:[\w']+ ){0,3}(?:regards|sincerely|faithfully|best wishes|yours truly"
    r"|gr(?:ü|ue)(?:ß|ss)en?|gru(?:ß|ss)|hochachtungsvoll"
    r"|cordialement|bien à vous|salutations|atentamente|saludos?)\b.{0,40}"
    r"|(?:veuillez|(?:nous vous prions|je vous prie) d.) ?(?:agréer|recevoir|croire)\b.*"
    r"|(?:--)"
    r") *$",
    re.IGNORECASE | re.MULTILINE,
)
_SIGNATURE_LINE_CHARS_MAX = 60


def above_signature(letter: str, paragraph: str) -> str:
    """The upload link goes above a letter's closing words, such as "Kind regards".

    Without any, it goes above a last paragraph of short lines, or else at the end.
    """
    text = letter.rstrip()
    start = _start(text)
    parts = text[:start].rstrip(), paragraph, text[start:].lstrip("\n")
    return "\n\n".join(filter(None, parts)) + "\n"


def _start(text: str) -> int:
    """The closing words below the list, or else a last paragraph of short lines."""
    items = [each.end() for each in re.finditer(r"^- \S.*(?:\n  +\S.*)*", text, re.MULTILINE)]
    after = items[0] if items else text.find("\n") + 1 or len(text)
    if closing := _CLOSING.search(text, after):
        return closing.start()
    before, _, last = text.rpartition("\n\n")
    lines = last.split("\n")
    is_signature = all(len(line) <= _SIGNATURE_LINE_CHARS_MAX for line in lines)
    if is_signature and len(before) >= after and not lines[0].endswith((":", "?")):
        return len(before)
    return len(text)
