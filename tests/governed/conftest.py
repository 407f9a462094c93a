import json
import os
import secrets
import sys
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

import pytest

from tests.audit.conftest import Desk, Tape
from tests.end_to_end.outside import until
from tests.governed import crm, library
from tests.support.databases import new_database
from tests.support.model_servers import ANTHROPIC, KEY
from tests.support.whole import Whole, held_clock, start, vote

EXAMPLE = Path(__file__).parents[2] / "examples" / "own-agent"


class Office(Desk):
    def put(self, case_id, pack=crm, **fields):
        body = {"pack": pack.__name__, "fields": fields}
        self.call("PUT", "gateway", f"/v1/cases/{case_id}", json=body).raise_for_status()

    def begin(self, *replies, **options):
        """A run of a new case, once it has stopped or begun to wait."""
        self.put(case_id := secrets.token_hex(4), prompt=json.dumps(replies))
        return self.at_rest(start(self, case_id, **options))

    def at_rest(self, run):
        return self.once(run, lambda now: now["status"] != "RUNNING")

    def pending(self, run, other_than=None):
        def look():
            found = self.items("approval", "/v1/approvals", run_id=run["run_id"], status="pending")
            return [each for each in found if each["approval_id"] != other_than]

        (approval,) = until(look, "an approval")
        return approval

    def answer(self, run, decision="approve"):
        """Decide the write that waits. The run, once it has stopped or waits for another."""
        vote(self, approval := self.pending(run), decision=decision)

        def has_moved(now):
            waits = [each["approval_id"] for each in now["effects"] if each["status"] == "pending"]
            return now["status"] != "RUNNING" and waits != [approval["approval_id"]]

        return self.once(run, has_moved)

    def standing(self, run):
        found = self.call("GET", "api", f"/v1/follow-ups/{run['case_id']}").json()
        return found["state"], [item["reason"] for item in found["open_items"]]

    def act(self, run, verb, **body):
        path = f"/v1/runs/{run['run_id']}/{verb}"
        return self.call("POST", "api", path, json=body or None).raise_for_status().json()

    def replays(self):
        return {(each["verdict"], each["reason"]) for each in self.json("replay", "--all")}


@pytest.fixture(scope="module")
def whole(postgres, tmp_path_factory):
    stack = Whole(new_database(postgres), tmp_path_factory.mktemp("mail"), Tape())
    packs = f"{crm.__name__}, {library.__name__}, crm"
    with (
        patch.dict(os.environ, CASEWRIGHT_PACKS=packs, ANTHROPIC_API_KEY=KEY),
        patch.object(sys, "path", [*sys.path, str(EXAMPLE)]),
        held_clock(datetime.now(UTC)) as stack.clock,
        stack.running(),
    ):
        # The example's own client would call the provider. The worker's calls the test double.
        sys.modules["crm"].agent.model = ANTHROPIC
        yield stack


@pytest.fixture
def office(whole, tmp_path):
    for record in (crm.done, crm.asked, crm.may_answer, library.happened, whole.model.requests):
        record.clear()
    return Office(whole, tmp_path)
