"""Parked messages, on Kafka and in a home's file, and the way back for them."""

import asyncio
import secrets
from base64 import b64decode
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from casewright_cli.failure import Failure
from casewright_cli.stack.home import Home, write_privately
from casewright_contracts import topics
from casewright_contracts.events import DeadLetterEvent
from casewright_runtime.bus import Bus, Packet

if TYPE_CHECKING:
    from casewright_runtime.kafka.connection import Brokers

POLL_SECONDS = 0.5

_CONSUMED = {topics.REQUESTS, *(topic.name for topic in topics.INTERNAL)}


def file_of(home: Home) -> Path:
    return home.path / "dead-letters.jsonl"


def read(home: Home | None, kafka: "Brokers | str | None") -> tuple[list[DeadLetterEvent], int]:
    """Oldest first, and how many records are no dead letters."""
    letters: dict[str, DeadLetterEvent] = {}
    unreadable = 0

    def take(value: bytes) -> None:
        nonlocal unreadable
        try:
            letter = DeadLetterEvent.model_validate_json(value)
            packet_of(letter)
        except ValueError:
            unreadable += 1
        else:
            letters.setdefault(letter.id, letter)

    async def take_from(servers: "Brokers | str") -> None:
        from casewright_runtime.kafka.inspection import inspecting

        async with inspecting(servers) as survey:
            async for value in survey.values(topics.DEAD_LETTERS):
                take(value)

    for line in _lines(file_of(home)) if home else ():
        take(line)
    if kafka:
        asyncio.run(take_from(kafka))
    return sorted(letters.values(), key=lambda each: each.time.timestamp()), unreadable


def _lines(path: Path) -> Iterator[bytes]:
    with suppress(FileNotFoundError), path.open("rb") as file:
        yield from (line for line in file if line.strip())


def packet_of(letter: DeadLetterEvent) -> Packet:
    """As it first arrived. Nothing is signed here, so its receiver judges it as it would any."""
    data = letter.data
    key = None if data.key_base64 is None else b64decode(data.key_base64)
    headers = {name: b64decode(value) for name, value in data.headers_base64.items()}
    return Packet(data.topic, key, b64decode(data.value_base64), headers)


def why_not_replayable(letter: DeadLetterEvent) -> str | None:
    if letter.data.truncated:
        return "only its beginning was kept"
    if letter.data.code == "unreadable_record":
        return "it is a batch that cannot be decoded"
    if topics.without_pool(letter.data.topic) not in _CONSUMED:
        return "no service consumes its topic"
    return None


async def publish(kafka: "Brokers | str", letters: Sequence[DeadLetterEvent]) -> None:
    from casewright_runtime.kafka.bus import KafkaBus

    bus = KafkaBus(kafka, "replay")
    try:
        await bus.start()
        safe = await bus.publish([packet_of(letter) for letter in letters])
    finally:
        await bus.stop()
    if not all(safe):
        taken = safe.count(True)
        raise Failure(f"Kafka took {taken} of {len(safe)}. It is safe to replay all again.")


def queue(home: Home, letters: Sequence[DeadLetterEvent]) -> None:
    """An embedded stack's bus cannot be reached from outside, so it is left a file for each."""
    folder = home.path / "replays"
    folder.mkdir(exist_ok=True)
    for letter in letters:
        write_privately(folder / f"{secrets.token_hex(8)}.json", letter.model_dump_json())


async def deliver_queued(home: Home, bus: Bus) -> None:
    """Until cancelled. A file stays until its consumer has handled it."""
    while True:
        for path in (home.path / "replays").glob("*.json"):
            with suppress(OSError, ValueError):
                packet = packet_of(DeadLetterEvent.model_validate_json(path.read_bytes()))
                if all(await bus.publish([packet])):
                    path.unlink()
        await asyncio.sleep(POLL_SECONDS)
