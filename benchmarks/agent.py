"""Scores a model as the agent on a desk. Without `--expected`, the workflow's answers are the key.

.venv/bin/python benchmarks/agent.py FOLDER --model anthropic:NAME [--expected answers.csv]
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import Any

Run = dict[str, Any]


def investigate(folder: Path, home: str, *options: str) -> list[Run]:
    command = [Path(sys.executable).with_name("casewright"), "investigate", folder, "--json"]
    done = subprocess.run([*command, "--home", home, *options], stdout=subprocess.PIPE, check=False)
    if not done.stdout:
        sys.exit(done.returncode)
    return [json.loads(line) for line in done.stdout.splitlines()]


def decision(run: Run) -> str | None:
    return run["result"]["decision"]["code"] if run["result"] else None


def score(runs: list[Run], key: dict[str, str | None]) -> dict[str, object]:
    """What the workflow decided in a model's place is not to the model's credit."""
    own = [run for run in runs if run["planner"] == "agent" and run["result"]]
    right = sum(decision(run) == key.get(run["case_id"]) for run in own)
    return {
        "cases": len(runs),
        "right": right,
        "wrong": len(own) - right,
        "fell_back": sum(run["planner"] == "workflow" for run in runs),
        "stop_reasons": Counter(run["stop_reason"] for run in runs),
        "model_calls": sum(run["usage"]["model_calls"] for run in runs),
        "cost_usd": str(sum(Decimal(run["usage"]["cost_usd"]) for run in runs)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--expected", type=Path, help="A CSV with case_id and decision.")
    parser.add_argument("--at-once", default="4")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        options = ("--mode", "agent", "--model", asked.model, "--at-once", asked.at_once)
        runs = investigate(asked.folder, home, *options)
        if asked.expected:
            with asked.expected.open(encoding="utf-8-sig", newline="") as file:
                key = {row["case_id"]: row["decision"] for row in csv.DictReader(file)}
        else:
            key = {run["case_id"]: decision(run) for run in investigate(asked.folder, home)}
    print(json.dumps(score(runs, key)))


if __name__ == "__main__":
    main()
