"""Reading a whole folder, or one ticket."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from casewright_contracts.errors import BadInput, Problem
from casewright_contracts.tools import CASE, Derived, Desk, NewRecord, Stored, email_key
from casewright_contracts.values import Frozen, Json, sha256
from casewright_intake.desk_settings.letterheads import read_stationery
from casewright_intake.desk_settings.logos import find_logo, unsupported_logos
from casewright_intake.files import find_file
from casewright_intake.search import search_index
from casewright_intake.text import decode, encoding_warnings
from casewright_intake.yaml_files import load_yaml
from casewright_support.tools import records
from casewright_support.tools.built_in import built_in
from casewright_support.tools.importer.examples import learning, read_examples, surplus
from casewright_support.tools.importer.folder import EXPECTS, SUFFIXES, is_article, is_mail
from casewright_support.tools.importer.knowledge import read_articles
from casewright_support.tools.importer.one_ticket import read_fields
from casewright_support.tools.importer.orders import read_orders
from casewright_support.tools.importer.settings import Settings, read_settings
from casewright_support.tools.importer.tickets import BODY_LENGTH_MAX, read_mail, read_tickets
from casewright_support.tools.order_ids import lookup_keys, shapes_of
from casewright_support.types.order import Order
from casewright_support.types.ticket import Ticket

LISTED_MAX = 5
SETTINGS_FILE = "desk.yaml"


def import_desk(files: Mapping[str, bytes]) -> Desk:
    return _read(files, _optional(files, "desk"), None)


def import_changes(files: Mapping[str, bytes], stored: Stored) -> Desk:
    """The settings, the trained router and the articles stay if the folder leaves them out."""
    source = _optional(files, "desk")
    if source is None and (text := stored.settings().get(SETTINGS_FILE)):
        source = SETTINGS_FILE, text.encode()
    desk = _read(files, source, stored)
    left_out = {
        records.ROUTER: not _optional(files, "examples"),
        records.LIBRARY: not any(map(is_article, files)),
        records.REFUNDS: source is None,
    }
    kept = dict(stored.bodies(records.DESK, [name for name, it_is in left_out.items() if it_is]))
    if source and records.ROUTER in kept:
        by_model = read_settings(*source).routes_by_model
        kept[records.ROUTER] = kept[records.ROUTER] | {"by_model": by_model}
    found = [
        each.model_copy(update={"body": kept[each.id]})
        if each.kind == records.DESK and each.id in kept
        else each
        for each in desk.records
    ]
    named = {e.body.get(key) for e in found if e.kind == records.DESK for key in ("key", "matters")}
    return replace(desk, records=found, derived=[d for d in desk.derived if d.key in named])


def import_case(case_id: str, fields: Json, stored: Stored) -> Desk:
    """A tenant's first ticket brings the desk that a folder of only tickets would."""
    text = stored.settings().get(SETTINGS_FILE)
    settings = read_settings(SETTINGS_FILE, text.encode()) if text else Settings()
    ticket = read_fields(case_id, fields, settings, stored.bodies(CASE, [case_id]).get(case_id))
    desk = Desk([_ticket_record(ticket)], warnings=list(_warnings([ticket], (), settings)))
    if stored.bodies(records.DESK, [records.ROUTER]):
        return desk
    router = records.Router(by_model=settings.routes_by_model)
    return replace(desk, records=[*_desk_records(router, None, settings), *desk.records])


def _desk_records(router: records.Router, index: str | None, settings: Settings) -> list[NewRecord]:
    refunds = records.Refunds(after_days=settings.refund_after_days)
    return [
        _record(records.DESK, records.ROUTER, router),
        _record(records.DESK, records.LIBRARY, records.Library(key=index)),
        _record(records.DESK, records.REFUNDS, refunds),
    ]


def _read(
    files: Mapping[str, bytes], source: tuple[str, bytes] | None, stored: Stored | None
) -> Desk:
    kept = stored.settings() if stored else {}
    settings = read_settings(*source) if source else Settings()
    found = _optional(files, "orders")
    orders, of_columns = read_orders(*found, settings, stored) if found else ([], [])
    # Orders may come alone, unless the folder is to replace all that is stored.
    tickets = _tickets(files, settings, bool(orders), optional=bool(orders and stored))
    router, classifiers, too_many = _router(files, settings)
    articles = read_articles(files, settings.layout.encoding)
    index = Derived(search_index.fingerprint(articles), partial(search_index.build, articles))
    logo = find_logo(files, kept)
    texts = ({SETTINGS_FILE: decode(*source)} if source else {}) | (logo.as_setting if logo else {})
    name, content = source or (SETTINGS_FILE, b"")
    return Desk(
        records=[
            *_desk_records(router, index.key if articles else None, settings),
            *_article_records(articles),
            *_order_records(orders),
            *map(_ticket_record, tickets),
        ],
        warnings=[
            *_encoding_warnings(files, settings),
            *_warnings(tickets, orders, settings),
            *of_columns,
            *too_many,
            *unsupported_logos(files),
        ],
        derived=[*classifiers, index] if articles else classifiers,
        settings=texts if texts or kept else None,
        stationery=read_stationery(name, load_yaml(name, content), logo),
        warm_up=built_in,
    )


def _optional(files: Mapping[str, bytes], stem: str) -> tuple[str, bytes] | None:
    name = find_file(files, stem, SUFFIXES[stem])
    return None if name is None else (name, files[name])


def _tickets(
    files: Mapping[str, bytes], settings: Settings, has_orders: bool, optional: bool
) -> list[Ticket]:
    table, mails = _optional(files, "tickets"), sorted(filter(is_mail, files))
    if not (table or mails or optional):
        message = f"the folder has no such file: {EXPECTS}."
        raise BadInput(Problem(file="tickets.csv", message=message))
    listed = read_tickets(*table, settings, has_orders) if table else []
    by_id = {ticket.ticket_id: ticket for ticket in listed}
    for path in mails:
        ticket = read_mail(path, files[path])
        if by_id.setdefault(ticket.ticket_id, ticket) != ticket:
            message = "another ticket has this file's name as its id. Rename the file."
            raise BadInput(Problem(file=path, message=message))
    return list(by_id.values())


def _router(
    files: Mapping[str, bytes], settings: Settings
) -> tuple[records.Router, list[Derived], list[str]]:
    """With what is to be learnt, and warnings."""
    found = _optional(files, "examples")
    routes, matters = read_examples(*found, settings) if found else ([], [])
    to_learn = learning(routes, matters)
    record = records.Router(
        key=to_learn["routes"].key if routes else None,
        routes=tuple(sorted({route for _, route in routes})),
        matters=to_learn["matters"].key if matters else None,
        by_model=settings.routes_by_model,
    )
    return record, list(to_learn.values()), list(surplus(routes, matters))


def _article_records(articles: Mapping[str, str]) -> Iterator[NewRecord]:
    for name, text in articles.items():
        yield _record(records.KNOWLEDGE, name, records.Article(sha256=sha256(text)))


def _order_records(orders: Sequence[Order]) -> Iterator[NewRecord]:
    for shape in shapes_of([order.order_id for order in orders]):
        yield _record(records.ORDER_SHAPE, shape.pattern, shape, records.ALL)
    for order in orders:
        owner = order.customer_email
        by_owner = [records.customer_key(owner)] if owner else []
        by_owner += [records.open_key(owner)] if owner and order.is_open else []
        yield _record(records.ORDER, order.order_id, order, *lookup_keys(order.order_id), *by_owner)


def _ticket_record(ticket: Ticket) -> NewRecord:
    keys = [email_key(ticket.from_email)] if ticket.from_email else []
    return _record(CASE, ticket.ticket_id, ticket, *keys)


def _record(kind: str, record_id: str, body: Frozen, *keys: str) -> NewRecord:
    return NewRecord(kind=kind, id=record_id, body=body.model_dump(mode="json"), keys=keys)


def _encoding_warnings(files: Mapping[str, bytes], settings: Settings) -> Iterator[str]:
    named = (find_file(files, stem, suffixes) for stem, suffixes in SUFFIXES.items())
    for name in (*filter(None, named), *filter(is_article, files)):
        yield from encoding_warnings(name, files[name], settings.layout.encoding)


def _warnings(
    tickets: Sequence[Ticket], orders: Sequence[Order], settings: Settings
) -> Iterator[str]:
    if not tickets and not orders:
        yield "There are no tickets below the header."
    if orders and settings.refund_after_days is None:
        yield "desk.yaml sets no `refund_after_days`, so no refund is recommended."
    doubts = {
        f"Only the first {BODY_LENGTH_MAX:,} characters are read of": [
            each.ticket_id for each in tickets if each.characters_cut
        ],
        "No valid sender, so no reply can go to": [
            each.ticket_id for each in tickets if not each.from_email
        ],
        "No valid customer_email, so nobody can ask about": [
            each.order_id for each in orders if not each.customer_email
        ],
        "No total or no currency, so no refund is recommended for": [
            each.order_id for each in orders if each.total is None or not each.currency
        ],
    }
    for doubt, ids in doubts.items():
        if ids:
            more = f" and {len(ids) - LISTED_MAX:,} more" if len(ids) > LISTED_MAX else ""
            yield f"{doubt} {', '.join(ids[:LISTED_MAX])}{more}."
