"""Plays labelled tickets through the support desk's workflow, and counts what it gets wrong.

.venv/bin/python benchmarks/matters.py [FILE.csv]

The columns are `labels,subject,body`. Every sender has one order, very late and not yet shipped,
so a ticket that is misread can get a refund or a cancellation. `{order}` stands for its id.
"""

import argparse
import csv
import io
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from casewright_support.types.result import Code, TicketResult
from casewright_testing import Rehearsal

WANTED = {
    "where_is_it": "refund",
    "cancel": "cancellation",
    "thanks": "no reply",
    "automatic": "no reply",
}
"""Any other ticket is for a person, as the desk has no articles."""
URGENT = {"safety", "legal", "privacy"}


def table(header: str, rows: Sequence[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([header.split(), *rows])
    return text.getvalue()


def desk(tickets: Sequence[dict[str, str]]) -> Rehearsal:
    sent, orders = [], []
    for number, ticket in enumerate(tickets):
        sender, order = f"c{number}@example.com", f"KB-{70000 + number}"
        words = [ticket[part].replace("{order}", order) for part in ("subject", "body")]
        sent.append([str(number), sender, "2027-03-20T09:00:00Z", *words])
        orders.append([order, sender, "processing", "2027-03-01", "84.00", "EUR"])
    files = {
        "tickets.csv": table("ticket_id from_email received_at subject body", sent),
        "orders.csv": table("order_id customer_email status promised_by total currency", orders),
        "desk.yaml": "refund_after_days: 7",
    }
    return Rehearsal("casewright_support", files)


def outcome(result: TicketResult) -> str:
    if result.refund or result.order_change:
        return "refund" if result.refund else "cancellation"
    if result.draft_notification:
        return "a reply"
    return "no reply" if result.decision.code == Code.NO_REPLY_NEEDED else "a person"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, nargs="?", default=Path(__file__).with_suffix(".csv"))
    with parser.parse_args().file.open(encoding="utf-8-sig", newline="") as file:
        tickets = list(csv.DictReader(file))
    shop = desk(tickets)
    counts: Counter[str] = Counter()
    for number, ticket in enumerate(tickets):
        concluded = shop.investigate(str(number)).run.result
        assert concluded
        result = TicketResult.model_validate(concluded.model_dump())
        wanted, got = WANTED.get(ticket["labels"], "a person"), outcome(result)
        counts["right" if got == wanted else f"wanted {wanted}, got {got}"] += 1
        if got not in (wanted, "a person"):
            print(f"{got} for {ticket['labels']}: {ticket['body'][:200]!r}")
        if URGENT & set(ticket["labels"].split("+")):
            counts["urgent, and marked so" if result.urgent else "urgent, and not marked"] += 1
        elif result.urgent:
            counts["marked urgent, and not so"] += 1
    for what, count in counts.most_common():
        print(f"{count:5} {count / len(tickets):6.1%}  {what}")


if __name__ == "__main__":
    main()
