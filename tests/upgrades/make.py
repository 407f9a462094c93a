"""Stores a database and its messages in flight, with a run waiting at each kind of step.

    .venv/bin/python -m tests.upgrades.make NAME            with this checkout's code
    .venv/bin/python -m tests.upgrades.make NAME COMMIT     with that commit's, and its own script

Make one for each release, and never make a released one again. Its keys are only for tests.
"""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from casewright_cli.servers.postgres import Postgres
from casewright_contracts import topics
from casewright_gateway.documents.texts import Texts
from casewright_gateway.effects.mail.mailbox import Mailbox
from casewright_runtime.memory_bus import MemoryBus
from tests.end_to_end.outside import Case, effects, until, write_desk
from tests.support.bench import KEYS
from tests.support.databases import sql
from tests.support.whole import Whole, held_clock, import_desk, start, vote

ROOT = Path(__file__).parents[2]
FIXTURES = Path(__file__).with_name("fixtures")
TEST_KEYS = {name: f"test:only-for-tests-and-known-to-all-{name}" for name in KEYS}

# Each case is named after what its run waits for. These wait for a message that is in flight.
BEFORE_APPROVAL = {
    "opening": ("workflow", lambda m: m["type"] == "call_tool"),
    "plan": ("workflow", lambda m: m["type"] == "request_plan"),
    "proposal": ("workflow", lambda m: m["type"] == "plan_proposed"),
    "read": ("workflow", lambda m: m["type"] == "call_tool" and m["call"]["tool"] != "open_case"),
    "observation": (
        "workflow",
        lambda m: m["type"] == "tool_observed" and m["observation"]["call"]["tool"] != "open_case",
    ),
    "model-grant": ("agent", lambda m: m.get("grant")),
    "model-answer": ("agent", lambda m: m.get("spent")),
    "team-children": ("team", lambda m: m["type"] == "request_plan" and m["agent"] != "root"),
    "approval-request": ("workflow", lambda m: m["type"] == "request_approval"),
}
AFTER_APPROVAL = {
    "decision": "approval_decided",
    "effect-commanded": "execute_effect",
    "effect-finished": "effect_finished",
}
IN_THE_GATEWAY = ("intent-begun", "intent-sent", "in-doubt")
OTHERS = ("finished", "approval-pending", "awaiting-files", "unsent", "queued")


class HoldingBus(MemoryBus):
    """From the first message that `holds`, it keeps back all messages of that run."""

    def __init__(self):
        super().__init__()
        self.holds = None
        self.is_down = False
        self.held_runs = set()
        self.in_flight = []

    async def publish(self, packets):
        if self.is_down:
            return [False] * len(packets)
        held = [self._keeps(packet) for packet in packets]
        safe = iter(await super().publish([p for p, h in zip(packets, held, strict=True) if not h]))
        return [is_held or next(safe) for is_held in held]

    def _keeps(self, packet):
        message = {} if packet.topic in topics.PUBLIC else json.loads(packet.value)["message"]
        if not (run_id := message.get("run_id")):
            return False
        if run_id not in self.held_runs and self.holds and self.holds(message):
            self.held_runs.add(run_id)
            self.holds = None
        if run_id in self.held_runs:
            self.in_flight.append(packet)
        return run_id in self.held_runs


def interrupted(reached):
    """Stops the mail of each case of IN_THE_GATEWAY at its place."""
    deliver = Mailbox.deliver

    async def until_its_place(self, key, action, commit):
        kind = next((k for k in IN_THE_GATEWAY if Case(k, "").email in str(action)), None)
        result = await (commit() if kind == "intent-begun" else deliver(self, key, action, commit))
        reached.add(kind)
        if kind == "in-doubt":
            raise ConnectionError
        return await asyncio.Future() if kind else result

    async def cannot_say(self, key):
        return "cannot_say"

    return patch.multiple(Mailbox, deliver=until_its_place, recall=cannot_say)


def play(whole, folder):
    """Returns the tenant of each case."""
    bus, tenants, reached = whole.bus, {}, set()

    def desk(name, kinds, settings=""):
        tenant, made = whole.tenant(name), write_desk(folder / name, [Case(k, "") for k in kinds])
        if settings:
            (made / "desk.yaml").write_text(settings)
        import_desk(tenant, made)
        tenants.update(dict.fromkeys(kinds, name))
        return tenant

    def approved(tenant, kind):
        run = start(tenant, kind)
        vote(tenant, tenant.approval(run))
        return run

    def held(run):
        until(lambda: run["run_id"] in bus.held_runs, f"the message of {run['case_id']}", 30)

    ours = desk("ours", [*BEFORE_APPROVAL, *AFTER_APPROVAL, *IN_THE_GATEWAY, *OTHERS])
    ours.ended(approved(ours, "finished"))
    ours.approval(start(ours, "approval-pending"))
    strict = desk("strict", ["one-vote-of-two"])
    rules = {"never_the_requester": False, "rules": [{"name": "two", "approvers": 2}]}
    strict.call("PUT", "approval", "/v1/approval-rules", json=rules).raise_for_status()
    approved(strict, "one-vote-of-two")
    schedule = "follow_up: {remind_after: [30 seconds], escalate_after: 30 days}"
    chasing = desk("chasing", ["reminder-due"], schedule)
    chasing.ended(approved(chasing, "reminder-due"))
    for kind, (mode, holds) in BEFORE_APPROVAL.items():
        bus.holds = holds
        held(start(ours, kind, mode=mode))
    for kind, message_type in AFTER_APPROVAL.items():
        bus.holds = lambda m, wanted=message_type: m["type"] == wanted
        held(approved(ours, kind))
    with interrupted(reached):
        runs = {kind: approved(ours, kind) for kind in IN_THE_GATEWAY}
        until(lambda: reached >= set(IN_THE_GATEWAY), "the mails to be begun")
        ours.once(runs["in-doubt"], lambda run: effects(run) == ["unknown"])

    note = {"file": ("note.txt", b"Dear desk, the weather is fine.")}
    path = "/v1/cases/awaiting-files/documents"
    ours.call("POST", "gateway", path, files=note).raise_for_status()
    start(ours, "awaiting-files")
    awaiting = "SELECT FROM orchestrator.runs WHERE phase = 'queued' AND wake_at IS NOT NULL"
    until(lambda: sql(whole.admin_url, awaiting), "the run to await its files", 30)

    unsent = ours.approval(start(ours, "unsent"))
    bus.is_down = True
    vote(ours, unsent)
    whole.settings["orchestrator"].runs_at_once = 0
    start(ours, "queued")
    return tenants


def dump(postgres):
    folder = Path(sql(postgres.url, "SELECT setting FROM pg_config WHERE name = 'BINDIR'")[0][0])
    options = ["--inserts", "--no-owner", "--no-privileges", "--dbname", postgres.url]
    text = subprocess.check_output([folder / "pg_dump", *options], text=True)
    # Without what only psql, or only some versions of PostgreSQL, understand.
    dropped = ("--", "\\restrict", "\\unrestrict", "SET transaction_timeout")
    return "".join(
        f"{line}\n" for line in text.split("\n") if line and not line.startswith(dropped)
    )


async def _no_file(*_):
    return None


def make(name, folder):
    with (
        Postgres(folder / "postgres") as postgres,
        held_clock(datetime.now(UTC)) as clock,
        patch.object(Texts, "claim", _no_file),
        patch("casewright_gateway.effects.executor.DRAIN_SECONDS_MAX", 0),
        Whole(postgres.url, folder / "mailbox", HoldingBus(), TEST_KEYS).running() as whole,
    ):
        tenants = play(whole, folder)
        database = dump(postgres)
        assert not whole.dead_letters, whole.dead_letters
        rest = {
            "made_at": clock.now().isoformat(),
            "keys": TEST_KEYS,
            "tenants": tenants,
            "mailbox": {f.name: f.read_text() for f in sorted((folder / "mailbox").glob("*.eml"))},
            "in_flight": [
                {
                    "topic": packet.topic,
                    "key": packet.key.decode(),
                    "value": packet.value.decode(),
                    "headers": {name: value.decode() for name, value in packet.headers.items()},
                }
                for packet in whole.bus.in_flight
            ],
        }
    (FIXTURES / f"{name}.sql").write_text(database)
    (FIXTURES / f"{name}.json").write_text(json.dumps(rest, indent=1) + "\n")
    print(f"{name}: {len(tenants)} cases, by {Path(topics.__file__).parents[4]}")


def make_with(commit, name, folder):
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    (folder / "tests" / "__init__.py").touch()  # Or this checkout's package would be found first.
    sources = os.pathsep.join(map(str, [*folder.glob("*/src"), *folder.glob("*/*/src")]))
    command = [sys.executable, "-m", "tests.upgrades.make", name]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": sources}, cwd=folder, check=True)
    for made in (folder / FIXTURES.relative_to(ROOT)).glob(f"{name}.*"):
        shutil.copy(made, FIXTURES)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with TemporaryDirectory() as temporary:
        if len(sys.argv) == 3:
            make_with(sys.argv[2], sys.argv[1], Path(temporary))
        else:
            make(sys.argv[1], Path(temporary))
