"""Folders as shops export them."""

from email.message import EmailMessage

import pytest

from casewright_contracts.errors import BadInput
from casewright_intake.mail.replies import split_reply
from casewright_support.tools import TOOLS
from casewright_support.types.ticket import Ticket
from tests.support_pack.desks import ORDERS, WHERE, tickets_csv

TICKETS = tickets_csv({"t": ("late", WHERE)})


def imported(files):
    return TOOLS.import_desk({k: v.encode() if isinstance(v, str) else v for k, v in files.items()})


def bodies(desk, kind):
    return {each.id: each.body for each in desk.records if each.kind == kind}


@pytest.mark.parametrize("path", ["tickets/T-1.eml", "T-1.EML"])
def test_a_mail_is_a_ticket(path):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "Zoë <Zoe@Example.com>", "Où ça?"
    mail["Date"] = "Sat, 20 Mar 2027 23:30:00 -0500"
    markup = "<style>p{}</style><p>Still&nbsp;waiting.</p><blockquote>KB-70011</blockquote>"
    mail.set_content(markup, subtype="html")
    mail.add_attachment("Refund me.", filename="note.txt")
    assert TOOLS.recognises([path])
    ticket = Ticket(**bodies(imported({path: mail.as_bytes()}), "case")["T-1"])
    assert (ticket.from_email, ticket.subject) == ("zoe@example.com", "Où ça?")
    assert (ticket.body, ticket.quoted) == ("Still waiting.", "> KB-70011")
    assert str(ticket.received_on) == "2027-03-21"


def test_a_broken_mail_stops_no_other():
    desk = imported({"tickets/a.eml": bytes(range(256)), "tickets/b.eml": b""})
    assert list(bodies(desk, "case")) == ["a", "b"]
    assert "No valid sender" in desk.warnings[0]


def test_a_mail_beside_another_kind_of_desk_is_no_ticket():
    assert not TOOLS.recognises(["cases.csv", "note.eml"])


@pytest.mark.parametrize(
    "text",
    [
        "It is late.\n\nKind regards,\nAnn\nBilling department",
        "It is late.\n-- \nAnn",
        "It is late.\n\n-----Original Message-----\nYour invoice",
        "It is late.\n\nFrom: Shop\nSent: Monday\nYour invoice",
        "On 1 March, Shop\n<a@example.com> wrote:\n> Your invoice\n\nIt is late.",
        "<div>It is late.</div><div>On Monday, Shop wrote:</div><blockquote>Invoice</blockquote>",
    ],
)
def test_threads_and_signatures_are_set_apart(text):
    assert split_reply(text).words == "It is late."


def test_only_tickets_are_required():
    assert list(bodies(imported({"tickets.csv": "ticket_id,body\n7,Hello"}), "case")) == ["7"]


def test_each_table_takes_its_own_settings():
    files = {
        "tickets.csv": TICKETS.replace("body", "Message"),
        "orders.csv": ORDERS.replace("order_id", "Ref").replace("eur", ""),
        "examples.csv": "text,intent,category\na,x,A\nb,y,B",
        "desk.yaml": "columns: {body: Message, order_id: Ref, route: category}\n"
        "defaults: {currency: GBP}",
    }
    desk = imported(files)
    assert bodies(desk, "order")["KB-70011"]["currency"] == "GBP"
    assert bodies(desk, "support_desk")["router"]["routes"] == ["A", "B"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("tickets.csv", TICKETS + "t,a@example.com,Other,,\n", "line 3.*also on line 2"),
        ("tickets.csv", TICKETS + "u,a@example.com,Other,,soon\n", "line 3, column received_at"),
        ("orders.csv", ORDERS.replace("processing", "lost"), "line 4, column status"),
        ("orders.csv", ORDERS.replace("120.5", "-3"), "line 2, column total"),
        ("orders.csv", ORDERS.replace("KB-70012", "kb-70011"), "line 3.*also on line 2"),
        ("orders.csv", ORDERS.replace("eur", "$"), "line 2, column currency"),
        ("desk.yaml", "router: model\nrefund_after_days: soon", "line 2: `refund_after_days`"),
        ("desk.yaml", "refund_after_day: 3", "Did you mean `refund_after_days`"),
        ("examples.csv", "text,route\na,x\nb,\nc,y", "line 3, column route"),
        ("examples.csv", "text,route\na,x", "different routes"),
        ("examples.csv", "text,matter\na,damaged\nb,soggy", "line 3.*'soggy' is no matter"),
        ("examples.csv", "text,team\na,x", "text,route"),
    ],
)
def test_faults_name_their_place(name, content, message):
    with pytest.raises(BadInput, match=message):
        imported({"tickets.csv": TICKETS, name: content})


def order_with(header, total, currency, settings=""):
    orders = f'order_id,customer_email,status,promised_by,"{header}",currency\n'
    orders += f'7001,a@example.com,shipped,2027-03-01,"{total}",{currency}\n'
    settings = f'columns: {{total: "{header}"}}\n{settings}'
    desk = imported({"tickets.csv": TICKETS, "orders.csv": orders, "desk.yaml": settings})
    return bodies(desk, "order")["7001"]


@pytest.mark.parametrize(
    ("header", "total", "currency"),
    [
        ("total", "45000 JPY", "USD"),
        ("total", "¥45,000", ""),
        ("total", "£12.00", "EUR"),
        ("Total (EUR)", "12.00", "USD"),
        ("Total (cents)", "38900", "USD"),
        ("amount_in_pence", "38900", "GBP"),
        ("total", "12,500", "KWD"),
    ],
)
def test_a_total_in_another_unit_is_refused(header, total, currency):
    with pytest.raises(BadInput, match=f"line 2, column total.*{total}"):
        order_with(header, total, currency, "defaults: {currency: USD}")


@pytest.mark.parametrize(
    ("header", "total", "currency", "settings", "amount"),
    [
        ("total", "$1,200.50", "CAD", "", "1200.50"),
        ("total", "¥45,000", "JPY", "", "45000"),
        ("Total (all items)", "12 EUR", "EUR", "", "12.00"),
        ("total", "12,500", "KWD", "decimal: comma", "12.500"),
    ],
)
def test_a_total_in_its_own_currency_is_taken(header, total, currency, settings, amount):
    assert order_with(header, total, currency, settings)["total"] == amount


def test_a_renamed_column_of_orders_is_named():
    desk = imported({"tickets.csv": TICKETS, "orders.csv": ORDERS.replace("total", "Grand Total")})
    assert any("not read: grand_total. If one is total" in each for each in desk.warnings)


def test_orders_alone_cannot_replace_a_desk():
    with pytest.raises(BadInput, match="no such file"):
        imported({"orders.csv": ORDERS})
