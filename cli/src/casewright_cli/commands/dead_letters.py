"""`dead-letters`: the messages that a service has parked."""

import asyncio
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from casewright_cli.commands.options import AsJson, HomeDir, Most
from casewright_cli.failure import BadUsage
from casewright_cli.stack import dead_letters
from casewright_cli.stack.home import Home
from casewright_cli.views.output import note, out, plain, print_json, say, table
from casewright_contracts.events import DeadLetterEvent
from casewright_contracts.values import Json

if TYPE_CHECKING:
    from casewright_runtime.kafka.connection import Brokers

app = typer.Typer(help="List, inspect and replay parked messages.", no_args_is_help=True)

Code = Annotated[str | None, typer.Option(help="All that were parked with this code.")]


@dataclass(frozen=True)
class _Parked:
    home: Home
    kafka: "Brokers | str | None"
    letters: Sequence[DeadLetterEvent]

    def named(self, letter_id: str) -> DeadLetterEvent:
        for letter in self.letters:
            if letter.id == letter_id:
                return letter
        raise BadUsage(f"No dead letter has the id {letter_id}. `dead-letters list` shows the ids.")


def _named_in_settings() -> "Brokers":
    from casewright_cli.wiring import read_settings
    from casewright_runtime.kafka.connection import Brokers
    from casewright_runtime.settings import KafkaSettings

    return Brokers.from_settings(read_settings(KafkaSettings))


def _parked(path: Path | None) -> _Parked:
    home = Home(path)
    kafka: Brokers | str | None
    if os.environ.get("CASEWRIGHT_KAFKA"):
        kafka = _named_in_settings()
        letters, unreadable = dead_letters.read(None, kafka)
    else:
        if not home.used:
            raise BadUsage(
                f"{home.path} holds no casewright data. Name a --home, or set CASEWRIGHT_KAFKA."
            )
        running = home.endpoints() if home.in_use else None
        kafka = running.brokers() if running else None
        if not kafka and (home.path / "kafka").exists():
            note("Those in this home's Kafka are left out, until `casewright up` runs it.")
        letters, unreadable = dead_letters.read(home, kafka)
    if unreadable:
        note(f"Left out {unreadable} records that are not dead letters.")
    return _Parked(home, kafka, letters)


def _summary(letter: DeadLetterEvent) -> Json:
    return {
        "id": letter.id,
        "time": letter.time.isoformat(),
        "service": letter.source.removeprefix("/casewright/"),
        **letter.data.model_dump(include={"code", "reason", "topic", "partition", "offset"}),
    }


@app.command("list")
def list_letters(
    code: Code = None, limit: Most = 100, home: HomeDir = None, as_json: AsJson = False
) -> None:
    """List dead letters, newest first, without their contents.

    It reads the topic `casewright.dead-letters` at CASEWRIGHT_KAFKA. Without that
    setting it reads the home's `dead-letters.jsonl`, and its Kafka while `up`
    runs.
    """
    found = [each for each in reversed(_parked(home).letters) if code in (None, each.data.code)]
    if len(found) > limit:
        note(f"These are the newest {limit} of {len(found)}. Raise --limit for more.")
    summaries = [_summary(letter) for letter in found[:limit]]
    if as_json:
        print_json(summaries)
    elif not found:
        say("There are no dead letters.")
    else:
        rows = table("Id", "Time", "Parked by", "Topic", "Code")
        for each in summaries:
            cells = each["id"], each["time"][:19], each["service"], each["topic"], each["code"]
            rows.add_row(*map(plain, cells))
        out.print(rows)


@app.command()
def show(letter_id: str, home: HomeDir = None, as_json: AsJson = False) -> None:
    """Show why a message was parked, and the message, which may hold case contents."""
    letter = _parked(home).named(letter_id)
    if as_json:
        print_json([_summary(letter) | letter.data.model_dump()])
        return
    for name, value in _summary(letter).items():
        if value is not None:
            say(f"{name:<10} {value}")
    say(f"\n{letter.data.value_text}")


@app.command()
def replay(
    letter_ids: Annotated[list[str] | None, typer.Argument(show_default=False)] = None,
    code: Code = None,
    home: HomeDir = None,
    as_json: AsJson = False,
) -> None:
    """Send messages again, unchanged, once the cause is mended. It is safe to repeat.

    For `bad_signature` or `bad_proof`, first give both services the same keys; if
    a stranger sent it, leave it. For `internal_error`, fix the fault that the
    service's log names. `invalid_header` needs nothing, as the bad bytes are
    replaced. A replay cannot help `invalid_json`, `invalid_request`,
    `request_too_large`, `unreadable_record` or a message that was cut short: the
    sender must send those again.

    Nothing is signed anew, and the dead letter stays in the list. Without Kafka,
    replays wait in the home until its embedded stack runs.
    """
    if bool(letter_ids) == bool(code):
        raise BadUsage("Name either the ids of dead letters, or a --code.")
    parked = _parked(home)
    letters = [parked.named(each) for each in letter_ids or ()]
    for letter in letters:
        if why := dead_letters.why_not_replayable(letter):
            raise BadUsage(f"{letter.id} cannot be replayed: {why}. Nothing was sent.")
    for letter in (each for each in parked.letters if each.data.code == code):
        if why := dead_letters.why_not_replayable(letter):
            note(f"{letter.id} is left out: {why}.")
        else:
            letters.append(letter)
    # A message that was parked again has several letters. Sending each would double them.
    letters = list({_content(letter): letter for letter in letters}.values())
    if parked.kafka:
        asyncio.run(dead_letters.publish(parked.kafka, letters))
    else:
        dead_letters.queue(parked.home, letters)
    if as_json:
        state = "sent" if parked.kafka else "queued"
        print_json({"id": each.id, "topic": each.data.topic, "state": state} for each in letters)
    else:
        done = "Sent again" if parked.kafka else "Queued for this home's embedded stack"
        say(f"{done}: {len(letters)}. One that still cannot be handled is parked again.")


def _content(letter: DeadLetterEvent) -> tuple[object, ...]:
    return letter.data.topic, letter.data.value_base64, *letter.data.headers_base64.items()
