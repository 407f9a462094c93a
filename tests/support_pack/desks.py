"""Small desks of a bookshop."""

import csv
import io
from collections.abc import Mapping

from casewright_testing import Rehearsal

PACK = "casewright_support"
RECEIVED = "2027-03-20T09:00:00Z"

ORDERS = """\
order_id,customer_email,status,promised_by,delivered_at,total,currency,tracking
KB-70011,Late <LATE@example.com>,shipped,2027-03-01,,120.5,eur,ZX-LATE
KB-70012,edge@example.com,shipped,2027-03-13,,80,EUR,ZX-EDGE
KB-70013,today@example.com,processing,2027-03-20,,45,EUR,
KB-70014,done@example.com,delivered,2027-02-01,2027-02-03,10,EUR,ZX-DONE
KB-70015,done@example.com,canceled,2027-02-01,,10,EUR,
KB-70016,two@example.com,shipped,2027-03-01,,10,EUR,ZX-ONE
KB-70017,two@example.com,processing,2027-03-25,,10,EUR,
KB-70018,undated@example.com,shipped,,,10,EUR,
"""
RETURNS = "Books can be returned within 21 days of delivery. Return postage is free."
WHERE = "Where is my parcel? It has not arrived."


def tickets_csv(tickets: Mapping[str, tuple[str, ...]]) -> str:
    """Each is a sender's name and a body, then perhaps a subject and a time."""
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(["ticket_id", "from_email", "body", "subject", "received_at"])
    for ticket_id, (sender, body, *rest) in tickets.items():
        address = sender if "@" in sender else f"{sender}@example.com"
        table.writerow([ticket_id, address, body, *rest, *("", RECEIVED)[len(rest) :]])
    return text.getvalue()


def desk(tickets: Mapping[str, tuple[str, ...]], **files: str) -> Rehearsal:
    return Rehearsal(
        PACK,
        {
            "tickets.csv": tickets_csv(tickets),
            "orders.csv": files.get("orders", ORDERS),
            "desk.yaml": "refund_after_days: 7\n" + files.get("settings", ""),
            "knowledge/returns.md": f"# Returning a book\n\n{RETURNS}\n",
            **({"examples.csv": files["examples"]} if "examples" in files else {}),
        },
    )
