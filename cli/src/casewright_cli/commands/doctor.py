"""`doctor`."""

from dataclasses import asdict
from typing import Annotated

import typer

from casewright_cli.commands.options import AsJson, HomeDir
from casewright_cli.failure import Failure
from casewright_cli.stack.home import Home
from casewright_cli.views.output import print_json, say

_STYLES = {"failed": "red", "warning": "yellow", "skipped": "dim"}


def doctor(
    service: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="A running service to check. Repeat for each replica."),
    ] = None,
    home: HomeDir = None,
    as_json: AsJson = False,
) -> None:
    """Name the cause and the fix of what is broken, in a home or in CASEWRIGHT_* settings."""
    from casewright_cli.operating import doctor as checks

    if service or checks.describes_a_deployment():
        found = checks.examine_deployment(service or [])
    else:
        found = checks.examine_home(Home(home))
    found = list(dict.fromkeys(found))
    if as_json:
        print_json(map(asdict, found))
    else:
        for each in found:
            say(f"{each.status:<8} {each.check}: {each.detail}", _STYLES.get(each.status, ""))
            if each.fix:
                say(f"{'':<8} {each.fix}")
    if failed := sum(each.status == "failed" for each in found):
        raise Failure(f"{failed} of {len(found)} checks failed.")
