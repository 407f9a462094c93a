"""The upload page says what is still needed, and what became of each file that was sent.

A file is accepted if it counts as a required document. It is not accepted if it is unreadable,
blank, expired, too old, someone else's, not asked for or refused by a handler. A bundle with some
of each is partly accepted. One that a person has to judge is only received.

The page lists only what came through this case's links to the same address. It quotes no file, and
gives a handler's reason only if that was written for the customer. A restricted file has no name
there, unless it is restricted only for being unreadable.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from casewright_approval.uploads.links import SentFile
from casewright_approval.uploads.phrases import SLOW
from casewright_contracts.feedback import Feedback, FileFeedback, Needed
from casewright_contracts.follow_ups import Standing

READING_MAX = timedelta(minutes=2)
"""A file that has not been read after two minutes is shown as received."""

_RECEIVED = FileFeedback(outcome="received")


@dataclass(frozen=True)
class UploadedFile:
    name: str | None
    sent_at: datetime
    told: FileFeedback


@dataclass(frozen=True)
class UploadProgress:
    stage: Literal["wanted", "with_us", "complete", "closed"]
    needed: Sequence[Needed]
    files: Sequence[UploadedFile]
    may_change: bool
    """Soon, and by itself."""

    @property
    def takes_files(self) -> bool:
        return self.stage in ("wanted", "with_us")


def progress_of(
    standing: Standing, feedback: Feedback | None, sent: Sequence[SentFile], now: datetime
) -> UploadProgress:
    """Without the gateway's `feedback`, it goes by the last investigation."""
    needed = feedback.needed if feedback else None
    if needed is None:
        needed = tuple(Needed(name=name) for name in standing.awaited)
    files = [_line(each, feedback, now) for each in sent]
    is_reading = any(each.told.outcome == "reading" for each in files)
    if standing.state == "closed":
        return UploadProgress("closed", (), files, is_reading)
    if standing.state == "complete" and not standing.checking:
        return UploadProgress("complete", (), files, is_reading)
    is_fresh = any(now - each.sent_at < READING_MAX for each in sent)
    may_change = is_reading or (is_fresh and not (needed and feedback))
    return UploadProgress("wanted" if needed else "with_us", needed, files, may_change)


def _line(file: SentFile, feedback: Feedback | None, now: datetime) -> UploadedFile:
    if feedback is None:
        # Nothing says that its name is fit to show.
        return UploadedFile(None, file.sent_at, _RECEIVED)
    told = feedback.files.get(file.sha256, _RECEIVED)
    if told.outcome == "reading" and now - file.sent_at >= READING_MAX:
        told = FileFeedback(outcome="received", notes=(SLOW[feedback.language],))
    return UploadedFile(None if told.private else file.name, file.sent_at, told)
