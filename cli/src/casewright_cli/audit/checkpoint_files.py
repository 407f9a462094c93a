"""A checkpoint file holds ids, lengths and hashes, and nothing of a case's contents.

Each line covers up to 2,000 runs, is signed with the ledger key, and names the next line. So an
edited or shortened file is refused, and any number of runs can be checked in little memory.
"""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from secrets import token_hex

from casewright_cli.audit.auditors import Auditor
from casewright_cli.failure import BadUsage, Failure
from casewright_contracts.values import Json
from casewright_orchestrator.admin.checkpoints import CheckpointPage, SignedPage

LINE_BYTES_MAX = 16 * 1024 * 1024


def write(auditor: Auditor, out: Path) -> int:
    """Whole or not at all. Returns the number of runs."""
    logs = list(auditor.logs([]))
    if broken := next((each for each in logs if each["fault"]), None):
        raise Failure(f"The {broken['log']} changes do not verify. See `casewright audit verify`.")
    wanted: Json = {"checkpoint_id": token_hex(16), "logs": logs}
    draft, runs = out.parent / f".{out.name}.{token_hex(4)}", 0
    try:
        try:
            with draft.open("w", encoding="utf-8") as file:
                while True:
                    page = auditor.page(wanted)
                    file.write(json.dumps(page) + "\n")
                    marks = CheckpointPage.model_validate_json(page["marks"])
                    runs += sum(run_id.startswith("run_") for run_id, *_ in marks.ledgers)
                    if marks.next is None:
                        break
                    wanted |= {"after": marks.next, "logs": []}
                file.flush()
                os.fsync(file.fileno())
            draft.replace(out)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise BadUsage(f"Cannot write {out}: {error.strerror}. Name another --out.") from None
    return runs


def compare(auditor: Auditor, path: Path) -> tuple[list[Json], list[Json]]:
    """The runs that were deleted or rolled back, and where the change logs ended."""
    broken: list[Json] = []
    ends: list[Json] = []
    last: CheckpointPage | None = None
    for page, marks in _pages(path):
        broken += auditor.check(page.model_dump())
        if last is None:
            follows = marks.after is None
        else:
            place = marks.checkpoint_id, marks.after
            follows = last.next is not None and place == (last.checkpoint_id, last.next)
        if not follows:
            raise Failure(f"{path} was changed: a page is missing or out of place.")
        ends += [end.model_dump() for end in marks.logs]
        last = marks
    if last is None or last.next is not None:
        raise Failure(f"{path} is empty or cut off. Use a whole copy of the checkpoint.")
    return broken, ends


def _pages(path: Path) -> Iterator[tuple[SignedPage, CheckpointPage]]:
    try:
        with path.open("rb") as file:
            while line := file.readline(LINE_BYTES_MAX):
                if line := line.removeprefix(b"\xef\xbb\xbf").strip():
                    page = SignedPage.model_validate_json(line)
                    yield page, CheckpointPage.model_validate_json(page.marks)
    except OSError as error:
        raise BadUsage(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError:
        raise BadUsage(
            f"{path} is damaged, or is no checkpoint. `casewright audit checkpoint` makes one."
        ) from None
