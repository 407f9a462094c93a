"""Which order a ticket is about. Only the sender's own orders ever leave this module."""

from collections.abc import Sequence
from dataclasses import dataclass

from casewright_contracts.tools import Record, Scope
from casewright_support.tools import records
from casewright_support.tools.mentions import Mention, find_mentions
from casewright_support.tools.order_ids import Shape, id_key, number_key
from casewright_support.types.reads import Identity
from casewright_support.types.ticket import Ticket

MENTIONS_MAX = 20
SHAPES_READ_MAX = 1000


@dataclass(frozen=True)
class _Named:
    name: str
    own: Sequence[Record]
    exists: bool
    plain: bool


async def identify(scope: Scope, ticket: Ticket) -> tuple[Identity, Record | None]:
    named = await _named(scope, ticket)
    if len(named) > 1 or (named and len(named[0].own) > 1):
        return Identity.SEVERAL_NAMED, None
    if named and named[0].own:
        return Identity.NAMED, named[0].own[0]
    if named:
        return Identity.NOT_THE_SENDERS if named[0].exists else Identity.UNKNOWN, None

    sender = ticket.from_email
    found = await scope.find(records.ORDER, records.open_key(sender)) if sender else ()
    if len(found) == 1:
        return Identity.ONLY_OPEN, found[0]
    return Identity.SEVERAL_OPEN if found else Identity.NONE_OPEN, None


async def names_order(scope: Scope, ticket: Ticket) -> bool:
    return any(each.plain for each in await _named(scope, ticket))


async def own_order(scope: Scope, ticket: Ticket, order_id: str) -> Record | None:
    key = id_key(order_id)
    own = (await _look_up(scope, ticket, Mention((key, number_key(key)), plain=True))).own
    return own[0] if len(own) == 1 else None


async def _named(scope: Scope, ticket: Ticket) -> list[_Named]:
    """The distinct orders that the sender's own words name, or else the thread below them."""
    # Not by `find`: one id of a new form would then withdraw every ticket's approvals.
    stored = await scope.recent(records.ORDER_SHAPE, SHAPES_READ_MAX)
    shapes = [Shape(**each.body) for each in sorted(stored, key=lambda record: record.id)]
    written = find_mentions(f"{ticket.subject} ;\n{ticket.body}", shapes)
    if named := await _distinct(scope, ticket, written):
        return named
    quoted = [each for each in find_mentions(ticket.quoted, shapes) if each.plain]
    return await _distinct(scope, ticket, quoted)


async def _distinct(scope: Scope, ticket: Ticket, mentions: Sequence[Mention]) -> list[_Named]:
    found: dict[str, _Named] = {}
    for mention in sorted(mentions, key=lambda m: (not m.plain, not m.likely))[:MENTIONS_MAX]:
        named = await _look_up(scope, ticket, mention)
        if mention.likely or named.own or (named.exists and not mention.keys[0].isdigit()):
            found.setdefault(named.name, named)
    # Beside a real id, a stray number is a postcode or the like.
    return [each for each in found.values() if each.plain] or list(found.values())[:1]


async def _look_up(scope: Scope, ticket: Ticket, mention: Mention) -> _Named:
    for key in mention.keys:
        if found := await scope.find(records.ORDER, key):
            sender = ticket.from_email
            own = [each for each in found if sender and each.body["customer_email"] == sender]
            plain = mention.plain or mention.likely or bool(own)
            return _Named((own or found)[0].id, own, exists=True, plain=plain)
    return _Named(mention.keys[0], (), exists=False, plain=mention.plain)
