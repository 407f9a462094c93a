"""The gateway reads from a real IMAP server, and from a folder."""

import asyncio
import json
import os
from contextlib import AsyncExitStack

import pytest
import trustme
from fastapi import FastAPI
from pydantic import ValidationError

from casewright_cli.operating import server_checks
from casewright_gateway.mail_in import imap
from casewright_gateway.mail_in.settings import MailInSettings
from casewright_runtime.failures import SetupError
from tests.campaigns.dovecot import PASSWORD, dovecot
from tests.gateway.gateway import Gateway
from tests.gateway.own_systems import serving
from tests.support.bench import TENANT, eventually
from tests.support.mails import mail


@pytest.fixture(scope="module")
def ca_file(tmp_path_factory):
    folder, ca = tmp_path_factory.mktemp("tls"), trustme.CA()
    ca.cert_pem.write_to_path(folder / "ca.pem")
    ca.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    return folder / "ca.pem"


@pytest.fixture(scope="module")
def server(ca_file):
    with dovecot(ca_file.with_name("server.pem")) as running:
        yield running


@pytest.fixture
def user():
    return f"{os.urandom(4).hex()}@example.org"


@pytest.fixture
def reading(admin_url, tmp_path):
    def make(url=None, **more):
        given = {"imap_url": url, "imap_seconds": 0.05, "mail_tenant": TENANT, **more}
        return Gateway(admin_url, tmp_path / "mailbox", **given)

    return make


async def taken(gateway, count, **options):
    async def look():
        found = (await gateway.http.get("/v1/mail?limit=500", **options)).json()["items"]
        return len(found) >= count and found[::-1]

    return await eventually(look, 60)


async def mailbox(gateway, faulty):
    async def look():
        (state,) = (await gateway.http.get("/v1/mailroom")).json()["mailboxes"]
        fault = state["fault"] or ""
        return (faulty in fault if faulty else state["checked_at"] and not fault) and state

    return await eventually(look, 30)


def subjects(mails):
    return [each["subject"] for each in mails]


async def test_each_mail_is_taken_once_by_two_replicas_and_stays_as_it_was(server, user, reading):
    mails = [mail(subject=str(number)) for number in range(20)]
    async with AsyncExitStack() as stack:
        one, _ = [
            await stack.enter_async_context(reading(server.url(user)).running()) for _ in "ab"
        ]
        await asyncio.to_thread(server.deliver, user, *mails, mails[0], mail(subject="last"))
        found = await taken(one, 21)
    assert sorted(subjects(found)) == sorted([*map(str, range(20)), "last"])
    with server.session(user) as client:
        client.select(readonly=True)
        assert len(client.search(None, "UNSEEN UNDELETED")[1][0].split()) == 22


async def test_old_read_mail_is_left_and_a_rebuilt_folder_repeats_nothing(server, user, reading):
    long_ago, mails = '"01-Jan-2020 10:00:00 +0000"', {}

    def fill(client):
        client.create("Claims")
        for name, flags, when in [
            ("old", "\\Seen", long_ago),
            ("unread", "", long_ago),
            ("read", "\\Seen", ""),
        ]:
            client.append("Claims", flags, when, mails.setdefault(name, mail(subject=name)))

    with server.session(user) as client:
        fill(client)
        async with reading(server.url(user, folder="Claims")).running() as gateway:
            assert subjects(await taken(gateway, 2)) == ["unread", "read"]
            assert (await mailbox(gateway, None))["left_out"] == 1
            client.append("Claims", "\\Seen", long_ago, mail(subject="moved in"))
            await taken(gateway, 3)
        client.delete("Claims")
        fill(client)
        client.append("Claims", "", "", mail(subject="new"))
    async with reading(server.url(user, folder="Claims")).running() as gateway:
        assert subjects(await taken(gateway, 4)) == ["unread", "read", "moved in", "new"]


async def test_bad_mail_is_listed_and_holds_up_no_other(server, user, reading, monkeypatch):
    monkeypatch.setattr(imap, "MAIL_BYTES_MAX", 100_000)
    huge = mail("", ("film.mp4", os.urandom(100_000)), subject="huge")
    bomb = b"From: a@b.c\nContent-Type: multipart/mixed; boundary=b\n" + b"\n--b\n\nx" * 2000
    cut = mail("", ("scan.pdf", os.urandom(3000)))[:-500]
    server.deliver(user, huge, bomb, b"\xff\xfe no mail", cut, mail(subject="sound"))
    async with reading(server.url(user)).running() as gateway:
        found = await taken(gateway, 5)
    causes = ["larger than", "1,000 parts", "no mail at all", "cut short"]
    for each, cause in zip(found, causes, strict=False):
        assert (each["state"], each["reason"]) == ("unmatched", "mail_unreadable")
        assert cause in each["problem"]
    assert (found[0]["subject"], found[4]["subject"], found[4]["problem"]) == (
        "huge",
        "sound",
        None,
    )


async def test_a_mailbox_that_is_down_is_shown_and_loses_nothing(server, user, reading):
    server.deliver(user, mail(subject="waited"))
    await asyncio.to_thread(server.stop)
    try:
        async with reading(server.url(user)).running() as gateway:
            await mailbox(gateway, "No mail server answers")
            assert "casewright_mailboxes_failing 1.0" in (await gateway.http.get("/metrics")).text
            await asyncio.to_thread(server.start)
            assert subjects(await taken(gateway, 1)) == ["waited"]
            await mailbox(gateway, None)
    finally:
        server.start()


async def test_mail_is_not_taken_for_a_tenant_that_does_not_exist(server, user, reading):
    server.deliver(user, mail())
    async with reading(server.url(user), mail_tenant="nobody").running() as gateway:
        (row,) = await eventually(
            lambda: gateway.admin.rows("SELECT fault FROM mailboxes WHERE fault > ''")
        )
        assert "There is no tenant nobody" in row.fault
        assert not await gateway.admin.rows("SELECT 1 FROM mails")


async def test_doctor_names_what_is_wrong(server, user, ca_file, monkeypatch):
    secure = (
        server.url(user).replace("imap:", "imaps:").replace(str(server.port), str(server.tls_port))
    )
    for url, ca, said in [
        (server.url(user, "wrong-password"), "", "refuses the login"),
        (server.url(user, folder="Nowhere"), "", "no such folder"),
        (secure, "", "TLS with 127.0.0.1"),
        (secure, ca_file, "opens"),
        (server.url(user), ca_file, "opens"),
    ]:
        monkeypatch.setenv("CASEWRIGHT_IMAP_URL", url)
        monkeypatch.setenv("CASEWRIGHT_IMAP_CA_FILE", str(ca))
        (finding,) = await server_checks.mailboxes()
        assert said in finding.detail
        assert "wrong-password" not in finding.detail


def test_no_login_goes_to_another_machine_without_tls(monkeypatch):
    monkeypatch.setattr(imap, "is_loopback", lambda host: False)
    with dovecot() as plain, pytest.raises(imap.MailboxFault, match="no STARTTLS"):
        imap.ImapFolder(imap.ImapAccount.parse(TENANT, plain.url("desk")), None)


async def test_each_tenant_has_its_mailbox_by_password_or_oauth(
    server, reading, tmp_path, monkeypatch
):
    monkeypatch.setenv("MAIL_PASSWORD", PASSWORD)
    provider = FastAPI()
    provider.post("/token")(lambda: {"access_token": PASSWORD, "expires_in": 3599})
    async with serving(provider) as url:
        oauth = {"url": f"{url}/token", "client_id": "desk", "client_secret": "${MAIL_PASSWORD}"}
        listed = {
            TENANT: {"url": server.url("a@example.org", ""), "password": "${MAIL_PASSWORD}"},
            "tenant-b": {"url": server.url("b@example.org", ""), "oauth": oauth},
        }
        (file := tmp_path / "mailboxes.yaml").write_text(json.dumps({"mailboxes": listed}))
        for name in "ab":
            server.deliver(f"{name}@example.org", mail(subject=name))
        async with reading(mailboxes_file=file).running() as gateway:
            other = await gateway.headers("tenant-b")
            (of_a,), (of_b,) = await taken(gateway, 1), await taken(gateway, 1, headers=other)
            assert subjects([of_a, of_b]) == ["a", "b"]
            assert (await gateway.http.get(f"/v1/mail/{of_b['mail_id']}")).status_code == 404


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("acme: {url: 'pop3://a:hush@b'}", "2.*write it as imaps://"),
        ("acme: {url: 'imaps://a@b'}", "either a password or `oauth`"),
        ("acme: {url: 'imaps://a@b', password: '${UNSET_HERE}'}", "UNSET_HERE is not set"),
        ("acme: {url: 'imaps://a@b', pasword: hush}", "pasword"),
    ],
)
def test_a_fault_in_the_file_of_mailboxes_is_named(tmp_path, text, fault):
    (file := tmp_path / "mailboxes.yaml").write_text(f"mailboxes:\n  {text}")
    with pytest.raises(SetupError, match=fault) as raised:
        MailInSettings(mailboxes_file=file).accounts()
    assert "hush" not in str(raised.value)


def test_a_url_with_no_way_to_log_in_is_refused():
    with pytest.raises(ValidationError, match="give it a password"):
        MailInSettings(imap_url="imaps://desk@example.org")


async def test_a_dropped_file_is_taken_and_put_away(reading, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    (inbox / "reply.eml").write_bytes(mail(subject="dropped"))
    (inbox / "scan.pdf").write_bytes(b"%PDF-1.4")
    (inbox / ".hidden").write_bytes(mail())
    async with reading(inbox=inbox).running() as gateway:
        assert sorted(subjects(await taken(gateway, 2))) == ["dropped", "scan.pdf"]
        await eventually(lambda: len(list(inbox.glob("taken/*"))) == 2)
    assert sorted(each.name for each in inbox.iterdir()) == [".hidden", "taken"]
