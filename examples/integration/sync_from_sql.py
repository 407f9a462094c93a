"""Sends new and changed rows to casewright, and writes each case's state back. Run it often."""

import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from casewright import Client
from casewright.errors import InvalidRequest


def push(database: sqlite3.Connection, client: Client) -> None:
    for row in database.execute("SELECT * FROM claims WHERE revision > sent_revision").fetchall():
        number, revision = row["number"], row["revision"]
        fields = {
            "policy_id": "motor",
            "incident_date": row["loss_date"],
            "claimant": row["customer"],
            "claimant_email": row["email"],
            "received_documents": row["documents"],
        }
        try:
            client.put_case(number, fields, pack="claims")
        except InvalidRequest as refusal:
            print(f"{number} was not sent: {refusal.detail}", file=sys.stderr)
            continue
        # Only the first time: after a change, casewright checks a case again by itself.
        if not row["sent_revision"]:
            client.investigate(
                number, notification_action="send_after_approval", idempotency_key=f"new-{number}"
            )
        with database:
            sent = "UPDATE claims SET sent_revision = ? WHERE number = ?"
            database.execute(sent, (revision, number))


def pull(database: sqlite3.Connection, client: Client) -> None:
    (cursor,) = database.execute("SELECT cursor FROM sync").fetchone()
    for change in client.state_changes(cursor):
        with database:  # The change and its cursor are committed together.
            update = "UPDATE claims SET state = ?, decision = ? WHERE number = ?"
            database.execute(update, (change.state, change.decision, change.case_id))
            database.execute("UPDATE sync SET cursor = ?", (change.cursor,))
        print(change.case_id, change.state)


if __name__ == "__main__":
    is_new = not Path(sys.argv[1]).exists()
    with (
        closing(sqlite3.connect(sys.argv[1])) as database,
        Client(os.environ["CASEWRIGHT_URL"], api_key=os.environ["CASEWRIGHT_API_KEY"]) as client,
    ):
        database.row_factory = sqlite3.Row
        if is_new:
            database.executescript(Path(__file__).with_name("claims.sql").read_text())
        push(database, client)
        pull(database, client)
