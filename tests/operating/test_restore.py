"""A restore takes the database back, and the world does not go back with it."""

import asyncio
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller

from casewright_cli import packs
from casewright_cli.operating import server_checks
from casewright_cli.servers.process import LOOPBACK, free_port
from casewright_cli.wiring import tenancies
from casewright_contracts import topics
from casewright_contracts.effects import SealedAction
from casewright_gateway import service
from casewright_gateway.effects import holds, restore_gap
from casewright_gateway.effects.mail import mailbox
from casewright_gateway.effects.once import take
from casewright_orchestrator.core import edits
from casewright_orchestrator.replay.histories import History
from casewright_orchestrator.replay.ledger_replay import rederive
from casewright_orchestrator.replay.stand_ins import InstalledPacks
from casewright_runtime.clock import new_id
from casewright_runtime.memory_bus import MemoryBus
from casewright_runtime.schema import Schema
from casewright_runtime.schema.provision import provision
from tests.end_to_end.outside import MISSING, Case, effects, until, write_desk
from tests.end_to_end.production import MailServer
from tests.gateway.gateway import Gateway, approved, proven
from tests.operating.commands import lines, refusal
from tests.support.bench import TENANT
from tests.support.databases import sql
from tests.support.whole import KEYS, Whole, database_settings, every_row, import_desk, start, vote

OPEN_INTENTS = "SELECT FROM gateway.intents WHERE outcome IS NULL"
RELEASED = Path(__file__).parents[1] / "upgrades" / "fixtures" / "current.sql"
REVIEWERS = """
    INSERT INTO approval.reviewers (tenant_id, login, name, roles, clearance, password_hash)
    SELECT 'ours', login, login, '{read,approve}', '{medical}', 'old'
    FROM unnest('{ann,bob}'::text[]) login
"""
WITHDRAWALS = """
    UPDATE access.api_keys SET revoked_at = now();
    UPDATE approval.reviewers SET roles = '{read,admin}', clearance = '{}', money_limit = 50,
        password_hash = 'new', disabled = true WHERE login = 'ann'
"""


class RecordingBus(MemoryBus):
    """Keeps what Kafka would."""

    def __init__(self):
        super().__init__()
        self.kept = []

    async def publish(self, packets):
        self.kept += [each for each in packets if each.topic not in topics.PUBLIC]
        return await super().publish(packets)


def administrator(url):
    keys = {f"CASEWRIGHT_{name.upper()}": KEYS[name] for name in ("key_proof", "key_ledger")}
    return {"CASEWRIGHT_ADMIN_DATABASE_URL": url, **keys}


def by_smtp(port):
    mail = {"smtp_url": f"smtp://{LOOPBACK}:{port}", "mail_from": "desk@example.org"}
    return {**mail, "effect_retry_first_seconds": 0.1}


def detail_of(tenant, run, words):
    def says_so():
        return any(words in (each["detail"] or "") for each in tenant.run(run)["effects"])

    until(says_so, f"the detail '{words}'", 30)


def desk(whole, folder, *names):
    tenant, cases = whole.tenant("ours"), [Case(name, MISSING) for name in names]
    import_desk(tenant, write_desk(folder / "desk", cases))
    return tenant, cases


@contextmanager
def listening(mail, port):
    server = Controller(mail, hostname=LOOPBACK, port=port, ready_timeout=30)
    server.start()
    try:
        yield
    finally:
        server.stop()


def test_no_mail_goes_twice_however_it_is_approved_or_replayed(admin_url, tmp_path):
    env, file = administrator(admin_url), tmp_path / "backup"
    mail, port = MailServer(), free_port()
    whole = Whole(admin_url, tmp_path, RecordingBus(), **by_smtp(port))
    with whole.running():
        tenant, cases = desk(whole, tmp_path, "waiting", "under-way", "lost", "new", "untouched")
        waiting, under_way = start(tenant, "waiting"), start(tenant, "under-way")
        untouched = start(tenant, "untouched")
        approval, later = tenant.approval(waiting), tenant.approval(untouched)
        vote(tenant, tenant.approval(under_way))
        until(lambda: sql(admin_url, OPEN_INTENTS), "the intent")
        lines("backup", file, env=env)
        with listening(mail, port):
            lost = start(tenant, "lost")
            vote(tenant, approval)
            vote(tenant, tenant.approval(lost))
            for run in (waiting, under_way, lost):
                assert effects(tenant.ended(run)) == ["delivered"]
        assert "--replace" in refusal("restore", file, env=env)
        assert "Stop the services" in refusal("restore", file, "--replace", env=env, exit_code=1)

    sql(admin_url, "DROP SCHEMA gateway CASCADE")
    (report,) = lines("restore", file, "--replace", env=env)
    open_runs = {run["case_id"]: run["stranded"] for run in report["open_runs"]}
    assert open_runs == {"waiting": False, "under-way": False, "untouched": False}

    kept, whole.bus = whole.bus.kept, MemoryBus()
    with listening(mail, port), whole.running():
        assert tenant.run(waiting)["status"] == "WAITING_APPROVAL"
        (effect,) = tenant.ended(under_way)["effects"]
        assert effect["status"] == "unknown" and "restored" in effect["detail"]
        until(lambda: all(whole.portal.call(whole.bus.publish, kept)), "the replay")
        new = start(tenant, "new")
        vote(tenant, tenant.approval(new))
        detail_of(tenant, new, "casewright reconcile")
        *_, finding = asyncio.run(server_checks.database(admin_url, "the test's", service.SCHEMA))
        assert (finding.status, "reconcile" in finding.fix) == ("failed", True)
        assert [len(mail.to(case)) for case in cases] == [1, 1, 1, 0, 0]

        (gap,) = lines("reconcile", env=env)
        assert gap["held"] and later["approval_id"] in str(gap["open"])
        assert "TYPE=KEY" in refusal("reconcile", "--sent", "waiting", env=env)
        names = f"<{approval['approval_id']}@example.org>", effect["approval_id"], "apr_lost_1"
        (done,) = lines("reconcile", *(f"--sent={name}" for name in names), env=env)
        assert (len(done["delivered"]), done["lost"]) == (2, ["apr_lost_1"])
        vote(tenant, later)
        for run in (waiting, under_way, new, untouched):
            until(lambda run=run: effects(tenant.run(run)) == ["delivered"], "the delivery", 30)
        until(lambda: not sql(admin_url, OPEN_INTENTS), "every intent to end", 30)
        assert [len(mail.to(case)) for case in cases] == [1, 1, 1, 1, 1]
        assert "No restore" in refusal("reconcile", "--nothing-else-sent", env=env)
        *_, change = tenant.items("gateway", "/v1/audit/changes/gateway")
        assert (change["name"], change["detail"]["sent"]) == ("reconciled", done["delivered"])
        assert not tenant.call("GET", "gateway", "/v1/audit/changes/gateway/verdict").json()[
            "fault"
        ]
        assert {each["fault"] for each in tenant.items("api", "/v1/audit/ledgers")} == {None}


def test_a_target_that_can_be_asked_gets_only_what_it_lacks(admin_url, tmp_path, monkeypatch):
    env, file = administrator(admin_url), tmp_path / "backup"
    written = []

    def counted(draft, path, publish=mailbox._publish):
        written.append(path.stem)
        publish(draft, path)

    monkeypatch.setattr(mailbox, "_publish", counted)
    whole = Whole(admin_url, tmp_path / "mailbox")
    with whole.running():
        tenant, cases = desk(whole, tmp_path, "sent", "unsent", "edited")
        runs = [start(tenant, case.id) for case in cases]
        sent, unsent, edited = [tenant.approval(run) for run in runs]
        lines("backup", file, env=env)
        vote(tenant, sent)
        tenant.ended(runs[0])
    (tmp_path / "mailbox" / f"{edited['approval_id']}-02.eml").touch()

    lines("restore", file, "--replace", env=env)
    with whole.running():
        (gap,) = lines("reconcile", env=env)
        assert gap["known_sent"] == [sent["approval_id"]]
        lines("reconcile", "--nothing-else-sent", env=env)
        tenant.ended(runs[0])
        for approval in (unsent, edited):
            vote(tenant, approval)
        ends = [effects(tenant.ended(run)) for run in runs]
    assert ends == [["delivered"], ["delivered"], ["unknown"]]
    assert written == [sent["approval_id"], unsent["approval_id"]]
    assert restore_gap.EDITS_MAX == edits.EDITS_MAX

    before = every_row(admin_url)
    content = file.read_bytes()
    (tmp_path / "cut").write_bytes(content[: len(content) // 2])
    assert "damaged" in refusal("restore", tmp_path / "cut", "--replace", env=env)
    with zipfile.ZipFile(file) as good, zipfile.ZipFile(tmp_path / "bad", "w") as bad:
        bad.writestr("manifest.json", good.read("manifest.json"))
        bad.writestr("database.dump", good.read("database.dump")[:-500])
    assert "as it was" in refusal("restore", tmp_path / "bad", "--replace", env=env, exit_code=1)
    assert every_row(admin_url) == before

    marks = "SELECT FROM gateway.restores"
    lines("restore", file, "--replace", "--nothing-sent-since", env=env)
    assert not sql(admin_url, marks)
    lines("restore", "--mark-only", env=env)
    assert sql(admin_url, marks)


@pytest.mark.parametrize("data_is_lost", [False, True])
def test_what_happened_once_after_the_backup_does_not_happen_again(
    admin_url, tmp_path, data_is_lost
):
    env, file, whole = administrator(admin_url), tmp_path / "backup", Whole(admin_url, tmp_path)

    async def refund(*orders):
        async with Gateway(admin_url, tmp_path).running() as gateway:
            once = (approved().action.open().model_copy(update={"once": each}) for each in orders)
            commands = [proven(SealedAction.of(each), new_id()) for each in once]
            return [(await gateway.execute(each)).outcome for each in commands]

    asyncio.run(provision(admin_url, tenancies(whole._given)))
    assert asyncio.run(refund("before")) == ["delivered"]
    lines("backup", file, env=env)
    assert asyncio.run(refund("after")) == ["delivered"]
    if data_is_lost:
        sql(admin_url, "DROP SCHEMA gateway CASCADE")
    lines("restore", file, "--replace", env=env)
    said = f"--sent={TENANT}/send_reminder=after" if data_is_lost else "--nothing-else-sent"
    lines("reconcile", said, env=env)
    assert asyncio.run(refund("before", "after", "new")) == ["failed", "failed", "delivered"]


def test_a_key_that_nearly_names_a_record_is_refused(admin_url, tmp_path):
    env = administrator(admin_url)
    with Whole(admin_url, tmp_path).running() as whole:
        desk(whole, tmp_path, "SO-5005")
    lines("restore", "--mark-only", env=env)

    assert "Did you mean SO-5005?" in refusal("reconcile", "--sent=issue_refund=5005", env=env)
    assert lines("reconcile", env=env)[0]["held"]
    (done,) = lines("reconcile", "--sent=issue_refund=so5005", "--sent=issue_refund=7", env=env)
    assert done["once_keys"] == 2

    async def refund():
        async with Gateway(admin_url, tmp_path).running() as gateway:
            action = approved(order_id="SO-5005").action.open()
            action = action.model_copy(update={"type": "issue_refund", "once": "SO-5005"})
            async with gateway.runtime.database.transaction() as transaction:
                ours = action.model_copy(update={"tenant_id": "ours"})
                return await take(transaction, new_id(), ours)

    assert "has already done it" in asyncio.run(refund()).detail


def test_what_was_withdrawn_after_the_backup_stays_withdrawn(admin_url, tmp_path):
    env, file = administrator(admin_url), tmp_path / "backup"
    with Whole(admin_url, tmp_path).running() as whole:
        tenant, _ = desk(whole, tmp_path, "erased", "kept")
        sql(admin_url, REVIEWERS, script=True)
        lines("backup", file, env=env)
        erasure = tenant.call("POST", "gateway", "/v1/erasures/records", json={"case_id": "erased"})
        erasure.raise_for_status()
    sql(admin_url, WITHDRAWALS, script=True)
    lines("controls", "stop", env=env)

    (report,) = lines("restore", file, "--replace", env=env)

    assert report["erase_again"] == [{"tenant_id": "ours", "case_id": "erased"}]
    assert not sql(admin_url, "SELECT FROM access.api_keys WHERE revoked_at IS NULL")
    rights = "login, roles, clearance, money_limit, password_hash, disabled"
    assert list(
        map(tuple, sql(admin_url, f"SELECT {rights} FROM approval.reviewers ORDER BY 1"))
    ) == [
        ("ann", ["read"], [], 50, None, True),
        ("bob", ["read", "approve"], ["medical"], None, "old", False),
    ]
    assert [each["kind"] for each in lines("controls", "list", env=env)[0]["in_force"]] == ["stop"]
    del env["CASEWRIGHT_KEY_LEDGER"]
    (report,) = lines("restore", file, "--replace", env=env)
    assert [each["kind"] for each in report["stops_undone"]] == ["stop"]


def test_a_backup_of_the_first_release_is_held_and_keeps_its_stop(admin_url, tmp_path, monkeypatch):
    env, file = administrator(admin_url), tmp_path / "backup"
    sql(admin_url, RELEASED.read_text(), script=True)
    sql(admin_url, "INSERT INTO orchestrator.revocations VALUES ('stop', '', '')")
    with monkeypatch.context() as patch:
        heads = {"access": "0003"}
        patch.setattr(Schema, "head", property(lambda schema: heads.get(schema.name, "0008")))
        lines("backup", file, env=env)

    lines("restore", file, "--replace", env=env)
    asyncio.run(provision(admin_url, tenancies(database_settings(admin_url))))

    assert lines("reconcile", env=env)[0]["held"]
    waiting = f"SELECT type, {holds.HOLD} FROM gateway.intents WHERE outcome IS NULL"
    assert {hold for _, hold in sql(admin_url, waiting)} == {"stop"}
    assert all(kind for kind, _ in sql(admin_url, waiting))


def test_a_stop_and_a_cancel_hold_letters_that_wait_for_the_mail_server(admin_url, tmp_path):
    env, mail, port = administrator(admin_url), MailServer(), free_port()
    with Whole(admin_url, tmp_path, **by_smtp(port), mail_by_smtp=True).running() as whole:
        tenant, cases = desk(whole, tmp_path, "early", "late", "kept")
        runs = early, late, kept = [start(tenant, case.id) for case in cases]
        for run in runs:
            vote(tenant, tenant.approval(run))
            detail_of(tenant, run, "cannot be reached")

        def cancel(run):
            answer = tenant.call("POST", "api", f"/v1/runs/{run['run_id']}/cancel")
            return answer.status_code, effects(tenant.run(run))

        assert cancel(early) == (200, ["stale"])
        lines("controls", "stop", env=env)
        with listening(mail, port):
            detail_of(tenant, kept, "emergency stop")
            assert cancel(late) == (200, ["stale"])
            assert [len(mail.to(case)) for case in cases] == [0, 0, 0]
            lines("controls", "lift", "stop", env=env)
            assert effects(tenant.ended(kept)) == ["delivered"]
        assert cancel(kept) == (409, ["delivered"])
        assert [len(mail.to(case)) for case in cases] == [0, 0, 1]
        assert "/upload/" not in str(tenant.items("approval", "/v1/approvals"))
        (history,) = tenant.items("api", "/v1/audit/histories", run_id=early["run_id"])
    code = InstalledPacks(packs.rules(), packs.planners())
    assert rederive(History.model_validate(history), code).verdict == "same"


@pytest.mark.parametrize("arguments", [[], ["file", "--mark-only"], ["no-such-file"]])
def test_a_wrong_call_makes_no_home(tmp_path, arguments):
    refusal("restore", *arguments, "--home", tmp_path / "home")
    assert not (tmp_path / "home").exists()
