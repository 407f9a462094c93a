"""Imports a desk and investigates it, then imports the same table again, and counts the runs.

.venv/bin/python benchmarks/reimport.py 20000
"""

import csv
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from desk import write_desk

from casewright_cli.stack.admin import ask

CASEWRIGHT = Path(sys.executable).with_name("casewright")
CHANGED = 20
SETTLE_SECONDS = 15
"""Longer than the pause after which a changed case is investigated by itself."""

_RUNS = "SELECT count(*), count(*) FILTER (WHERE phase IN ('queued', 'working')) FROM runs"


def runs_at_rest(database: str) -> int:
    while True:
        time.sleep(SETTLE_SECONDS)
        ((runs, at_work),) = ask(database, "orchestrator", lambda db: db.rows(_RUNS))
        if not at_work:
            return int(runs)


def change_some(table: Path) -> None:
    with table.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows[:CHANGED]:
        row["claimant"] += " Jr"
    with table.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def measure(home: Path, desk: Path) -> None:
    database, runs = json.loads((home / "endpoints.json").read_text())["database"], 0

    def morning(what: str) -> None:
        nonlocal runs
        command = [CASEWRIGHT, "import", desk, "--investigate", "--json", "--tenant", "bench"]
        started = time.monotonic()
        printed = subprocess.run([*command, "--home", home], check=True, stdout=subprocess.PIPE)
        seconds, imported = round(time.monotonic() - started, 1), json.loads(printed.stdout)
        before, runs = runs, runs_at_rest(database)
        counts = {name: imported[name] for name in ("created", "changed", "unchanged")}
        print(json.dumps({"import": what, **counts, "seconds": seconds, "runs": runs - before}))
        sys.stdout.flush()

    morning("first")
    (desk / "policies.yaml").unlink()
    morning("the same table alone")
    change_some(desk / "cases.csv")
    morning("a few rows changed")


def main(size: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home, desk = Path(scratch, "home"), Path(scratch, "desk")
        desk.mkdir()
        write_desk(desk, size)
        command = [CASEWRIGHT, "up", "--embedded", "--port", "0", "--home", home]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as up:
            try:
                while up.poll() is None and not (home / "endpoints.json").exists():
                    time.sleep(0.5)
                measure(home, desk)
            finally:
                up.terminate()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20_000)
