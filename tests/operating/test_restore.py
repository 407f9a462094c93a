"""A restore takes the database back, and the world does not go back with it."""

import zipfile
from contextlib import contextmanager

import pytest
from aiosmtpd.controller import Controller

from casewright_cli.servers.process import LOOPBACK, free_port
from casewright_contracts import topics
from casewright_gateway.effects import mailbox, restored
from casewright_orchestrator.core import edits
from casewright_runtime.memory_bus import MemoryBus
from tests.end_to_end.outside import MISSING, Case, effects, until, write_desk
from tests.end_to_end.production import MailServer
from tests.operating.commands import lines, refusal
from tests.support.databases import sql
from tests.support.whole import Whole, every_row, import_desk, start, vote

OPEN_INTENTS = "SELECT FROM gateway.intents WHERE outcome IS NULL"


class RecordingBus(MemoryBus):
    """Keeps what Kafka would."""

    def __init__(self):
        super().__init__()
        self.kept = []

    async def publish(self, packets):
        self.kept += [each for each in packets if each.topic not in topics.PUBLIC]
        return await super().publish(packets)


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
    env, file = {"CASEWRIGHT_ADMIN_DATABASE_URL": admin_url}, tmp_path / "backup"
    mail, port, whole = MailServer(), free_port(), Whole(admin_url, tmp_path, RecordingBus())
    whole._given |= {"smtp_url": f"smtp://{LOOPBACK}:{port}", "effect_retry_first_seconds": 0.1}
    with whole.running():
        tenant, cases = desk(whole, tmp_path, "waiting", "under-way", "lost", "new")
        waiting, under_way = start(tenant, "waiting"), start(tenant, "under-way")
        approval = tenant.approval(waiting)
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

    (report,) = lines("restore", file, "--replace", env=env)
    open_runs = {run["case_id"]: run["stranded"] for run in report["open_runs"]}
    assert open_runs == {"waiting": False, "under-way": False}

    kept, whole.bus = whole.bus.kept, MemoryBus()
    with listening(mail, port), whole.running():
        assert tenant.run(waiting)["status"] == "WAITING_APPROVAL"
        vote(tenant, approval)
        for run in (waiting, under_way):
            (effect,) = tenant.ended(run)["effects"]
            assert effect["status"] == "unknown" and "restored" in effect["detail"]
        until(lambda: all(whole.portal.call(whole.bus.publish, kept)), "the replay")
        assert len(sql(admin_url, "SELECT FROM gateway.intents")) == 3
        new = start(tenant, "new")
        vote(tenant, tenant.approval(new))
        assert effects(tenant.ended(new)) == ["delivered"]
        until(lambda: not sql(admin_url, OPEN_INTENTS), "every intent to end", 30)
        assert [len(mail.to(case)) for case in cases] == [1, 1, 1, 1]
        assert {each["fault"] for each in tenant.items("api", "/v1/audit/ledgers")} == {None}


def test_a_target_that_can_be_asked_gets_only_what_it_lacks(admin_url, tmp_path, monkeypatch):
    env, file = {"CASEWRIGHT_ADMIN_DATABASE_URL": admin_url}, tmp_path / "backup"
    written = []

    def counted(draft, path, publish=mailbox._publish):
        written.append(path.stem)
        publish(draft, path)

    monkeypatch.setattr(mailbox, "_publish", counted)
    whole = Whole(admin_url, tmp_path / "mailbox")
    with whole.running():
        tenant, cases = desk(whole, tmp_path, "sent", "unsent", "edited")
        runs = [start(tenant, case.id) for case in cases]
        approvals = sent, unsent, edited = [tenant.approval(run) for run in runs]
        lines("backup", file, env=env)
        vote(tenant, sent)
        tenant.ended(runs[0])
    (tmp_path / "mailbox" / f"{edited['approval_id']}-02.eml").touch()

    lines("restore", file, "--replace", env=env)
    with whole.running():
        for approval in approvals:
            vote(tenant, approval)
        ends = [effects(tenant.ended(run)) for run in runs]
    assert ends == [["delivered"], ["delivered"], ["unknown"]]
    assert written == [sent["approval_id"], unsent["approval_id"]]
    assert restored.EDITS_MAX == edits.EDITS_MAX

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


@pytest.mark.parametrize("arguments", [[], ["file", "--mark-only"], ["no-such-file"]])
def test_a_wrong_call_makes_no_home(tmp_path, arguments):
    refusal("restore", *arguments, "--home", tmp_path / "home")
    assert not (tmp_path / "home").exists()
