"""Today's services open what each release stored, and finish its runs. See make.py."""

import json
from collections import Counter
from datetime import datetime
from email import message_from_bytes, message_from_string
from pathlib import Path

import pytest

from casewright_gateway.effects.mail import mailbox
from casewright_runtime.bus import Packet
from tests.end_to_end.outside import MISSING, Case, decision, effects, until
from tests.support.databases import sql
from tests.support.whole import Whole, held_clock, vote

FIXTURES = Path(__file__).with_name("fixtures")
NEED_TIME_TO_PASS = {"intent-begun", "intent-sent"}

# PostgreSQL's own clock ages these, and the test cannot hold that one.
AS_OF_TODAY = "".join(
    f"UPDATE {schema}.inbox SET received_at = now();"
    f"UPDATE {schema}.outbox SET created_at = now() - interval '1 minute';"
    for schema in ("orchestrator", "approval", "gateway")
)


def packet(stored):
    headers = {name: value.encode() for name, value in stored["headers"].items()}
    return Packet(stored["topic"], stored["key"].encode(), stored["value"].encode(), headers)


@pytest.mark.parametrize("name", sorted(file.stem for file in FIXTURES.glob("*.sql")))
def test_every_stored_run_finishes_and_each_mail_goes_once(name, admin_url, tmp_path, monkeypatch):
    stored = json.loads((FIXTURES / f"{name}.json").read_text())
    sql(admin_url, (FIXTURES / f"{name}.sql").read_text(), script=True)
    sql(admin_url, AS_OF_TODAY, script=True)
    assert sql(admin_url, "SELECT FROM approval.outbox")
    for file, letter in stored["mailbox"].items():
        (tmp_path / file).write_text(letter)
    sent = Counter(message_from_string(letter)["To"] for letter in stored["mailbox"].values())

    # The folder would hide a second sending, which has the same file name.
    def counted(draft, path, publish=mailbox._publish):
        sent[message_from_bytes(draft.read_bytes())["To"]] += 1
        publish(draft, path)

    monkeypatch.setattr(mailbox, "_publish", counted)
    expected = Counter([*stored["tenants"], *{"reminder-due"} & stored["tenants"].keys()])

    with (
        held_clock(datetime.fromisoformat(stored["made_at"])) as clock,
        Whole(admin_url, tmp_path, keys=stored["keys"]).running() as whole,
    ):
        tenants = [whole.tenant(each) for each in sorted(set(stored["tenants"].values()))]

        def runs():
            return [run for tenant in tenants for run in tenant.items("api", "/v1/runs")]

        def finish(cases):
            def is_done():
                for tenant in tenants:
                    for approval in tenant.items("approval", "/v1/approvals", status="pending"):
                        vote(tenant, approval, "kim")
                return Counter(r["case_id"] for r in runs() if r["status"] == "SUCCEEDED") >= cases

            try:
                until(is_done, "the runs", 60)
            except AssertionError:
                left = [r for r in runs() if r["status"] != "SUCCEEDED"]
                pytest.fail(f"{[(r['case_id'], r['status'], r['stop_detail']) for r in left]}")

        def cases():
            listed = (t.items("api", "/v1/follow-ups", all=True) for t in tenants)
            return {case["case_id"]: case for some in listed for case in some}

        told = {
            c["case_id"]: c["state"] for t in tenants for c in t.items("api", "/v1/state-changes")
        }
        assert told["in-doubt"] == "needs_person"
        (item,) = cases()["in-doubt"]["open_items"]
        assert (cases()["in-doubt"]["state"], item["reason"]) == ("needs_person", "effect_unknown")
        assert {"waiting_for_approval", "investigating"} <= {c["state"] for c in cases().values()}

        in_flight = [packet(each) for each in stored["in_flight"]]
        until(lambda: all(whole.portal.call(whole.bus.publish, in_flight)), "the old messages")
        ours = whole.tenant(stored["tenants"]["in-doubt"])
        (unknown,) = ours.items("api", "/v1/attention", kind="unknown")
        path = f"/v1/runs/{unknown['run_id']}/resume"
        ours.call("POST", "api", path, json={"outcome": "delivered"}).raise_for_status()
        # No deadline has passed, so it is the stored messages that move these, and not retries.
        finish(Counter(expected.keys() - NEED_TIME_TO_PASS))
        clock.advance(minutes=1)
        finish(expected)

        assert Counter(run["case_id"] for run in runs()) == expected
        for run in runs():
            assert (decision(run), effects(run), run["fallback"]) == (MISSING, ["delivered"], None)
        until(lambda: all(cases()[case]["name"] for case in expected), "the cases' names")
        # The oldest release followed no case up, so its letter ended the case.
        for case in map(cases().get, expected):
            assert case["state"] == ("waiting_for_customer" if case["followed"] else "complete")
        assert sent == {Case(case, MISSING).email: count for case, count in expected.items()}
        verdicts = [each for tenant in tenants for each in tenant.items("api", "/v1/audit/ledgers")]
        assert {each["run_id"] for each in verdicts} >= {run["run_id"] for run in runs()}
        assert [each for each in verdicts if each["fault"]] == []
        assert whole.dead_letters == []
        if cases()["in-doubt"]["followed"]:
            ours.investigate("in-doubt")
            assert cases()["in-doubt"]["state"] == "waiting_for_customer"
