"""`./run bench SCENARIO`: see docs/measurements.md."""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from rich.console import Console
from rich.table import Table

from benchmarks.versus import ours, scans
from benchmarks.versus.meter import Figures
from benchmarks.versus.peers.running import NAMES
from benchmarks.versus.scenarios import SCENARIOS, US, Bench
from casewright_cli.stack.home import Home
from casewright_cli.stack.provisioning import prepared

_COLUMNS = (
    *("system", "per_s", "seconds", "p50_ms", "max_ms", "cpu_ms_per_run", "peak_mb"),
    *("percent_of_core", "times_fastest_peer", "other_cores"),
    *scans.COLUMNS,
)


def main() -> None:
    about = "\n".join(f"  {name:<11}{each.__doc__}" for name, each in SCENARIOS.items())
    about += f"\n  {'scans':<11}{scans.ABOUT}"
    parser = argparse.ArgumentParser(
        "./run bench", epilog=about, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("scenario", choices=[*SCENARIOS, "scans"])
    parser.add_argument("--json", action="store_true", help="one object a line")
    parser.add_argument("--scale", type=float, default=1, help="a share of the usual runs")
    parser.add_argument("--home", type=Path, help="where the temporary stores are made")
    parser.add_argument("--folder", type=Path, help="for scans: your own files")
    parser.add_argument("--expected", type=Path, help="their CSV: file, type, filled, date, total")
    options = parser.parse_args()
    if options.scenario != "scans" and (options.folder or options.expected):
        parser.error("--folder and --expected are for the scenario scans")
    if options.home:
        options.home.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="bench-", dir=options.home) as name:
        rows = []
        for row in _measure(options, Path(name)):
            print(f"Measured {row['system']}.", file=sys.stderr)
            rows.append({**row, "scenario": options.scenario})
    _compare(rows)
    if options.json:
        print(*map(json.dumps, rows), sep="\n")
    else:
        _show(rows)


def _measure(options: argparse.Namespace, folder: Path) -> Iterator[Figures]:
    if options.scenario == "scans":
        yield from scans.measure(folder, options.scale, options.folder, options.expected)
        return
    ours.install_pack(folder)
    home = Home(folder / "home")
    with home.held(), prepared(home) as provisioned:
        yield from SCENARIOS[options.scenario](Bench(provisioned, folder, options.scale))


def _compare(rows: list[Figures]) -> None:
    if fastest := max((row["per_s"] for row in rows if row["system"] in NAMES), default=0):
        for row in rows:
            if row["system"] in (US, f"{US}, embedded"):
                row["times_fastest_peer"] = round(row["per_s"] / fastest, 2)


def _show(rows: list[Figures]) -> None:
    columns = [name for name in _COLUMNS if any(name in row for row in rows)]
    table = Table(*(name.replace("_", " ") for name in columns), box=None)
    for row in rows:
        table.add_row(*(str(row.get(name, "")) for name in columns))
    Console().print(table)
    for row in rows:
        if tiers := row.get("cpu_ms_by_tier"):
            parts = ", ".join(f"{tier} {ms}" for tier, ms in tiers.items())
            print(f"CPU ms a run of {row['system']}: {parts}")


main()
