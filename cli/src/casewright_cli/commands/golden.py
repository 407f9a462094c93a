"""`golden`: golden sets from reviewers' decisions."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from casewright_cli import packs, reports
from casewright_cli.commands.client_options import ClientOptions, with_client_options
from casewright_cli.evaluation.golden_files import installed_grader
from casewright_cli.failure import BadUsage, Failure
from casewright_cli.reports.sheets import write_rows
from casewright_cli.views.output import print_json, say
from casewright_evaluation.reviews import header, reviewed_cases

app = typer.Typer(help="Make golden sets for `eval`.", no_args_is_help=True)


@app.command()
@with_client_options
def export(
    options: ClientOptions,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new .csv file.")],
) -> None:
    """Write what reviewers approved, edited and rejected as expected answers."""
    if out.suffix.lower() != ".csv":
        raise BadUsage(f"--out {out}: the name must end in .csv.")
    if out.exists():
        raise BadUsage(f"--out {out} exists, and may hold corrections. Choose another name.")
    reports.check_target(out, ())
    packs.import_without_keys()
    grader = installed_grader()
    with options.connect("to_read") as client:
        rows = reviewed_cases(client, grader)
    if not rows:
        raise Failure("No reviewer has decided a run of this tenant. For another, pass --tenant.")
    columns = header(grader)
    cells = ([row[column] for column in columns] for row in rows)
    reports.write_whole(out, lambda draft: write_rows(draft, columns, cells))
    reviews = Counter(row["review"] for row in rows)
    counts = {name: reviews[name] for name in ("approved", "edited", "rejected")}
    if options.as_json:
        print_json([{"file": str(out), "cases": len(rows), **counts}])
        return
    say(f"{out} holds {len(rows)} cases: {', '.join(f'{n} {name}' for name, n in counts.items())}.")
    if counts["rejected"]:
        say("A rejection does not say what is right. Fill in the decisions of those rows.")
