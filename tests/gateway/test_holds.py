"""A stop or a cancel holds what has not passed its point of no return. No queue holds another."""

import asyncio

import pytest

from casewright_contracts.effects import UNDER_WAY, SealedAction, proof_subject
from casewright_contracts.messages import EffectDelayed, EffectFinished
from tests.gateway.gateway import approved
from tests.gateway.test_http_effects import SILENCE, declared, fine, till
from tests.gateway.test_smtp import office, replica
from tests.support.bench import PROOF_KEY, TENANT, eventually

__all__ = ["declared", "office", "replica", "till"]

LIFT = "DELETE FROM access.revocations RETURNING 1"


async def revoke(gateway, kind="stop", name="", tenant=""):
    insert = "INSERT INTO access.revocations VALUES (:kind, :name, :tenant) RETURNING 1"
    await gateway.admin.rows(insert, kind=kind, name=name, tenant=tenant)


async def cancel(gateway, command):
    """As the orchestrator does it."""
    insert = "INSERT INTO access.cancellations VALUES (:id) RETURNING 1"
    await gateway.admin.rows(insert, id=command.run_id)
    await gateway.send(command)


async def told(gateway, words):
    def details():
        return [each.detail for each in gateway.heard if isinstance(each, EffectDelayed)]

    await eventually(lambda: any(words in detail for detail in details()))


def changed(command, **changes):
    action = SealedAction.of(command.action.open().model_copy(update=changes))
    tenant = action.open().tenant_id
    proof = PROOF_KEY.sign(proof_subject(tenant, command.approval_id, action.digest))
    return command.model_copy(update={"tenant_id": tenant, "action": action, "proof": proof})


@pytest.mark.parametrize(
    "what", [("stop", "", TENANT), ("tenant", TENANT, ""), ("tool", "send_reminder", "")]
)
async def test_a_revocation_holds_a_mail_that_is_about_to_go(replica, office, what):
    office.at_rcpt = [go_on := asyncio.Event()]
    async with replica(effect_retry_for_seconds=0).running() as gateway:
        await gateway.send(approved())
        await office.held.wait()
        await revoke(gateway, *what)
        go_on.set()
        await told(gateway, "emergency stop")
        unbound = changed(approved(to="bo@example.org"), tenant_id="tenant-b", type="another")
        assert (await gateway.execute(unbound)).outcome == "delivered"
        assert [mail.rcpt_tos for mail in office.mails] == [["bo@example.org"]]

        await gateway.admin.rows(LIFT)
        assert (await gateway.expect(EffectFinished)).outcome == "delivered"
    assert len(office.mails) == 2


async def test_a_stop_holds_a_request_that_waits_to_be_retried(declared, till):
    till.script([429], [404])
    async with declared(effect_retry_for_seconds=2) as gateway:
        await gateway.send(fine())
        await told(gateway, "429")
        await revoke(gateway)
        await told(gateway, "emergency stop")
        till.script([429, 201], [404])
        await asyncio.sleep(2)
        assert till.posts == []
        await gateway.admin.rows(LIFT)
        assert (await gateway.expect(EffectFinished)).outcome == "delivered"


@pytest.mark.parametrize("status", [401, 429, 503])
async def test_a_cancel_ends_a_request_that_waits_and_frees_its_key(declared, till, status):
    till.script([status], [404])
    async with declared(effect_retry_first_seconds=60) as gateway:
        await gateway.send(command := fine(once="O-1"))
        await told(gateway, str(status))
        await cancel(gateway, command)
        assert (await gateway.expect(EffectFinished)).outcome == "stale"
        till.script([201], [404])
        again = fine(once="O-1").model_copy(update={"run_id": "run-2"})
        assert (await gateway.execute(again)).outcome == "delivered"
    assert len(till.posts) == 1


async def test_a_cancelled_request_that_went_unanswered_is_unknown_and_not_repeated(declared, till):
    till.script([SILENCE, 201], [404])
    async with declared(effect_retry_first_seconds=60) as gateway:
        await gateway.send(command := fine())
        await told(gateway, "in time")
        await cancel(gateway, command)
        assert (await gateway.expect(EffectFinished)).outcome == "unknown"
    assert len(till.posts) == 1


async def test_a_cancel_wins_while_the_server_hangs_before_the_body(replica, office):
    office.at_rcpt = [go_on := asyncio.Event()]
    async with replica().running() as gateway:
        await gateway.send(command := approved())
        await office.held.wait()
        await cancel(gateway, command)
        assert (await gateway.expect(EffectFinished)).outcome == "stale"
        go_on.set()
    assert office.mails == []


async def test_a_cancel_after_the_body_is_told_that_it_is_too_late(replica, office):
    office.after_body = [go_on := asyncio.Event()]
    async with replica().running() as gateway:
        await gateway.send(command := approved())
        await office.held.wait()
        await cancel(gateway, command)
        await told(gateway, UNDER_WAY)
        go_on.set()
        assert (await gateway.expect(EffectFinished)).outcome == "delivered"


async def test_a_server_that_hangs_holds_up_no_other_target_or_tenant(declared, till, office):
    office.at_rcpt = [go_on := asyncio.Event()] * 4
    mail = {"smtp_url": f"smtp://{office.address}", "mail_from": "desk@example.org"}
    async with declared(**mail) as gateway:
        await gateway.send(*(approved() for _ in range(8)))
        await eventually(lambda: not office.at_rcpt)
        for command in (fine(), changed(approved(), tenant_id="tenant-b")):
            assert (await gateway.execute(command)).approval_id == command.approval_id
        assert len(office.mails) == 1
        go_on.set()
        await eventually(lambda: len(office.mails) == 9)


async def test_a_command_from_before_a_restore_is_dropped_and_its_repeat_is_not(gateway):
    mark = "INSERT INTO restores (runs_before, doubt, last_run) VALUES ('run_z', 'restored', :run)"
    forgotten = approved()
    await gateway.admin.rows(f"{mark} RETURNING 1", run=forgotten.run_id)
    await gateway.send(forgotten)

    async def taken():
        return await gateway.admin.rows("SELECT FROM inbox")

    await eventually(taken)
    assert not await gateway.admin.rows("SELECT FROM intents")

    await gateway.admin.rows("UPDATE restores SET runs_before = 'run_0' RETURNING 1")
    assert (await gateway.execute(forgotten)).outcome == "delivered"
