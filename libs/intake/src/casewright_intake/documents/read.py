"""Bytes to pages of text. Each format's libraries load when it is first met."""

from collections.abc import Sequence
from importlib import import_module

from casewright_contracts.documents import FileText, PartKind
from casewright_intake.documents import limits
from casewright_intake.documents.collector import (
    Attachment,
    PageCollector,
    ReaderFailed,
    Unreadable,
    refusal_by_size,
    too_many,
)
from casewright_intake.documents.formats import Format, format_of

# Each module has `read(content, reading)`, which adds pages and returns what is attached.
READERS: dict[Format, tuple[PartKind, str]] = {
    "pdf": ("pdf", "pdf"),
    "image": ("image", "images"),
    "word": ("word", "word"),
    "odt": ("word", "open_document"),
    "rtf": ("word", "rtf"),
    "winmail": ("message", "winmail"),
    "signed": ("unknown", "signed"),
    "zip": ("unknown", "archive"),
    "mail": ("message", "mail"),
    "outlook": ("message", "outlook"),
    "text": ("text", "plain"),
}
_DAMAGED = "The file is damaged or cut short. Ask for it again."


def read_file(content: bytes, seconds: float = limits.SECONDS_MAX) -> FileText:
    """Never raises: what cannot be read is a problem of its part.

    OCR stops in time to answer within `seconds`, but nothing here enforces a limit on time or
    memory. Give files from outside to a `ReaderPool`.
    """
    if refusal := refusal_by_size(content):
        return refusal
    reading = PageCollector(seconds)
    _read_tree(Attachment("", lambda: content), reading, depth=0)
    return reading.result()


def _read_tree(file: Attachment, reading: PageCollector, depth: int) -> None:
    index = len(reading.parts)
    attachments = _read_guarded(file, reading, depth)
    for done, attachment in enumerate(attachments):
        if not reading.spend_attachment():
            unread = f"The last {len(attachments) - done:,} of them went unread."
            problem = too_many(limits.ATTACHMENTS_MAX, "attachments", unread)
            reading.report(problem, always=True, part=index)
            return
        _read_tree(attachment, reading, depth + 1)


def _read_guarded(file: Attachment, reading: PageCollector, depth: int) -> Sequence[Attachment]:
    index = len(reading.parts)
    try:
        return _read_part(file, reading, depth)
    except Unreadable as error:
        problem = str(error)
    except (ReaderFailed, ImportError) as error:
        reading.transient = True
        problem = f"The reader could not start ({error}). Install casewright again, and retry."
    except MemoryError:
        reading.transient = True
        problem = "The machine ran out of memory while reading the file. Try again."
    except Exception:  # Parsers raise anything at all on damaged input.
        problem = _DAMAGED
    if len(reading.parts) == index:
        reading.begin("unknown", file.name)
    reading.report(problem, always=True)
    return ()


def _read_part(file: Attachment, reading: PageCollector, depth: int) -> Sequence[Attachment]:
    if depth > limits.DEPTH_MAX:
        raise Unreadable(
            f"Attachments are nested more than {limits.DEPTH_MAX} deep. Send the documents alone."
        )
    reading.spend_bytes(0)  # Once the limit is passed, nothing more is unpacked.
    content = file.load()
    reading.spend_bytes(len(content))
    found = format_of(content)
    kind, module = READERS[found]
    if found == "image" and depth:
        from casewright_intake.documents.images import read_attached

        read_attached(content, file, reading)
        return ()
    reading.begin(kind, file.name)
    attachments: Sequence[Attachment] = import_module(f"{__package__}.{module}").read(
        content, reading
    )
    return attachments
