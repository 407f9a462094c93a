"""`./run campaigns`."""

import argparse
import json
import shutil
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from casewright.errors import CasewrightError
from casewright_cli.failure import Failure
from casewright_cli.servers.process import ServerError
from tests.campaigns.catalogue import CAMPAIGNS, Report, conduct
from tests.campaigns.rig import started

OUTCOMES = ("delivered", "unknown", "withheld")


def main() -> int:
    parser = argparse.ArgumentParser(
        "./run campaigns",
        description="Strike a real stack with faults, and check what its targets got.",
        epilog=f"Campaigns: {', '.join(CAMPAIGNS)}.",
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="by default, all")
    parser.add_argument("--quick", action="store_true", help="a selection, or NAMEs cut short")
    parser.add_argument("--json", action="store_true", help="one object for each campaign")
    parser.add_argument("--seed", type=int, default=1, help="chooses whom to kill, and when")
    options = parser.parse_intermixed_args()
    if unknown := [name for name in options.names if name not in CAMPAIGNS]:
        parser.error(f"there is no campaign '{unknown[0]}'. Choose from: {', '.join(CAMPAIGNS)}.")
    usual = [name for name, campaign in CAMPAIGNS.items() if campaign.quick or not options.quick]
    folder, reports = Path(tempfile.mkdtemp(prefix="casewright-campaigns-")), []
    try:
        with started(folder) as rig:
            rig.quick, rig.seed = options.quick, options.seed
            for name in dict.fromkeys(options.names or usual):
                if not options.json:
                    print(f"{name}...", file=sys.stderr)
                reports.append(conduct(rig, name))
                if options.json:
                    print(json.dumps(asdict(reports[-1])), flush=True)
    except (Failure, CasewrightError, ServerError) as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        shutil.rmtree(folder, ignore_errors=True)
        return 130
    if not options.json:
        Console().print(table(reports))
    if all(report.passed for report in reports):
        shutil.rmtree(folder, ignore_errors=True)
        return 0
    print(f"The stack's data and logs are kept in {folder}.", file=sys.stderr)
    return 1


def table(reports: Sequence[Report]) -> Table:
    shown = Table("Campaign", "Result", "Seconds", "Effects", "What struck", box=None)
    shown.columns[0].no_wrap = True
    for report in reports:
        shown.add_row(
            report.campaign,
            Text("passed", "green") if report.passed else Text("FAILED", "red"),
            f"{report.seconds:.0f}",
            ", ".join(f"{report.outcomes[o]:,} {o}" for o in OUTCOMES if o in report.outcomes),
            Text(". ".join(filter(None, (report.failure, report.struck)))),
        )
    return shown


if __name__ == "__main__":
    sys.exit(main())
