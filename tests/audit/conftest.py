import json
import secrets
from hashlib import sha256

import pytest
from typer.testing import CliRunner

from casewright_cli.command_line import build_app
from casewright_cli.stack.admin import ask, ask_access
from casewright_runtime.memory_bus import MemoryBus
from casewright_runtime.roles import Role
from casewright_runtime.signing import KeyRing
from tests.end_to_end.outside import Tenant, until, write_desk
from tests.support.bench import KEYS
from tests.support.databases import new_database, sql
from tests.support.whole import Whole, import_desk

LEDGER_KEY = KeyRing.parse(KEYS["key_ledger"])


class Tape(MemoryBus):
    """Keeps all that was published, to be played again."""

    def __init__(self):
        super().__init__()
        self.packets = []

    async def publish(self, packets):
        self.packets += packets
        return await super().publish(packets)


class Desk(Tenant):
    """A new tenant, with its commands run in this process."""

    def __init__(self, whole, folder):
        self.whole, self.folder, self.id = whole, folder, f"desk-{secrets.token_hex(4)}"
        self.key_id, key = self.new_key(*Role)
        secret = ask_access(whole.admin_url, lambda access: access.webhook_secret(self.id))
        super().__init__(whole.urls, key, secret)

    def new_key(self, *roles):
        url = self.whole.admin_url
        return ask_access(url, lambda a: a.create_key(self.id, "test", roles), LEDGER_KEY)

    def load(self, *cases):
        folder = write_desk(self.folder / secrets.token_hex(4), cases)
        import_desk(self, folder)
        return folder

    def upload(self, case_id, content, name="note.txt"):
        path = f"/v1/cases/{case_id}/documents"
        self.call("POST", "gateway", path, files={"file": (name, content)}).raise_for_status()
        return sha256(content).hexdigest()

    def command(self, *arguments, key=None, as_json=True):
        where = "--url", self.urls["api"], "--api-key", key or self.api_key
        home = "--home", str(self.folder / "home")
        return CliRunner().invoke(
            build_app(), [*map(str, arguments), *where, *home, *["--json"] * as_json]
        )

    def json(self, *arguments):
        done = self.command(*arguments)
        assert done.exit_code == 0, (done.exception, done.output)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def text(self, *arguments):
        done = self.command(*arguments, as_json=False)
        assert done.exit_code == 0, (done.exception, done.output)
        return " ".join(done.stdout.split())

    def faults(self, *arguments):
        done = self.command("audit", "verify", *arguments)
        broken = json.loads(done.stdout)["broken"]
        assert bool(done.exit_code) == bool(broken)
        return {each["run_id"]: each["fault"] for each in broken}

    def sql(self, statement):
        return sql(self.whole.admin_url, statement, script=";" in statement)

    def delivered(self, case_id, **headers):
        run = self.investigate(case_id, "send_after_approval", **headers)
        self.approve(run)
        run = self.ended(run)
        assert run["stop_reason"] == "effects_delivered"
        return run

    def mails(self, run):
        return list(self.whole.mailbox.glob(f"*{run['effects'][0]['approval_id']}*"))

    def replay_all(self):
        """Every internal message of this tenant once more, after the inboxes have forgotten."""
        self.settle()
        self.sql("; ".join(f"DELETE FROM {s}.inbox" for s in _SCHEMAS))
        bus = self.whole.bus
        ours = [p for p in bus.packets if self.id.encode() in p.value and ".internal." in p.topic]
        assert len(ours) > 5
        assert all(self.whole.portal.call(bus.publish, ours))
        self.settle()

    def settle(self):
        waiting = " UNION ALL ".join(f"SELECT 1 FROM {s}.outbox" for s in _SCHEMAS)
        until(lambda: not self.sql(waiting), "the outboxes to empty")

    def ask_database(self, schema, question, key=LEDGER_KEY):
        return ask(self.whole.admin_url, schema, question, key)


_SCHEMAS = ("orchestrator", "gateway", "approval")


@pytest.fixture(scope="module")
def whole(postgres, tmp_path_factory):
    url = new_database(postgres)
    mailbox = tmp_path_factory.mktemp("mailbox")
    with Whole(url, mailbox, Tape()).running() as running:
        running.mailbox = mailbox
        yield running


@pytest.fixture
def desk(whole, tmp_path):
    return Desk(whole, tmp_path)


@pytest.fixture
def other_desk(whole, tmp_path):
    return Desk(whole, tmp_path)
