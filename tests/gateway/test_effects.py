"""Effects, with the mailbox folder as their target."""

import asyncio
from email import message_from_bytes, policy

import pytest

from casewright_contracts.effects import SealedAction
from casewright_contracts.messages import EffectFinished
from casewright_gateway.effects import executor, intents
from casewright_gateway.effects.mail import mailbox
from casewright_gateway.records.store import RecordStore
from tests.gateway.gateway import Gateway, approved, proven
from tests.gateway.library_pack import fees, loan
from tests.support.bench import eventually


async def test_an_approved_mail_is_written_once_however_often_it_is_commanded(gateway):
    await gateway.load(loan("L-1"))
    subject = "Rückgabe =?utf-8?q?x=0ABcc:_eve?= " + "längst fällig " * 9 + "!"
    command = approved(await gateway.read("open_case"), subject=subject, body="Grüße\n")
    await gateway.send(command, command, times=2)
    assert (await gateway.expect(EffectFinished)).outcome == "delivered"

    path = gateway.mailbox / f"{command.approval_id}.eml"
    mail = message_from_bytes(path.read_bytes(), policy=policy.default)
    assert (mail["To"], mail["Subject"], mail["Bcc"]) == ("ada@example.org", subject, None)
    assert mail.get_content().splitlines() == ["Grüße"]
    assert mail["Message-ID"] == f"<{command.approval_id}@localhost>"
    assert mail["Date"].datetime.tzinfo
    assert gateway.mails() == [path.name]

    path.unlink()
    await gateway.upload(b"a change after the delivery")
    assert (await gateway.execute(command)).outcome == "delivered"
    assert gateway.mails() == []


async def test_evidence_that_changed_went_or_appeared_makes_an_effect_stale(gateway):
    await gateway.load(loan("L-1", keys=["ada"]), fees("changes"), fees("goes"), fees("stays"))
    seen = {
        name: await gateway.read("get", kind="fees", value=name)
        for name in ("changes", "goes", "appears", "stays")
    }
    seen["twin"] = await gateway.read("find", kind="case", value="ada")
    loans = [loan("L-1", keys=["ada"]), loan("L-2", keys=["ada"])]
    await gateway.load(*loans, fees("changes", n=2), fees("appears"), fees("stays"), replace=True)

    outcomes = {name: (await gateway.execute(approved(seen[name]))).outcome for name in seen}
    assert outcomes == {**dict.fromkeys(seen, "stale"), "stays": "delivered"}
    assert len(gateway.mails()) == 1


async def test_an_import_under_way_holds_up_the_effect_but_no_read(gateway, monkeypatch):
    await gateway.load(loan("L-1"))
    command = approved(await gateway.read("open_case"))
    written, release, write = asyncio.Event(), asyncio.Event(), RecordStore.write

    async def slowly(*arguments):
        await write(*arguments)
        written.set()
        await release.wait()

    monkeypatch.setattr(RecordStore, "write", slowly)
    importing = asyncio.create_task(gateway.load(loan("L-1", returned=True)))
    await written.wait()
    await gateway.send(command)
    assert (await gateway.read("open_case")).output["version"] == 1
    await asyncio.sleep(0.3)
    release.set()
    await importing

    assert (await gateway.expect(EffectFinished)).outcome == "stale"
    assert gateway.mails() == []


async def test_a_command_that_no_approval_covers_is_parked_and_its_neighbour_runs(gateway):
    good, other = approved(), approved(to="eve@example.org")
    await gateway.send(
        other.model_copy(update={"proof": "k:forged"}),
        good.model_copy(update={"action": other.action}),
        good.model_copy(update={"approval_id": "another"}),
        good.model_copy(update={"tenant_id": "tenant-b"}),
        approved(tenant="tenant-b"),
        proven(SealedAction(text="{}"), "garbled"),
        good,
    )
    await gateway.send(proven(other.action, good.approval_id))

    assert (await gateway.expect(EffectFinished)).approval_id == good.approval_id
    codes = [letter["code"] for letter in gateway.dead_letters]
    assert codes == [*["bad_proof"] * 5, "invalid_action", "approval_reused"]
    assert gateway.mails() == [f"{good.approval_id}.eml"]


async def test_what_cannot_be_sent_fails_and_a_blocked_mailbox_is_retried(gateway):
    for command in (approved(to="a@b.org\nBcc: c@d.org"), approved(channel="pigeon")):
        assert (await gateway.execute(command)).outcome == "failed"

    gateway.mailbox.write_text("A file is in the folder's way.")
    await gateway.send(approved())
    await eventually(lambda: gateway.admin.rows("SELECT 1 FROM intents WHERE attempt > 1"))
    gateway.mailbox.unlink()
    assert (await gateway.expect(EffectFinished)).outcome == "delivered"


@pytest.mark.parametrize("written", [True, False])
async def test_after_a_crash_the_mailbox_is_asked(admin_url, tmp_path, monkeypatch, written):
    gateway, command, stuck = Gateway(admin_url, tmp_path), approved(), asyncio.Event()

    async def never(*_):
        stuck.set()
        await asyncio.Event().wait()

    with monkeypatch.context() as crash:
        crash.setattr(executor, "DRAIN_SECONDS_MAX", 0)
        crash.setattr(intents, "finish", never)
        if not written:
            crash.setattr(mailbox, "_publish", lambda *_: None)
        async with gateway.running():
            await gateway.send(command)
            await stuck.wait()

    before = [path.stat().st_ino for path in tmp_path.glob("*.eml")]
    async with gateway.running():
        assert (await gateway.expect(EffectFinished)).outcome == "delivered"
    (path,) = tmp_path.iterdir()
    assert before == ([path.stat().st_ino] if written else [])
