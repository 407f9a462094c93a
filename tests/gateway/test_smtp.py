"""Effects, with a real SMTP server as their target."""

import asyncio
from contextlib import asynccontextmanager
from email import message_from_bytes, policy

import pytest
from aiosmtpd.smtp import SMTP, AuthResult
from pydantic import ValidationError

from casewright_contracts.messages import EffectFinished
from casewright_gateway import service
from casewright_gateway.effects import executor, intents, smtp
from casewright_gateway.effects.smtp import SmtpServer
from tests.gateway.gateway import Gateway, approved
from tests.gateway.library_pack import loan
from tests.support.bench import KEYS, eventually


class PostOffice:
    """Each list is the script of a stage: replies, `drop`, or events to wait for."""

    def __init__(self):
        self.at_rcpt, self.after_body, self.mails, self.logins = [], [], [], []
        self.held = asyncio.Event()

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return await self._act(self.at_rcpt, server)

    async def handle_DATA(self, server, session, envelope):
        if not (self.after_body and str(self.after_body[0])[0] in "45"):
            self.mails.append(envelope)
        return await self._act(self.after_body, server)

    def authenticate(self, server, session, envelope, mechanism, data):
        self.logins.append((data.login, data.password))
        return AuthResult(success=True)

    async def _act(self, script, server):
        step = script.pop(0) if script else "250 OK"
        if step == "drop":
            server.transport.abort()
        if isinstance(step, asyncio.Event):
            self.held.set()
            await step.wait()
            return "250 OK"
        return step


@pytest.fixture
async def office():
    office = PostOffice()
    options = {"enable_SMTPUTF8": True, "auth_require_tls": False, "hostname": "localhost"}
    server = await asyncio.get_running_loop().create_server(
        lambda: SMTP(office, authenticator=office.authenticate, **options), "127.0.0.1", 0
    )
    office.address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
    yield office
    server.close()


@pytest.fixture
def replica(admin_url, tmp_path, office):
    def make(**settings):
        return Gateway(admin_url, tmp_path, **{"smtp_url": f"smtp://{office.address}", **settings})

    return make


@asynccontextmanager
async def frozen_at(script, office, replica, monkeypatch):
    """A replica that stops renewing its lease in mid-send, and another that takes over."""
    thaw = asyncio.Event()
    script.append(thaw)

    async def nothing(*_):
        pass

    monkeypatch.setattr(intents, "renew", nothing)
    async with replica().running() as first:
        await first.send(approved())
        await office.held.wait()
        second = replica(effect_lease_seconds=3)
        async with second.running():
            yield thaw, lambda: [message.outcome for message in first.heard + second.heard]


async def test_a_mail_arrives_as_approved(replica, office):
    url = f"smtp://desk%40example.org:p%3A%2Fss@{office.address}"
    sender = "Bücherei <desk@example.org>"
    async with replica(smtp_url=url, mail_from=sender).running() as gateway:
        body = "Grüße\n.\n..\nQUIT\n" + "long " * 400 + "end"
        command = approved(to="ada@bücher.example", subject="Fällig", body=body)
        assert (await gateway.execute(command)).outcome == "delivered"
        assert (await gateway.execute(command)).outcome == "delivered"
        assert (await gateway.execute(approved(to="jörg@example.org"))).outcome == "delivered"

    first, second = office.mails
    assert (first.mail_from, first.rcpt_tos) == ("desk@example.org", ["ada@xn--bcher-kva.example"])
    mail = message_from_bytes(first.content, policy=policy.default)
    assert (mail["From"], mail["Subject"]) == (sender, "Fällig")
    assert mail.get_content().splitlines() == body.splitlines()
    assert second.rcpt_tos == ["jörg@example.org"]
    assert "To: jörg@example.org\r\n".encode() in second.content
    assert office.logins[0] == (b"desk@example.org", b"p:/ss")
    assert gateway.mails() == []


async def test_each_answer_of_the_server_has_its_outcome(replica, office, caplog):
    stories = [
        (["450 busy", "drop"], ["451 later"], "delivered", 1),
        (["550 no ada@example.org here"], [], "failed", 0),
        ([], ["554 spam from ada@example.org"], "failed", 0),
        ([], ["drop"], "unknown", 1),
        ([], [asyncio.Event()], "unknown", 1),
    ]
    async with replica(smtp_timeout_seconds=1).running() as gateway:
        for office.at_rcpt, office.after_body, outcome, arrivals in stories:
            office.mails.clear()
            command = approved()
            answer = await gateway.execute(command)
            assert await gateway.execute(command) == answer
            assert (answer.outcome, len(office.mails)) == (outcome, arrivals)
            assert "ada@" not in answer.detail + "".join(
                record.getMessage() for record in caplog.records if "casewright" in record.name
            )


async def test_refusals_for_now_end_as_failed_after_the_retry_period(replica, office):
    office.at_rcpt = ["450 busy"] * 100
    async with replica(effect_retry_for_seconds=0.3).running() as gateway:
        answer = await gateway.execute(approved())
    assert (answer.outcome, office.mails) == ("failed", [])
    assert "450" in answer.detail


async def test_a_password_is_not_sent_in_the_clear_beyond_loopback(replica, office, monkeypatch):
    monkeypatch.setattr(smtp, "_is_loopback", lambda host: False)
    url = f"smtp://desk:secret@{office.address}"
    async with replica(smtp_url=url, effect_retry_for_seconds=0).running() as gateway:
        assert "TLS" in (await gateway.execute(approved())).detail
    assert (office.logins, office.mails) == ([], [])


async def test_a_change_while_the_server_is_talked_to_stops_the_mail(replica, office):
    office.at_rcpt = [go_on := asyncio.Event()]
    async with replica().running() as gateway:
        await gateway.load(loan("L-1"))
        await gateway.send(approved(await gateway.read("open_case")))
        await office.held.wait()
        await gateway.upload(b"the book is back")
        go_on.set()
        assert (await gateway.expect(EffectFinished)).outcome == "stale"
    assert office.mails == []


async def test_a_slow_server_keeps_the_lease_and_a_shutdown_waits_for_it(replica, office):
    office.after_body = [go_on := asyncio.Event()]
    async with replica(effect_lease_seconds=1).running() as first:
        await first.send(approved())
        await office.held.wait()
        async with replica().running() as second:
            await asyncio.sleep(1.3)
        asyncio.get_running_loop().call_later(0.5, go_on.set)
    async with first.running():
        assert (await first.expect(EffectFinished)).outcome == "delivered"
    assert (second.heard, len(office.mails)) == ([], 1)


@pytest.mark.parametrize(
    ("stage", "outcome"), [("at_rcpt", "delivered"), ("after_body", "unknown")]
)
async def test_a_crash_never_doubles_a_mail(replica, office, monkeypatch, stage, outcome):
    monkeypatch.setattr(executor, "DRAIN_SECONDS_MAX", 0)
    getattr(office, stage).append(asyncio.Event())
    async with replica().running() as gateway:
        await gateway.send(approved())
        await office.held.wait()
    async with gateway.running():
        assert (await gateway.expect(EffectFinished)).outcome == outcome
    assert len(office.mails) == 1


async def test_a_process_that_froze_before_the_body_sends_nothing(replica, office, monkeypatch):
    async with frozen_at(office.at_rcpt, office, replica, monkeypatch) as (thaw, outcomes):
        await eventually(outcomes)
        thaw.set()
    assert (outcomes(), len(office.mails)) == (["delivered"], 1)


async def test_a_late_success_turns_unknown_into_delivered(replica, office, monkeypatch):
    async with frozen_at(office.after_body, office, replica, monkeypatch) as (thaw, outcomes):
        assert await eventually(outcomes) == ["unknown"]
        thaw.set()
        await eventually(lambda: "delivered" in outcomes())
    assert len(office.mails) == 1


@pytest.mark.parametrize(
    "setting",
    [
        {"smtp_url": "http://localhost"},
        {"smtp_url": "localhost:25"},
        {"smtp_url": "smtp://user:hunter2/x@localhost"},
        {"smtp_url": "smtp://user@localhost"},
        {"smtp_url": "smtp://localhost:99999"},
        {"mail_from": "nobody"},
    ],
)
def test_bad_mail_settings_are_refused_at_the_start(setting):
    with pytest.raises(ValidationError, match="write it as") as refusal:
        service.Settings(**KEYS, gateway_database_url="postgresql://localhost/x", **setting)
    assert "hunter2" not in str(refusal.value)


def test_the_scheme_and_the_credentials_settle_tls():
    implicit = SmtpServer.parse("smtps://a:b@mail.example")
    assert (implicit.port, implicit.implicit_tls, implicit.start_tls) == (465, True, False)
    assert SmtpServer.parse("smtp://a:b@mail.example:587").start_tls is True
    assert SmtpServer.parse("smtp://a:b@[::1]").start_tls is None
    assert SmtpServer.parse("smtp://mail.example").start_tls is None
