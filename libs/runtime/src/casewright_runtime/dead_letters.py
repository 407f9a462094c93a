"""Turns any packet into a dead letter. Whatever the packet holds, this cannot fail on it."""

from base64 import b64encode
from itertools import islice

from casewright_contracts import topics
from casewright_contracts.events import DeadLetter, DeadLetterEvent
from casewright_contracts.values import clean_text
from casewright_runtime.bus import Packet
from casewright_runtime.clock import new_id, now
from casewright_runtime.failures import Unhandleable

KEPT_BYTES_MAX = 2 * 1024 * 1024
SHORT_BYTES_MAX = 4096


def dead_letter(packet: Packet, why: Unhandleable, service: str, *, short: bool = False) -> Packet:
    """`short` is for a broker that refuses the whole letter as too large."""
    kept_bytes, kept_headers = (SHORT_BYTES_MAX, 4) if short else (KEPT_BYTES_MAX, 64)
    letter = DeadLetter(
        code=why.code,
        reason=clean_text(why.reason[:2000]),
        topic=packet.topic,
        partition=packet.partition,
        offset=packet.offset,
        key_base64=None if packet.key is None else b64encode(packet.key[:4096]).decode(),
        headers_base64={
            clean_text(name[:256]): b64encode(value[:4096]).decode()
            for name, value in islice(packet.headers.items(), kept_headers)
        },
        value_base64=b64encode(packet.value[:kept_bytes]).decode(),
        value_text=clean_text(packet.value[:4096].decode(errors="replace")),
        truncated=len(packet.value) > kept_bytes,
    )
    event = DeadLetterEvent(id=new_id(), source=f"/casewright/{service}", time=now(), data=letter)
    return Packet(topics.DEAD_LETTERS, None, event.model_dump_json().encode())
