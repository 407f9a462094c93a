"""A file is a list of parts: the file itself, then each attachment or pasted picture.

Pages are numbered from 1 through all the parts, so the first page attached to a mail is page 2. A
PDF or TIFF keeps its blank pages. A DOCX, ODT or RTF starts a page at each break that its author
put in. A page of more than 20,000 characters becomes several. Text is normalised to NFKC, and a
ticked box is `[x]`.
"""

import time
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from casewright_contracts import oversized
from casewright_contracts.documents import PAGE_CHARACTERS_MAX, FileText, Page, Part, PartKind
from casewright_contracts.values import clean_text
from casewright_intake.documents import limits
from casewright_intake.documents.boxes import Placed, boxes_in
from casewright_intake.limits import MIB
from casewright_intake.text import clean

_REST = "The rest was not read."
_HEADINGS_MAX = 8
_HEADING_CHARACTERS_MAX = 200
_NAME_CHARACTERS_MAX = 200
# The rest of the time is for the page under way and for typed pages.
_SCANNING_SHARE = 0.8


class Unreadable(Exception):
    """The file is at fault. The message says why and what to do, and never quotes the file."""


class ReaderFailed(Exception):
    """The reader is at fault, so the result must not be kept as the file's text."""


@dataclass(frozen=True)
class UnnumberedPage:
    """A page that has no number yet."""

    text: str
    headings: Sequence[str] = ()
    ocr_confidence: float | None = None
    fields_filled: int = 0
    fields_empty: int = 0
    words: Sequence[Placed] = ()
    turn: float | None = None


@dataclass(frozen=True)
class Attachment:
    name: str
    load: Callable[[], bytes]
    inline: bool = False
    logo: bool = False
    """It is shown small or in a letterhead, however many pixels it has."""


class PageCollector:
    def __init__(self, seconds: float = limits.SECONDS_MAX) -> None:
        self._last_scan_at = time.monotonic() + seconds * _SCANNING_SHARE
        self._attachments = 0
        self.parts: list[Part] = []
        self.pages: list[Page] = []
        self.transient = False
        self._scans = 0
        self._characters = 0
        self._words = 0
        self._expanded_bytes = 0

    def begin(self, kind: PartKind, name: str) -> None:
        """Start a part. Pages and problems belong to the part begun last."""
        self.parts.append(Part(kind=kind, name=self.part_name(name)))

    @staticmethod
    def part_name(name: str) -> str:
        return " ".join(normalise(name).split())[:_NAME_CHARACTERS_MAX]

    def report(self, problem: str, always: bool = False, part: int = -1) -> None:
        """A part's first problem is enough, unless a later one says that some of it is unread."""
        earlier = self.parts[part].problem
        if not earlier or (always and problem not in earlier):
            problem = f"{earlier} {problem}" if earlier else problem
            self.parts[part] = self.parts[part].model_copy(update={"problem": problem})

    def add(self, sheet: UnnumberedPage) -> None:
        text = normalise(sheet.text)
        headings = dict.fromkeys(normalise(heading) for heading in sheet.headings)
        self._words += len(sheet.words)
        words = sheet.words if self._words <= limits.BOXES_MAX else ()
        boxes = list(boxes_in(text, (Placed(normalise(word), sides) for word, sides in words)))
        end = 0
        for index, piece in enumerate(_pieces(text)):
            start = text.index(piece, end)
            end = start + len(piece)
            self._characters += len(piece)
            if self._characters > limits.CHARACTERS_MAX:
                raise Unreadable(too_many(limits.CHARACTERS_MAX, "characters", _REST))
            if len(self.pages) >= limits.PAGES_MAX:
                raise Unreadable(too_many(limits.PAGES_MAX, "pages", _REST))
            lines = {line for line in piece.split("\n") if 0 < len(line) <= _HEADING_CHARACTERS_MAX}
            page = Page(
                number=len(self.pages) + 1,
                part=len(self.parts) - 1,
                text=piece,
                headings=tuple(line for line in headings if line in lines)[:_HEADINGS_MAX],
                ocr_confidence=sheet.ocr_confidence,
                fields_filled=0 if index else sheet.fields_filled,
                fields_empty=0 if index else sheet.fields_empty,
                boxes=tuple(
                    box._replace(start=box.start - start, end=box.end - start)
                    for box in boxes
                    if start <= box.start and box.end <= end
                ),
                turn=sheet.turn,
            )
            self.pages.append(page)

    def spend_scan(self) -> bool:
        """Whether one more picture may be read."""
        self._scans += 1
        return self._scans <= limits.SCANS_MAX and self.has_time()

    def has_time(self) -> bool:
        return time.monotonic() < self._last_scan_at

    def unscanned(self, unread: str) -> str:
        """The problem, once `spend_scan` has refused."""
        if self._scans > limits.SCANS_MAX:
            return too_many(limits.SCANS_MAX, "scanned pages or pictures", unread)
        return f"Reading the file takes too long. {unread} Split it into smaller files."

    def spend_attachment(self) -> bool:
        self._attachments += 1
        return self._attachments <= limits.ATTACHMENTS_MAX

    def spend_bytes(self, count: int) -> None:
        self._expanded_bytes += count
        if self._expanded_bytes > limits.EXPANDED_BYTES_MAX:
            raise Unreadable(too_many(limits.EXPANDED_BYTES_MAX // MIB, "MiB once unpacked"))

    def result(self) -> FileText:
        return FileText(parts=tuple(self.parts), pages=tuple(self.pages), transient=self.transient)


def too_many(limit: int, things: str, unread: str = "") -> str:
    fault = f"The file holds more than {limit:,} {things}. {unread}".rstrip()
    return f"{fault} Split it into smaller files."


def refused(problem: str, transient: bool = False) -> FileText:
    return FileText(parts=(Part(kind="unknown", problem=problem),), transient=transient)


def refusal_by_size(content: bytes) -> FileText | None:
    if oversized.is_note(content):
        return refused(oversized.PROBLEM)
    if len(content) <= limits.FILE_BYTES_MAX:
        return None
    return refused(too_many(limits.FILE_BYTES_MAX // MIB, "MiB"))


def normalise(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text.strip()
    text = clean_text(unicodedata.normalize("NFKC", clean(text))).replace("\t", "  ")
    return "\n".join(stripped for line in text.splitlines() if (stripped := line.strip()))


def pages_for(text: str) -> int:
    """How many pages a sheet with this text becomes."""
    return sum(1 for _ in _pieces(normalise(text)))


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > PAGE_CHARACTERS_MAX:
        end = start + PAGE_CHARACTERS_MAX
        breaks = (text.rfind(mark, start + PAGE_CHARACTERS_MAX // 2, end) for mark in "\n ")
        cut = next((found for found in breaks if found > 0), end)
        yield text[start:cut].strip()
        start = cut
    yield text[start:].strip()
