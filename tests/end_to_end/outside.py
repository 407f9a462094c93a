"""What the world outside has: the installed command, an HTTP client and a desk folder."""

import json
import os
import secrets
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import httpx2
from standardwebhooks import Webhook

from casewright_cli.servers.process import Child

CASEWRIGHT = Path(sys.executable).with_name("casewright")
SERVICES = ("orchestrator", "agent-worker", "tool-gateway", "approval")
DEV_KEY = "caseops-local-dev-key"
PATIENCE_SECONDS = 120

http = httpx2.Client(trust_env=False, timeout=60, limits=httpx2.Limits(max_keepalive_connections=0))


def until(look, what, seconds=PATIENCE_SECONDS):
    """Poll until `look()` gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, f"Waited {seconds} s in vain for {what}."
        time.sleep(0.1)
    return found


def is_ready(url):
    try:
        return http.get(f"{url}/readyz").is_success
    except httpx2.TransportError:
        return False


class Shell:
    """Runs `casewright` on a home of its own, with none of the developer's settings."""

    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "home"
        self.env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("CASEWRIGHT_") or name.startswith("CASEWRIGHT_CACHE")
        } | {"CASEWRIGHT_HOME": str(self.home), "COLUMNS": "200", "NO_COLOR": "1"}

    def run(self, *arguments, exit_code=0, **env):
        done = subprocess.run(
            [CASEWRIGHT, *arguments],
            env=self.env | env,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == exit_code, done.stderr + done.stdout
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *arguments, **env):
        lines = self.run(*arguments, "--json", **env).stdout.splitlines()
        return [json.loads(line) for line in lines]

    def omit_bundled_cases(self):
        """For a test that brings its own: reading their photo takes `up` several seconds."""
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.home / "bundled-claims").touch()
        (self.home / "bundled-claims.tenant-samples").touch()

    def background(self, name, *arguments, **env):
        """Not started yet. It ends with the tests, even if they are killed."""
        argv = [CASEWRIGHT, *arguments]
        return Child(name, argv, state_dir=self.folder, env=self.env | env, cwd=self.folder)


class Tenant:
    """One tenant's use of the HTTP API."""

    def __init__(self, urls, api_key, webhook_secret=None):
        self.urls = urls
        self.api_key = api_key
        self.webhook_secret = webhook_secret

    def call(self, method, service, path, headers=None, **options):
        headers = {"X-API-Key": self.api_key, **(headers or {})}
        return http.request(method, self.urls[service] + path, headers=headers, **options)

    def items(self, service, path, **query):
        found = []
        while True:
            page = self.call("GET", service, path, params=query).raise_for_status().json()
            found += page["items"]
            if not page["next"]:
                return found
            query["cursor"] = page["next"]

    def ask(self, case_id, action="draft", **headers):
        return self.call(
            "POST",
            "api",
            f"/v1/cases/{case_id}/investigations",
            headers={"Idempotency-Key": secrets.token_hex(8), **headers},
            json={"notification_action": action},
        )

    def investigate(self, case_id, action="draft", **headers):
        """The run, once it has stopped or begun to wait."""
        run = self.ask(case_id, action, **headers).raise_for_status().json()
        return self.once(run, lambda now: now["status"] != "RUNNING")

    def run(self, run):
        return self.call("GET", "api", f"/v1/runs/{run['run_id']}").raise_for_status().json()

    def once(self, run, holds):
        return until(lambda: holds(now := self.run(run)) and now, f"the run of {run['case_id']}")

    def ended(self, run):
        return self.once(run, lambda now: now["status"] not in ("RUNNING", "WAITING_APPROVAL"))

    def ledger(self, run):
        return self.items("api", f"/v1/runs/{run['run_id']}/ledger")

    def approval(self, run):
        def listed():
            return self.items("approval", "/v1/approvals", run_id=run["run_id"])

        (approval,) = until(listed, f"the approval of {run['case_id']}")
        return approval

    def decide(self, approval, decision="approve", secret=None):
        """By a signed web hook, with no API key."""
        data = {name: approval[name] for name in ("approval_id", "digest")}
        data |= {"decision": decision, "reviewer": "robin", "reason": "Checked."}
        body = json.dumps({"type": "approval.decided", "data": data})
        message_id, now = f"msg_{secrets.token_hex(8)}", datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": Webhook(secret or self.webhook_secret).sign(message_id, now, body),
        }
        url = f"{self.urls['approval']}/v1/webhooks/approvals"
        return http.post(url, content=body, headers=headers)

    def approve(self, run):
        self.decide(self.approval(run)).raise_for_status()


def decision(run):
    return run["result"]["decision"]["code"]


def effects(run):
    return [effect["status"] for effect in run["effects"]]


MISSING, COMPLETE, CLOSED = "MISSING_REQUIRED_DOCUMENTS", "DOCUMENTS_COMPLETE", "CASE_CLOSED"

CONTENTS = ("Quillfeather", "quillfeather", "PLATE", "Harbour master", "HARBOUR_REPORT")
"""Words that only the cases of `write_desk` hold, and the letters about them."""

_POLICIES = """
- id: boat
  version: "1"
  effective_from: 2026-01-01
  required_documents:
    - {code: LOSS_STATEMENT, name: Loss statement}
    - {code: HARBOUR_REPORT, name: Harbour master report}
"""


class Case(NamedTuple):
    id: str
    decision: str

    @property
    def email(self):
        return f"quillfeather.{self.id.lower()}@example.com"


def write_desk(folder, cases):
    """A desk whose cases each deserve their `decision`, and each have an address of their own."""
    rows = [
        "case_id,status,policy_id,incident_date,claimant,claimant_email,insured_ref,"
        "received_documents"
    ]
    for number, case in enumerate(cases):
        status = "closed" if case.decision == CLOSED else "open"
        received = "LOSS_STATEMENT" + (";HARBOUR_REPORT" if case.decision == COMPLETE else "")
        rows.append(
            f"{case.id},{status},boat,2026-03-14,Ada Quillfeather,{case.email},"
            f"PLATE{number},{received}"
        )
    folder.mkdir()
    (folder / "cases.csv").write_text("\n".join(rows) + "\n")
    (folder / "policies.yaml").write_text(_POLICIES)
    return folder
