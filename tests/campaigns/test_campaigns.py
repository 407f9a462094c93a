import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.campaigns.__main__ import table
from tests.campaigns.catalogue import CAMPAIGNS, Report
from tests.campaigns.checks import Failed, reconcile

ROOT = Path(__file__).parents[2]


def campaigns(*arguments, **env):
    return subprocess.run(
        [sys.executable, "-m", "tests.campaigns", *arguments],
        cwd=ROOT,
        env=os.environ | env,
        capture_output=True,
        text=True,
    )


@pytest.mark.timeout(600)
def test_the_quick_selection_passes_whatever_the_callers_settings():
    done = campaigns("--quick", "--json", CASEWRIGHT_APPROVAL_WEBHOOK_URL="not a URL")
    reports = {each["campaign"]: each for each in map(json.loads, done.stdout.splitlines())}
    assert done.returncode == 0, ([each["failure"] for each in reports.values()], done.stderr)
    assert list(reports) == [name for name, campaign in CAMPAIGNS.items() if campaign.quick]
    assert reports["crash-after-effect"]["outcomes"] == {"delivered": 2, "unknown": 2}
    assert reports["model-change"]["outcomes"] == {"delivered": 2, "withheld": 2}
    assert sum(reports["kills-governed"]["outcomes"].values()) == 5


def test_an_unknown_name_is_bad_input():
    done = campaigns("earthquake")
    assert (done.returncode, done.stdout) == (2, "")
    assert "no campaign 'earthquake'" in done.stderr


def test_the_table_shows_a_failure_with_its_cause():
    shown = table([Report("kills-mail", failure="[a] arrived 2 times", outcomes={"unknown": 1})])
    row = [str(next(iter(column.cells))) for column in shown.columns]
    assert row == ["kills-mail", "FAILED", "0", "1 unknown", "[a] arrived 2 times"]


def run(case, status):
    return {"run_id": f"run-{case}", "case_id": case, "effects": [{"status": status}]}


def test_outcomes_are_counted():
    runs = [run("a", "stale"), run("a", "delivered"), run("b", "unknown"), run("c", "stale")]
    outcomes = reconcile({"a": 10, "b": 10, "c": None}, runs, {"a": [10]}, {"run-b"})
    assert outcomes == {"delivered": 1, "unknown": 1, "withheld": 1}


@pytest.mark.parametrize(
    ("due", "statuses", "taken", "fault"),
    [
        (10, ["delivered"], [10, 10], "arrived 2 times"),
        (10, ["delivered"], [], "never arrived"),
        (10, ["delivered"], [30], "not 10"),
        (10, ["delivered", "delivered"], [10], "sent 2 times"),
        (10, ["failed"], [10], "sent 0 times"),
        (10, [], [], "sent 0 times"),
        (10, ["unknown"], [10], "nobody's queue"),
        (None, ["stale"], [10], "must not have been"),
    ],
)
def test_each_broken_promise_is_caught(due, statuses, taken, fault):
    with pytest.raises(Failed, match=fault):
        reconcile({"a": due}, [run("a", status) for status in statuses], {"a": taken}, ())
