"""The embedded stack with a mail server, a tenant in it, and a reviewer's HTTP client."""

import json
import re
import secrets
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from email import message_from_bytes, policy

import httpx2
from aiosmtpd.controller import Controller

from casewright.client import Client
from casewright_cli.desks.upload import upload_desk
from casewright_cli.servers.process import LOOPBACK, Child, free_port, port_is_free
from casewright_cli.stack.admin import ask, ask_access
from casewright_runtime.roles import Role
from tests.end_to_end.outside import COMPLETE, MISSING, Case, Shell, Tenant, until, write_desk

CASES = (Case("B-1", MISSING), Case("B-2", MISSING), Case("B-3", COMPLETE))
HANDLER = ("read", "investigate", "import", "approve")
REPORT = b"""Harbour master report

Vessel: Sea Lark
Berth: 12, north quay
Date: 14 March 2026
The boat broke from its mooring in a gale and struck the quay wall.
Signed: J. Okafor, harbour master
"""
SETTINGS = {"CASEWRIGHT_QUIET_SECONDS": "0.3"}


class PostOffice:
    def __init__(self):
        self.mails = []
        self.refusals = {}
        """The SMTP reply to give instead of taking a mail, by its approval's id."""

    async def handle_DATA(self, server, session, envelope):
        mail = message_from_bytes(envelope.content, policy=policy.default)
        if refusal := self.refusals.get(mail["Message-ID"].strip("<").partition("@")[0]):
            return refusal
        self.mails.append(mail)
        return "250 OK"


@contextmanager
def running_shop(folder):
    """The example shop's address, and a tools file that sends every tenant's effects there."""
    port = free_port()
    url, argv = f"http://{LOOPBACK}:{port}", ["-m", "casewright_support.example_shop"]
    effects = {
        name: {"tenants": "*", "url": f"{url}/{path}", "outcome_url": f"{url}/outcomes/{{key}}"}
        for name, path in {"issue_refund": "refunds", "change_order": "order-changes"}.items()
    }
    (folder / "tools.yaml").write_text(json.dumps({"effects": effects}))
    shop = Child("shop", [sys.executable, *argv, "--port", str(port)], state_dir=folder)
    shop.start()
    try:
        yield url, folder / "tools.yaml"
    finally:
        shop.stop()


@contextmanager
def running_stack(folder, **env):
    """`casewright up --embedded`, which sends its mail to a real SMTP server."""
    shell, office = Shell(folder), PostOffice()
    smtp = Controller(office, hostname="127.0.0.1", port=free_port(), ready_timeout=60)
    # Below those of `free_port`, or another server may take one of them while `up` starts.
    ports = secrets.SystemRandom().sample(range(12_000, 20_000, 4), 100)
    port = next(first for first in ports if all(port_is_free(first + n) for n in range(4)))
    mail = {
        "CASEWRIGHT_SMTP_URL": f"smtp://127.0.0.1:{smtp.port}",
        "CASEWRIGHT_MAIL_FROM": "The Harbour Desk <desk@example.org>",
        "CASEWRIGHT_UPLOAD_URL": f"http://127.0.0.1:{port + 1}",
    }
    env = {**mail, **SETTINGS, **env}
    shell.omit_bundled_cases()
    up = shell.background("up", "up", "--embedded", "--port", str(port), **env)
    smtp.start()
    try:
        up.start()
        until(lambda: "Open the console" in up.log_tail() or not up.alive(), "`up`", 280)
        assert up.alive(), up.log_tail()
        yield Stack(shell, up, office)
    finally:
        up.stop(60)
        smtp.stop()


class Stack:
    def __init__(self, shell, up, office):
        self.shell = shell
        self.up = up
        self.mails = office.mails
        self.refusals = office.refusals
        self.urls = json.loads((shell.home / "endpoints.json").read_text())

    def new_desk(self):
        tenant_id = f"desk-{secrets.token_hex(4)}"

        async def create(access):
            _, key = await access.create_key(tenant_id, "tests", list(Role))
            return key, await access.webhook_secret(tenant_id)

        return Desk(self, tenant_id, *_aside(ask_access, self.urls["database"], create))

    def sql(self, schema, statement, **parameters):
        """For what only time would bring about. The statement must return rows."""
        return self.work(schema, lambda database: database.rows(statement, **parameters))

    def work(self, schema, with_database):
        return _aside(ask, self.urls["database"], schema, with_database)

    def visitor(self):
        return Visitor(base_url=self.urls["approval"], trust_env=False, timeout=60)


class Desk(Tenant):
    """A tenant. `call`, `investigate`, `approval`, `approve` and `ended` use its API key."""

    def __init__(self, stack, tenant_id, api_key, webhook_secret):
        super().__init__(stack.urls, api_key, webhook_secret)
        self.stack = stack
        self.tenant_id = tenant_id

    def import_cases(self, cases=CASES):
        """Claims of which the MISSING ones lack a "Harbour master report"."""
        folder = self.stack.shell.folder / f"desk-{secrets.token_hex(4)}"
        return self.import_folder(write_desk(folder, cases))

    def import_folder(self, folder):
        with Client(self.urls["api"], self.api_key) as client:
            return upload_desk(client, folder, replace=False)

    def waiting(self, case_id="B-1"):
        """The approval that a new investigation of the case waits for."""
        return self.approval(self.investigate(case_id, "send_after_approval"))

    def mails(self, approval):
        """What the SMTP server has taken for this approval."""
        # An edit's id begins with that of the approval which it replaces.
        start = f"<{approval['approval_id']}@"
        return [mail for mail in self.stack.mails if mail["Message-ID"].startswith(start)]

    def add_reviewer(self, login, roles=HANDLER, **account):
        body = {"name": login.title(), "roles": roles, **account}
        answer = self.call("PUT", "approval", f"/v1/reviewers/{login}", json=body)
        return answer.raise_for_status().json()

    def link(self, login=None, **account):
        """For `owner`, who may do all, or for a login. With `account`, that is saved first."""
        if account:
            self.add_reviewer(login, **account)
        answer = self.call("POST", "approval", "/v1/sign-in-links", json={"login": login})
        return answer.raise_for_status().json()["url"]

    def signed_in(self, login=None, **account):
        """Such as `signed_in()`, or `signed_in("kim", roles=["read"], clearance=["medical"])`."""
        visitor, token = self.stack.visitor(), self.link(login, **account).rpartition("/")[2]
        assert visitor.post("/console/sign-in/link", data={"token": token}).status_code == 303
        return visitor

    def open_console(self, page, login=None, **account):
        """Sign a Playwright page in."""
        page.goto(self.link(login, **account), wait_until="commit")
        page.wait_for_url(lambda url: "/sign-in" not in url)
        return page


class Visitor(httpx2.Client):
    """Keeps cookies as a browser does, and follows no redirect unless told to."""

    def submit(self, path, data=None, **options):
        """Post a form with the session's CSRF token."""
        token = hidden(self.get("/console/account"), "csrf")
        return self.post(path, data={"csrf": token, **(data or {})}, **options)


def hidden(response, name):
    return re.search(rf'name="{name}" value="([^"]*)"', response.text)[1]


def _aside(work, *arguments):
    """Playwright keeps an event loop running in this thread."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work, *arguments).result()
