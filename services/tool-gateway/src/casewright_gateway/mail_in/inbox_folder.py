"""Takes each file that is dropped into a folder as a mail, and moves it to `taken` there."""

import asyncio
import logging
import time
from pathlib import Path

from casewright_gateway.mail_in.imap import HEAD_BYTES, MailboxFault
from casewright_gateway.mail_in.ingest import MailIngest
from casewright_gateway.mail_in.poller import require_tenant
from casewright_intake.mail.contents import MAIL_BYTES_MAX, TOO_LARGE
from casewright_runtime.loops import Loop

STILL_SECONDS = 1.0
"""A file that has changed more lately may still be being written."""

_UNFINISHED = (".tmp", ".part", ".crdownload")

log = logging.getLogger("casewright.gateway")


class InboxFolder:
    def __init__(self, folder: Path, tenant_id: str, room: MailIngest) -> None:
        self._folder = folder
        self._tenant_id = tenant_id
        self._room = room
        self._reported: set[str] = set()
        self.loop = Loop("the inbox folder", self._take_all, STILL_SECONDS)

    async def _take_all(self) -> bool:
        for file in await asyncio.to_thread(self._waiting):
            try:
                await require_tenant(self._room, self._tenant_id)
                await self._take(file)
            except FileNotFoundError:
                pass  # Another replica was quicker.
            except (OSError, MailboxFault) as error:
                if file.name not in self._reported:
                    log.warning("%s stays in the inbox folder: %s", file.name, error)
                self._reported.add(file.name)
        return False

    async def _take(self, file: Path) -> None:
        is_huge = file.stat().st_size > MAIL_BYTES_MAX
        with file.open("rb") as opened:
            content = await asyncio.to_thread(opened.read, HEAD_BYTES if is_huge else -1)
        problem = TOO_LARGE if is_huge else None
        mail_id = await self._room.take(
            self._tenant_id, content, shared=True, name=file.name, problem=problem
        )
        taken = self._folder / "taken"
        taken.mkdir(exist_ok=True)
        file.replace(taken / f"{mail_id[:12]}-{file.name[-50:]}")

    def _waiting(self) -> list[Path]:
        """Oldest first."""
        files = [each for each in self._folder.glob("[!.]*") if each.is_file()]
        stats = {each: each.stat() for each in files if each.suffix not in _UNFINISHED}
        still = [
            each
            for each, stat in stats.items()
            if stat.st_size and abs(time.time() - stat.st_mtime) > STILL_SECONDS
        ]
        return sorted(still, key=lambda each: stats[each].st_mtime)
