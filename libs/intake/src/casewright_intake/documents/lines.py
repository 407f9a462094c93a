"""Text that has a place on a page is put into lines, from top to bottom.

The cells of a row share a line, two spaces apart, and so do the lines of two columns of prose.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from casewright_intake.documents.boxes import Word

CELL_GAP = "  "
_HEADING_RATIO = 1.18


@dataclass(frozen=True)
class TextSpan:
    """Text on an upright page, where `middle` grows downwards."""

    text: str
    left: float
    right: float
    middle: float
    size: float
    words: Sequence[Word] = ()


@dataclass(frozen=True)
class TextLine:
    text: str
    middle: float
    size: float
    words: Sequence[Word] = ()


def lines_of(spans: Iterable[TextSpan]) -> list[TextLine]:
    rows: list[list[TextSpan]] = []
    for span in sorted(spans, key=lambda span: span.middle):
        if not span.text.strip():
            continue
        row = next((row for row in reversed(rows[-3:]) if _belongs(span, row)), None)
        if row is None:
            rows.append([span])
        elif not any(_overprints(span, other) for other in row):
            row.append(span)
    return [_joined(sorted(row, key=lambda span: span.left)) for row in rows]


def headings_of(lines: Sequence[TextLine], ratio: float = _HEADING_RATIO) -> list[str]:
    """The lines that are larger than the page's usual text, largest first."""
    usual = _usual_size(lines)
    large = [
        line
        for line in lines
        if line.size >= usual * ratio and sum(char.isalpha() for char in line.text) > 1
    ]
    return [line.text for line in sorted(large, key=lambda line: -round(line.size / usual, 1))]


def text_of(lines: Iterable[TextLine]) -> str:
    return "\n".join(line.text for line in lines)


def words_of(lines: Iterable[TextLine]) -> list[Word]:
    return [word for line in lines for word in line.words]


def _usual_size(lines: Sequence[TextLine]) -> float:
    remaining = sum(len(line.text) for line in lines) * 0.45
    for line in sorted(lines, key=lambda line: line.size):
        remaining -= len(line.text)
        if remaining <= 0:
            return line.size or 1.0
    return 1.0


def _belongs(span: TextSpan, row: list[TextSpan]) -> bool:
    nearest = min(row, key=lambda other: max(other.left - span.right, span.left - other.right))
    size = min(span.size, nearest.size)
    # Without the second test, a row creeps down the page through staggered columns.
    return abs(span.middle - nearest.middle) <= size * 0.55 and (
        span.middle - row[0].middle <= max(size, row[0].size) * 0.9
    )


def _overprints(span: TextSpan, other: TextSpan) -> bool:
    """Bold is sometimes faked by printing twice, and a field's value may be on the page too."""
    return span.text.strip() == other.text.strip() and abs(span.left - other.left) < span.size / 5


def _joined(row: list[TextSpan]) -> TextLine:
    text, right = "", row[0].left
    for span in row:
        gap = (span.left - right) / (span.size or 1.0)
        if gap > 1:
            text = text.rstrip() + CELL_GAP + span.text.lstrip()
        elif abs(gap) > 0.15 or span.text.startswith(" "):
            text = f"{text.rstrip()} {span.text.lstrip()}"
        else:
            text += span.text
        right = span.right
    worded = [span for span in row if sum(char.isalpha() for char in span.text) > 1]
    words = [word for span in row for word in span.words]
    return TextLine(text.strip(), row[0].middle, max(span.size for span in worded or row), words)
