"""Effects, with a real SMTP server as their target."""

import asyncio
import ssl
from base64 import b64decode
from contextlib import asynccontextmanager
from email import message_from_bytes, policy

import pytest
import trustme
from aiosmtpd.smtp import SMTP, AuthResult
from fastapi import FastAPI, Request
from pydantic import ValidationError

from casewright_cli.operating import server_checks
from casewright_contracts.messages import EffectDelayed, EffectFinished
from casewright_gateway import service
from casewright_gateway.effects import executor, intents
from casewright_gateway.effects.mail import smtp
from casewright_gateway.effects.mail.smtp import SmtpServer
from tests.gateway.gateway import Gateway, approved
from tests.gateway.library_pack import loan
from tests.gateway.own_systems import serving
from tests.support.bench import KEYS, eventually

CLIENT = {"smtp_oauth_client_id": "desk", "smtp_oauth_client_secret": "hunter2"}


class PostOffice:
    """Each list is the script of a stage: replies, `drop`, or events to wait for."""

    def __init__(self):
        self.at_mail, self.at_rcpt, self.after_body, self.mails, self.logins = [], [], [], [], []
        self.held = asyncio.Event()
        self.tls = None

    async def handle_MAIL(self, server, session, envelope, address, options):
        self.greeted_by = session.host_name
        if (reply := await self._act(self.at_mail, server)) == "250 OK":
            envelope.mail_from = address
        return reply

    async def auth_XOAUTH2(self, server, arguments):
        self.logins.append(b64decode(arguments[1]))
        return AuthResult(success=b"revoked" not in self.logins[-1], handled=False)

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
        lambda: SMTP(office, authenticator=office.authenticate, tls_context=office.tls, **options),
        "127.0.0.1",
        0,
    )
    office.address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
    yield office
    server.close()


@pytest.fixture
def replica(admin_url, tmp_path, office):
    def make(**settings):
        usual = {"smtp_url": f"smtp://{office.address}", "mail_from": "desk@example.org"}
        return Gateway(admin_url, tmp_path, **usual | settings)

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


async def test_a_sender_that_is_not_granted_is_held_until_it_is(replica, office):
    command = approved(sender={"name": "Acme", "address": "claims@acme.example"})
    async with replica().running() as gateway:
        await gateway.send(command)
        assert "CASEWRIGHT_MAIL_SENDERS" in (await gateway.expect(EffectDelayed)).detail
    assert office.mails == []

    async with replica(mail_senders=f"{command.tenant_id}=@acme.example").running() as gateway:
        assert (await gateway.execute(command)).outcome == "delivered"
    assert [mail.mail_from for mail in office.mails] == ["claims@acme.example"]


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
        (["550 5.1.1 User unknown in relay recipient table"], [], "failed", 0),
        (["552 5.2.2 The mailbox is over quota"], [], "failed", 0),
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


async def test_a_refusal_of_the_sender_holds_the_mail_beyond_the_retry_period(replica, office):
    refusals = [
        (office.at_mail, "530 5.7.0 Must issue a STARTTLS command first"),
        (office.at_mail, "553 not yours"),
        (office.at_rcpt, "530 who are you"),
        (office.at_rcpt, "554 5.7.1 <ada@example.org>: Relay access denied"),
        (office.after_body, "550 5.4.5 come back tomorrow"),
        (office.after_body, "554 5.2.0 STOREDRV.Submission.Exception:SendAsDeniedException"),
    ]
    async with replica(effect_retry_for_seconds=0).running() as gateway:
        for stage, reply in refusals:
            stage.append(reply)
            assert (await gateway.execute(approved())).outcome == "delivered"
            detail = (await gateway.expect(EffectDelayed)).detail
            assert reply[:3] in detail and "this sender" in detail and "ada@" not in detail
    assert len(office.mails) == len(refusals)


async def test_a_fault_of_the_setup_is_shown_and_a_restart_tries_again(replica, office, admin_url):
    office.at_mail = ["530 5.7.0 Authentication required"]
    async with replica(effect_retry_first_seconds=300).running() as gateway:
        await gateway.send(approved())
        await gateway.expect(EffectDelayed)
        assert "_waiting_for_setup 1.0" in (await gateway.http.get("/metrics")).text
        *_, finding = await server_checks.database(admin_url, "the test's", service.SCHEMA)
        assert finding.status == "failed" and "530 5.7.0" in finding.detail
    async with gateway.running():
        assert (await gateway.expect(EffectFinished)).outcome == "delivered"


async def test_a_relay_with_a_private_certificate_is_used_once_its_ca_is_named(
    replica, office, tmp_path
):
    authority, office.tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(office.tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    async with replica().running() as gateway:
        await gateway.send(approved())
        assert "CASEWRIGHT_SMTP_CA_FILE" in (await gateway.expect(EffectDelayed)).detail
    mended = replica(smtp_ca_file=tmp_path / "ca.pem", smtp_ehlo_name="desk.example.org")
    async with mended.running() as gateway:
        assert (await gateway.expect(EffectFinished)).outcome == "delivered"
    assert office.greeted_by == "desk.example.org"


@pytest.mark.parametrize("grant", ["client_credentials", "refresh_token"])
async def test_an_oauth_token_is_kept_until_the_server_refuses_it(replica, office, grant):
    provider, forms = FastAPI(), []
    answers = [{"error": "invalid_client"}, {"access_token": "revoked"}, {"access_token": "good"}]

    @provider.post("/token")
    async def token(request: Request):
        forms.append(dict(await request.form()))
        return {"expires_in": 3599, **answers.pop(0)}

    async with serving(provider) as url:
        gateway = replica(
            **CLIENT,
            smtp_url=f"smtp://desk%40example.org@{office.address}",
            smtp_oauth_url=f"{url}/token",
            smtp_oauth_refresh_token="again" if grant == "refresh_token" else None,
            effect_retry_for_seconds=0,
        )
        async with gateway.running():
            for _ in range(2):
                assert (await gateway.execute(approved())).outcome == "delivered"
            assert "invalid_client" in (await gateway.expect(EffectDelayed)).detail
    assert [(form["grant_type"], form["client_secret"]) for form in forms] == [
        (grant, "hunter2")
    ] * 3
    assert office.logins[1:] == [b"user=desk@example.org\x01auth=Bearer good\x01\x01"] * 2


async def test_a_link_to_this_machine_does_not_go_to_another(replica, office, monkeypatch):
    monkeypatch.setattr(smtp, "is_this_machine", lambda host: False)
    async with replica().running() as gateway:
        for host, outcome in [("127.0.0.1:8081", "failed"), ("desk.example", "delivered")]:
            answer = await gateway.execute(approved(body=f"Here:\nhttp://{host}/upload/run_1.k.2"))
            assert answer.outcome == outcome


def test_a_mail_server_needs_a_sender():
    with pytest.raises(ValidationError, match="mail_from"):
        service.Settings(**KEYS, gateway_database_url="postgresql://x", smtp_url="smtp://localhost")


async def test_a_password_is_not_sent_in_the_clear_beyond_loopback(replica, office, monkeypatch):
    monkeypatch.setattr(smtp, "is_this_machine", lambda host: False)
    url = f"smtp://desk:secret@{office.address}"
    async with replica(smtp_url=url).running() as gateway:
        await gateway.send(approved())
        assert "TLS" in (await gateway.expect(EffectDelayed)).detail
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
        {**CLIENT, "smtp_oauth_url": "http://login.example/token"},
        {**CLIENT, "smtp_oauth_url": "https://login.example", "smtp_url": "smtp://a:hunter2@b"},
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
