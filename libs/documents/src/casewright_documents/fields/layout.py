"""A page as rows, cells and labels, and where the value of each label stands."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from casewright_contracts.documents import FieldValue, Page
from casewright_documents.fields.labels import Label, LabelIndex
from casewright_documents.fields.vocabulary import fold, mend_digits
from casewright_documents.model import QUOTE_CHARACTERS_MAX

Span = tuple[int, int]

_CELL = re.compile(r"[^\s|](?:[^\s|]|[^\S\t\n](?=[^\s|]))*")
_RULE = re.compile(r"[\s|:=_*+-]*")
_NUMBERING = re.compile(r"[\W_]*(?:(?:\d{1,2}[a-z]?|[a-z](?![a-z]))[\W_]*)?")
# Between a label and its value: "(Last, First)", the 2 of "Driver 2:", dots, Markdown's stars.
_FILLER = re.compile(
    r"(?:'s\b)?(?: ?#?(?:\d\d?|[a-d])(?= ?[:)]| - |, ))?"
    r"(?:/(?:in|a|e)\b)?(?:[\s:.*_|=#°>)\]·…?]|-(?![\d$£€])|\([^()\n]{0,50}\))*"
)
_CELLS_MAX = 30
_VALUE_MAX = 160


@dataclass
class LayoutRow:
    number: int
    start: int
    end: int
    cells: list[Span]
    labels: list[Label] = field(default_factory=list)


class PageLayout:
    def __init__(self, page: Page, index: LabelIndex) -> None:
        self.page, self.text, self.plain = page, page.text, mend_digits(fold(page.text))
        self.scanned = page.ocr_confidence is not None
        self.rows: list[LayoutRow] = []
        for line in re.finditer(r"[^\n]+", self.text):
            if not _RULE.fullmatch(line[0]):
                found = index.find(self.plain, *line.span(), scanned=self.scanned)
                cells = self._cells(*line.span())
                self.rows.append(
                    LayoutRow(len(self.rows), *line.span(), cells, self._merged(found))
                )
        self.labels = [label for row in self.rows for label in row.labels]
        self._row_starts = [row.start for row in self.rows]
        self._label_starts = [label.start for label in self.labels]
        self._box_starts = [box.start for box in page.boxes]

    def _cells(self, start: int, end: int) -> list[Span]:
        line = self.text[start:end]
        if line.lstrip().startswith("|"):
            bars = [start + bar.start() for bar in re.finditer(r"\||(?<=[^|\s])\s{0,9}$", line)]
            return [self.trimmed(left + 1, right) for left, right in pairwise(bars)] or [
                (start, end)
            ]
        return [cell.span() for cell in _CELL.finditer(self.text, start, end)]

    def _merged(self, labels: Sequence[Label]) -> list[Label]:
        """One label for `Surname / Nom / Apellidos`, with the meaning that they share."""
        merged: list[Label] = []
        for label in labels:
            gap = self.plain[merged[-1].end : label.start] if merged else ""
            if re.fullmatch(r"(?:\(\w\))?[ .]{0,2}/ ?", gap):
                first = merged.pop()
                keys = first.keys & label.keys or first.keys | label.keys
                label = Label(first.start, label.end, keys)
            merged.append(label)
        return merged

    def trimmed(self, start: int, end: int) -> Span:
        part = self.text[start:end]
        start += len(part) - len(part.lstrip(" *\t\r"))
        return start, start + len(part.strip(" *\t\r"))

    def labelled(self, *keys: str) -> Iterator[Label]:
        return (label for label in self.labels if not label.keys.isdisjoint(keys))

    def labels_in(self, start: int, end: int) -> list[Label]:
        return self.labels[
            bisect_left(self._label_starts, start) : bisect_left(self._label_starts, end)
        ]

    def row_at(self, offset: int) -> LayoutRow:
        return self.rows[max(bisect_right(self._row_starts, offset) - 1, 0)]

    def cell_at(self, offset: int) -> Span:
        cells = self.row_at(offset).cells
        return cells[max(bisect_right(cells, offset, key=lambda cell: cell[0]) - 1, 0)]

    def before(self, label: Label) -> Label | None:
        """The label that qualifies this one, as `Employer` does `name`."""
        earlier = self.labels_in(max(label.start - 60, 0), label.start)
        joined = earlier and self.plain[earlier[-1].end : label.start] in (
            "",
            " ",
            "'s ",
            "s ",
            "-",
        )
        return earlier[-1] if joined else None

    def opens(self, label: Label) -> bool:
        """Whether it starts its cell or follows a value, and so does not end another phrase."""
        start = self.cell_at(label.start)[0]
        lead = self.plain[max(start, label.start - 12) : label.start]
        return bool(_NUMBERING.fullmatch(lead)) or not lead.rstrip()[-1:].isalpha()

    def value_start(self, label: Label) -> int:
        end = min(self.row_at(label.start).end, label.end + _VALUE_MAX)
        filler = _FILLER.match(self.plain, label.end, end)
        return filler.end() if filler else label.end

    def is_set_off(self, label: Label) -> bool:
        """Whether a colon or its cell's end shows it to be a label, not a word in a sentence."""
        start = self.value_start(label)
        cell_end = self.cell_at(label.end - 1)[1]
        ends = start >= cell_end or re.fullmatch(r"\d\d?|[a-d]", self.plain[start:cell_end])
        return ":" in self.plain[label.end : start] or bool(ends and self.opens(label))

    def right(self, label: Label) -> Span | None:
        """From the label to the end of the cell that follows it, unless that is another label."""
        start = self.value_start(label)
        if start >= self.row_at(label.start).end:
            return None
        end = min(self.cell_at(start)[1], start + _VALUE_MAX)
        for other in self.labels_in(start, end):
            if other.start == start and self.is_set_off(other):
                return None
        return (start, end) if start < end else None

    def below(self, label: Label) -> Iterator[Span]:
        """The cells under a label, from the top, until its column has a gap."""
        row = self.row_at(label.start)
        if len(row.cells) > _CELLS_MAX or len(row.labels) > _CELLS_MAX:
            return
        last = label.start
        for lower in self.rows[row.number + 1 : row.number + 9]:
            if len(lower.cells) > _CELLS_MAX or self._far(last, lower.start):
                return
            cell = self._under(label, row, lower)
            if cell is None and not self.page.boxes:
                return
            if cell is not None:
                last = cell[0]
                if not self._repeats(label, cell):
                    yield cell

    def places(self, label: Label) -> Iterator[Span]:
        """Where to look for a label's value: beside it, and under it if its own cell is empty."""
        right = self.right(label)
        if right:
            yield right
        if not right or self.is_heading(label):
            yield from [*self.below(label)][:1]

    def is_heading(self, label: Label) -> bool:
        """Whether what follows in its cell is no value: nothing, or further labels and no digit."""
        start, end = self.value_start(label), self.cell_at(label.end - 1)[1]
        rest = self.plain[start : min(end, start + _VALUE_MAX)]
        following = self.labels_in(start, start + 1)
        return not rest or rest[0] == "/" or bool(following and not re.search(r"\d", rest))

    def _repeats(self, label: Label, cell: Span) -> bool:
        """Whether a cell only explains the label, or says it in another language."""
        labels = self.labels_in(*cell)
        same = labels and labels[0].keys & label.keys and labels[0][:2] == cell
        return bool(same) or (self.text[cell[0] : cell[0] + 1], self.text[cell[1] - 1]) == (
            "(",
            ")",
        )

    def _far(self, upper: int, lower: int) -> bool:
        if not self.page.boxes:
            return self.text.count("\n", upper, lower) > 3
        a, b = (self.page.boxes[self._box_at(offset)] for offset in (upper, lower))
        return b.top - a.bottom > 2.5 * max(a.bottom - a.top, b.bottom - b.top)

    def _box_at(self, offset: int) -> int:
        return max(bisect_right(self._box_starts, offset) - 1, 0)

    def sides(self, start: int, end: int) -> tuple[float, float]:
        """Left and right: on the page if it has positions, and otherwise in characters."""
        if not self.page.boxes:
            return start - self.row_at(start).start, end - self.row_at(start).start
        first, last = (self.page.boxes[self._box_at(offset)] for offset in (start, end - 1))
        left, right = (
            box.left
            + (box.right - box.left) * min((at - box.start) / max(box.end - box.start, 1), 1)
            for box, at in ((first, start), (last, end))
        )
        return left, right

    def _under(self, label: Label, row: LayoutRow, lower: LayoutRow) -> Span | None:
        own = self.cell_at(label.start)
        if not self.page.boxes:
            column = row.cells.index(own)
            if len(row.cells) == len(lower.cells) or column == 0:
                return lower.cells[column]
            if len(lower.cells) == 1 and "name" in label.keys and len(row.cells) == 2:
                return lower.cells[0]
            aligned = (c for c in lower.cells if c[0] - lower.start == own[0] - row.start)
            return next(aligned, None)
        shared = len(self.labels_in(*own)) > 1 and not self.before(label)
        left, right = self.sides(*(label[:2] if shared else own))

        def overlap(cell: Span) -> float:
            sides = self.sides(*cell)
            return min(right, sides[1]) - max(left, sides[0])

        cell = max(lower.cells, key=overlap)
        if overlap(cell) <= 0:
            return None
        # Close columns run together. If the cell began under the heading before, skip that part.
        earlier = [each for each in row.labels if each.end <= (label.start if shared else own[0])]
        if earlier and self.sides(*cell)[0] < self.sides(*earlier[-1][:2])[1] - 100:
            for word in re.finditer(r"\S+", self.text[cell[0] : cell[1]][:_VALUE_MAX]):
                if sum(self.sides(cell[0] + word.start(), cell[0] + word.end())) / 2 > left:
                    return cell[0] + word.start(), cell[1]
            return None
        return cell

    def quote(
        self, value: str | tuple[str, ...], span: Span, label: Label | None = None
    ) -> FieldValue:
        """The value with its label, if they share a line."""
        start, end = span
        if label and 0 <= end - label.start <= 80 and "\n" not in self.text[label.start : end]:
            start = min(label.start, start)
        quote = self.text[start:end][:QUOTE_CHARACTERS_MAX].strip()
        return FieldValue(value=value, page=self.page.number, quote=quote)

    def text_of(self, label: Label) -> FieldValue | None:
        """A label's value as it is written, up to the next label."""
        if not (place := next(self.places(label), None)):
            return None
        start, end = place
        is_numbered = self.opens(label) and re.search(r"\d", self.plain[start:end][:8])
        if not (self.is_set_off(label) or is_numbered):
            return None
        for other in self.labels_in(start, end):
            if self.is_set_off(other) or ("own" in other.keys and other.start == start):
                end = min(end, other.start)
        start, end = self.trimmed(start, end)
        value = self.text[start:end]
        is_value = re.search(r"[^\W_]", value) and not re.match(r"[^:\d]+:(?: |$)", value)
        return self.quote(value, (start, end), label) if is_value else None
