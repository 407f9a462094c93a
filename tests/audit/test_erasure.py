"""Erasure and retention, through the commands, on all four services."""

import re
from datetime import date, timedelta

from casewright_runtime.bus import TopicRetention
from casewright_runtime.clock import now
from casewright_runtime.roles import Role
from tests.end_to_end.outside import COMPLETE, MISSING, Case, effects, until
from tests.support.databases import sql
from tests.support.whole import import_desk

GONE, STAYS = Case("E-1", MISSING), Case("E-2", MISSING)
SHARED = b"Dear desk,\nThank you for your letter. We are on holiday until Monday.\nKind regards"


def holding(desk, words):
    """The tables in which any column of any row holds one of the words, as text or as bytes."""
    url = desk.whole.admin_url
    tables = sql(
        url,
        "SELECT format('%I.%I', schemaname, tablename) FROM pg_tables"
        " WHERE schemaname NOT IN ('pg_catalog', 'information_schema')",
    )
    pattern = "|".join([*words, *(word.encode().hex() for word in words)])
    each = (f"SELECT '{t}' FROM {t} r WHERE CAST(r AS text) ~* '{pattern}'" for (t,) in tables)
    return {name for (name,) in sql(url, " UNION ".join(each))}


def test_nothing_of_an_erased_case_is_left_and_no_replay_brings_it_back(desk, tmp_path):
    planted = ["Zebulon", "Xanthippe", "Ypsilanti", "Wolpertinger", "Vexillum", "Umlauf"]
    folder = desk.load(GONE, STAYS)
    table = (folder / "cases.csv").read_text()
    for name in ("Zebulon", "Xanthippe"):  # The first becomes an old version.
        text = table.replace("Ada Quillfeather", name, 1).replace(GONE.email, "Umlauf@example.com")
        (folder / "cases.csv").write_text(text)
        import_desk(desk, folder)
    own = desk.upload(GONE.id, b"Dear desk, my neighbour Ypsilanti saw it.", "Wolpertinger.txt")
    shared = desk.upload(GONE.id, SHARED)
    desk.upload(STAYS.id, SHARED)
    until(lambda: not desk.sql("SELECT 1 FROM gateway.unread"), "the files to be read")
    correction = {"sha256": own, "types": [], "reason": "Vexillum wrote it."}
    path = f"/v1/case-files/corrections?case_id={GONE.id}"
    desk.call("POST", "gateway", path, json=correction).raise_for_status()
    sent, kept = desk.delivered(GONE.id), desk.delivered(STAYS.id)
    desk.sql(
        f"INSERT INTO approval.imports VALUES ('i', '{desk.id}', now(),"
        """ '{"case_ids":["E-1"],"warnings":["Zebulon has no address"]}')"""
    )
    desk.json("audit", "checkpoint", "--out", tmp_path / "before")
    desk.settle()
    assert holding(desk, planted) >= {
        *("orchestrator.runs", "orchestrator.ledger", "approval.approvals", "approval.imports"),
        *(f"gateway.{t}" for t in ("records", "record_history", "files", "texts", "intents")),
    }
    memories = f"SELECT case_id FROM gateway.memories WHERE tenant_id = '{desk.id}'"
    assert len(desk.sql(memories)) == 2

    (erased,) = desk.json("erase", GONE.id, "--yes")

    assert (erased["runs"], erased["approvals"], erased["intents"]) == (1, 1, 1)
    assert holding(desk, planted) == set()
    desk.replay_all()
    assert holding(desk, planted) == set()
    assert [row[0] for row in desk.sql(memories)] == [STAYS.id]
    assert desk.whole.dead_letters == []
    assert len(desk.mails(sent)) == 1

    after = desk.run(sent)
    assert (after["status"], after["removed"], after["result"]) == ("SUCCEEDED", "erased", None)
    assert after["effects"][0]["digest"] == sent["effects"][0]["digest"]
    assert [e["kind"] for e in desk.ledger(sent) if e["payload"]] == ["erased"]
    assert (
        desk.call("POST", "api", f"/v1/runs/{sent['run_id']}/send").json()["code"] == "run_erased"
    )
    assert desk.call("GET", "gateway", f"/v1/cases/{GONE.id}").status_code == 404
    assert desk.faults("--checkpoint", tmp_path / "before") == {}

    assert "erased with its case" in desk.text("runs", "show", sent["run_id"])
    assert desk.run(kept) == kept
    leaflet = desk.call("GET", "gateway", f"/v1/case-files/{shared}?case_id={STAYS.id}")
    assert leaflet.content == SHARED

    (again,) = desk.json("erase", GONE.id, "--yes")
    assert set(again.values()) == {GONE.id, 0}
    erasures = [c for c in desk.json("audit", "changes") if c["kind"] == "erasure"]
    assert [(c["log"], c["name"], c["by"]) for c in erasures] == [
        (log, GONE.id, desk.key_id) for log in ("orchestrator", "gateway", "approval")
    ]

    import_desk(desk, folder)
    assert desk.investigate(GONE.id, "send_after_approval")["stop_reason"] == "already_queued"


def test_erase_says_until_when_kafka_keeps_its_copies(desk, monkeypatch):
    async def kept():
        return [
            TopicRetention("internal", timedelta(days=7), timedelta(days=1)),
            TopicRetention("results", None),
        ]

    monkeypatch.setattr(desk.whole.bus, "kept", kept)
    desk.load(GONE)
    said = desk.text("erase", GONE.id, "--yes")

    soon, latest = (date.fromisoformat(day) for day in re.findall(r"(\S+) \d\d:\d\d UTC", said))
    assert (latest - soon).days == 6 and 0 <= (soon - now().date()).days <= 1
    assert "results, with no limit" in said


def test_an_erasure_follows_the_address_into_shared_records(desk, tmp_path):
    def load(tickets, orders):
        folder = tmp_path / "shop"
        folder.mkdir(exist_ok=True)
        (folder / "tickets.csv").write_text(
            "ticket_id,from_email,received_at,body\n"
            + "".join(f"{name},{name}@example.org,2031-03-04,Where is it?\n" for name in tickets)
        )
        (folder / "orders.csv").write_text(
            "order_id,customer_email,status,promised_by\n"
            + "".join(f"{id_},{name}@example.org,{status},\n" for id_, name, status in orders)
        )
        desk.json("import", folder, "--replace")

    for status in ("processing", "shipped"):
        load(["Tiberius", "Octavia"], [(1001, "Tiberius", status), (1002, "Octavia", status)])

    assert "in: order 1001. Erase" in desk.text("erase", "Tiberius", "--yes")
    assert holding(desk, ["Tiberius@"]) == {"gateway.records"}

    load(["Octavia"], [(1002, "Octavia", "shipped")])
    desk.json("erase", "Tiberius", "--yes")
    assert holding(desk, ["Tiberius@"]) == set()
    assert holding(desk, ["Octavia@"]) >= {"gateway.records", "gateway.record_history"}


def test_a_waiting_run_is_cancelled_and_a_broken_off_erasure_is_finished(desk):
    desk.load(GONE)
    run = desk.investigate(GONE.id, "send_after_approval")
    approval = desk.approval(run)
    first = desk.call("POST", "api", "/v1/erasures/runs", json={"case_id": GONE.id}).json()
    assert first["cancelled"] == 1
    until(lambda: desk.approval(run)["status"] == "stale", "the withdrawal")

    (rest,) = desk.json("erase", GONE.id, "--yes")

    assert (rest["runs"], rest["approvals"]) == (0, 1) and rest["records"]
    assert desk.decide(approval).status_code == 404
    desk.replay_all()
    assert desk.items("approval", "/v1/approvals") == []
    assert (desk.run(run)["status"], effects(desk.run(run))) == ("CANCELLED", ["stale"])
    assert desk.mails(run) == [] and desk.faults() == {}


def test_an_erasure_needs_an_administrator_of_the_tenant_and_a_yes(desk, other_desk):
    desk.load(GONE)
    run = desk.investigate(GONE.id)
    _, clerk = desk.new_key(Role.READ, Role.INVESTIGATE, Role.IMPORT, Role.APPROVE)
    assert "--yes" in str(desk.command("erase", GONE.id).exception)
    assert "role_required" in str(desk.command("erase", GONE.id, "--yes", key=clerk).exception)
    assert "case_not_found" in str(other_desk.command("erase", GONE.id, "--yes").exception)
    assert other_desk.json("retention", "run", "--days", 0, "--yes")[0]["runs"] == 0
    assert desk.run(run) == run


def test_an_effect_under_way_refuses_the_erasure(desk):
    desk.load(GONE)
    run = desk.investigate(GONE.id, "send_after_approval")
    desk.approval(run)
    # While an import holds the tenant's records, the gateway cannot begin to send.
    lock = f"SELECT pg_advisory_xact_lock(hashtextextended('records/{desk.id}', 0))"

    async def while_held(database):
        async with database.transaction() as transaction:
            await transaction.execute(lock)
            desk.approve(run)
            desk.once(run, lambda now: effects(now) == ["approved"])
            return desk.command("erase", GONE.id, "--yes")

    assert "effect_under_way" in str(desk.ask_database("gateway", while_held).exception)
    assert desk.ended(run)["result"] and len(desk.mails(run)) == 1


def test_after_retention_no_repeat_gets_through(desk, tmp_path):
    done = Case("E-3", COMPLETE)
    desk.load(GONE, STAYS, done)
    same = {"Idempotency-Key": "the-same"}
    sent = desk.delivered(GONE.id, **same)
    approval = desk.approval(sent)
    latest = desk.investigate(GONE.id)
    waiting = desk.investigate(STAYS.id, "send_after_approval")
    finished = desk.investigate(done.id)
    desk.approval(waiting)
    desk.json("audit", "checkpoint", "--out", tmp_path / "before")
    nothing = {"runs": 0, "approvals": 0, "intents": 0}
    assert desk.json("retention", "run", "--days", 1, "--yes") == [nothing]
    # Its upload link keeps an approval.
    desk.sql(f"UPDATE approval.approvals SET upload_until = now() WHERE tenant_id = '{desk.id}'")

    (retired,) = desk.json("retention", "run", "--days", 0, "--yes")

    assert retired == {"runs": 2, "approvals": 1, "intents": 1}
    assert desk.json("retention", "run", "--days", 0, "--yes") == [nothing]
    assert [desk.run(r).get("removed") for r in (sent, finished, latest, waiting)] == [
        *("retired", "retired", None, None)
    ]
    assert [entry["kind"] for entry in desk.ledger(sent)] == ["retired"]
    assert desk.faults("--checkpoint", tmp_path / "before") == {}
    assert done.id in desk.text("cases", "list") and done.id in desk.text("runs", "list")
    assert "their retention" in desk.text("runs", "show", finished["run_id"])

    assert desk.investigate(GONE.id, "send_after_approval", **same)["run_id"] == sent["run_id"]
    assert desk.ask(STAYS.id, "draft", **same).status_code == 409
    assert desk.investigate(GONE.id, "send_after_approval")["stop_reason"] == "already_queued"
    desk.replay_all()
    assert desk.decide(approval).status_code == 404
    assert [a["run_id"] for a in desk.items("approval", "/v1/approvals")] == [waiting["run_id"]]
    assert len(desk.mails(sent)) == 1 and desk.whole.dead_letters == []

    desk.upload(done.id, b"One more page.")
    until(lambda: len(desk.items("api", "/v1/runs", case_id=done.id)) == 2, "a new look")
    desk.json("erase", GONE.id, "--yes")
    assert desk.run(sent)["removed"] == "erased"
    assert desk.faults("--checkpoint", tmp_path / "before") == {}
