"""What a team costs over the workflow, on one claims desk and with no model.

.venv/bin/python benchmarks/team.py FOLDER
"""

import json
import subprocess
import sys
import tempfile
from datetime import datetime
from pathlib import Path

from casewright_contracts.contract import Mode
from casewright_contracts.values import Json
from casewright_testing import Rehearsal

MODES: tuple[Mode, ...] = ("workflow", "team")


def investigate(folder: Path, mode: Mode, home: str) -> list[Json]:
    command = [Path(sys.executable).with_name("casewright"), "investigate", folder, "--json"]
    options = ["--mode", mode, "--home", home, "--fresh"]
    done = subprocess.run([*command, *options], stdout=subprocess.PIPE)
    runs = [json.loads(line) for line in done.stdout.splitlines()]
    if not runs:
        raise SystemExit(f"No case of {folder} was investigated.")
    return runs


def seconds(runs: list[Json]) -> float:
    """From the first request to the last conclusion, so without the stack's start."""
    first = min(datetime.fromisoformat(run["created_at"]) for run in runs)
    last = max(datetime.fromisoformat(run["updated_at"]) for run in runs)
    return round((last - first).total_seconds(), 1)


def steps(desk: Rehearsal, mode: Mode) -> int:
    """The proposals that the gate has judged."""
    ledgers = (desk.investigate(case_id, mode=mode).ledger for case_id in desk.case_ids)
    return sum(entry["kind"] in ("allowed", "refused") for each in ledgers for entry in each)


def outcome(run: Json) -> tuple[str, Json]:
    result = run["result"] or {}
    return run["status"], {k: v for k, v in result.items() if k not in ("team", "escalation")}


def measure(folder: Path) -> Json:
    with tempfile.TemporaryDirectory() as home:
        investigate(folder, "workflow", home)  # So that neither mode pays for reading the files.
        runs = {mode: investigate(folder, mode, home) for mode in MODES}
    desk = Rehearsal("casewright_claims", folder)
    costs = {
        mode: {
            "steps": steps(desk, mode),
            "tool_calls": sum(run["usage"]["tool_calls"] for run in runs[mode]),
            "seconds": seconds(runs[mode]),
        }
        for mode in MODES
    }
    alone = {run["case_id"]: outcome(run) for run in runs["workflow"]}
    return {
        "cases": len(alone),
        "same_result": sum(outcome(run) == alone[run["case_id"]] for run in runs["team"]),
        **costs,
        "ratios": {key: round(costs["team"][key] / n, 2) for key, n in costs["workflow"].items()},
    }


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    print(json.dumps(measure(Path(sys.argv[1]))))
