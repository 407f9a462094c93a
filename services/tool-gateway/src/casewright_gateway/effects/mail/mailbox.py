"""Delivers mail to a folder, as one `APPROVAL_ID.eml` each."""

import asyncio
import os
import secrets
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from casewright_contracts.effects import Action
from casewright_gateway.effects.mail.composer import Composer
from casewright_gateway.effects.mail.mime import MimeMail, safe_name
from casewright_gateway.effects.targets import Commit, Finished, Later, Recollection


@dataclass(frozen=True)
class Mailbox:
    """The file's name is the idempotency key: however many attempts write it, there is one."""

    folder: Path
    composer: Composer
    name: str = "mailbox"

    async def deliver(self, key: str, action: Action, commit: Commit) -> Finished | Later:
        letter = await self.composer.letter(key, action)
        if not isinstance(letter, MimeMail):
            return letter
        draft = self.folder / f".{secrets.token_hex(8)}.tmp"
        try:
            await asyncio.to_thread(_write, draft, letter.content)
            await commit()
            await asyncio.to_thread(_publish, draft, self._path(key))
        except OSError as error:
            return Later(f"The mailbox folder cannot be written ({error.strerror}).")
        finally:
            with suppress(OSError):
                draft.unlink()
        return Finished("delivered", "The mail was written to the mailbox folder.")

    async def recall(self, key: str) -> Recollection:
        return "happened" if await asyncio.to_thread(self._path(key).exists) else "did_not_happen"

    def _path(self, key: str) -> Path:
        return self.folder / f"{safe_name(key)}.eml"


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _publish(draft: Path, path: Path) -> None:
    draft.replace(path)
    # The mail is there now, also on a file system that cannot flush a folder.
    with suppress(OSError):
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
