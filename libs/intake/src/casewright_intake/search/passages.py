"""Cuts a Markdown article into passages that are short enough to quote."""

import re
from collections.abc import Iterator, Sequence

from casewright_intake.words import words_of

PASSAGE_MAX = 600
_FRONT_MATTER = re.compile(r"\A---\n(?=\w+:).*?\n---\n", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_UNDERLINED = re.compile(r"^(\w.*)\n(?:(={3,})|-{3,})[ \t]*$", re.MULTILINE)
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")


def headed_passages(markdown: str) -> Iterator[tuple[str, str]]:
    for heading, body in _sections(markdown):
        paragraphs = [part.strip() for part in re.split(r"\n\s*\n", body) if words_of(part)]
        pieces = [piece for paragraph in paragraphs for piece in _pieces(paragraph)]
        for passage in _joined(pieces, "\n\n"):
            yield heading, passage


def _sections(markdown: str) -> Iterator[tuple[str, str]]:
    """The text under each heading, with the headings above it."""
    text = "\n".join(markdown.removeprefix("\ufeff").splitlines()) + "\n"
    text = _COMMENT.sub("", _FRONT_MATTER.sub("", text))
    text = _UNDERLINED.sub(lambda found: f"{'#' if found[2] else '##'} {found[1]}", text)
    headings: dict[int, str] = {}
    lines: list[str] = []
    fenced = False
    for line in text.splitlines():
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if fenced or not (found := _HEADING.match(line)):
            lines.append(line)
            continue
        yield ": ".join(headings.values()), "\n".join(lines)
        lines, level = [], len(found[1])
        headings = {above: title for above, title in headings.items() if above < level}
        headings[level] = found[2].strip("# ")
    yield ": ".join(headings.values()), "\n".join(lines)


def _pieces(paragraph: str) -> list[str]:
    if len(paragraph) <= PASSAGE_MAX:
        return [paragraph]
    items = [_joined(_short_sentences(item), " ") for item in items_of(paragraph)]
    return _joined([piece for item in items for piece in item], "\n")


def items_of(text: str) -> list[str]:
    """Paragraphs, list items and table rows, each on one line."""
    items = re.split(r"\n(?=[ \t]*(?:\n|[-*+|] |\d+[.)] ))", text)
    return [" ".join(item.split()) for item in items if item.strip()]


def _short_sentences(text: str) -> list[str]:
    pattern = rf"\S.{{0,{PASSAGE_MAX - 1}}}(?=\s|$)|\S{{{PASSAGE_MAX}}}"
    return [piece for sentence in sentences_of(text) for piece in re.findall(pattern, sentence)]


def sentences_of(text: str) -> list[str]:
    return [part.strip() for part in _SENTENCE_END.split(text) if part.strip()]


def _joined(pieces: Sequence[str], separator: str) -> list[str]:
    joined: list[str] = []
    for piece in pieces:
        if joined and len(joined[-1]) + len(separator) + len(piece) <= PASSAGE_MAX:
            joined[-1] += separator + piece
        else:
            joined.append(piece)
    return joined
