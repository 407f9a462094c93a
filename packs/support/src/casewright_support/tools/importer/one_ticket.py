"""Reading the fields of one ticket, on top of what is stored of it."""

from datetime import datetime
from typing import cast

from pydantic import BaseModel

from casewright_contracts.plain_cases import bad_field, checked_fields
from casewright_contracts.values import Json
from casewright_intake.columns import Column
from casewright_intake.table_parsing.cells import type_cells
from casewright_intake.words import match_key
from casewright_support.tools.importer.settings import Settings
from casewright_support.tools.importer.tickets import new_ticket
from casewright_support.types.ticket import Ticket

_RECEIVED_AT = Column("received_at", "timestamp")


class _Fields(BaseModel, coerce_numbers_to_str=True, str_strip_whitespace=True):
    ticket_id: str | None = None
    from_email: str | None = None
    received_at: str | None = None
    subject: str | None = None
    body: str | None = None


def read_fields(ticket_id: str, fields: Json, settings: Settings, earlier: Json | None) -> Ticket:
    """A ticket that is sent by `PUT` has `body`, `subject`, `from_email` and `received_at`.

    A field may also go by the header that `desk.yaml` gives it. Any other is refused, unless
    `ignored_columns` names it.
    """
    ours = {match_key(name): name for name in _Fields.model_fields}
    ours |= {match_key(theirs): name for name, theirs in settings.layout.columns.items()}
    ignored = set(map(match_key, settings.layout.ignored_columns))
    named = {ours.get(match_key(k), k): v for k, v in fields.items() if match_key(k) not in ignored}
    defaults = {} if earlier else settings.layout.defaults
    given = checked_fields(_Fields, {**defaults, **named}, named)
    if given.ticket_id not in (None, ticket_id):
        raise bad_field("ticket_id", "it must be the id in the path.")
    if not earlier and given.body is None:
        raise bad_field("body", "a new ticket needs a body.")

    cell = given.received_at or ""
    typed = type_cells(_RECEIVED_AT, [cell], [1], settings.layout)
    if cell in typed.faults:
        raise bad_field("received_at", typed.faults[cell])
    at = cast(datetime | None, typed.values.get(cell))
    ticket = new_ticket(ticket_id, given.from_email, at, given.subject or "", given.body or "")
    if not earlier:
        return ticket
    changed = {*named, *(("quoted", "characters_cut") if "body" in named else ())}
    return Ticket.model_validate(earlier | ticket.model_dump(include=changed))
