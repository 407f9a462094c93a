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
        typer.Option(
            metavar="URL",
            help="A running service to check. Name every replica and worker to have all their keys "
            "compared. By default: CASEWRIGHT_URL, CASEWRIGHT_APPROVAL_URL and "
            "CASEWRIGHT_GATEWAY_URL.",
        ),
    ] = None,
    home: HomeDir = None,
    as_json: AsJson = False,
) -> None:
    """Name the cause and the fix of what is broken, in a home or in CASEWRIGHT_* settings.

    It checks settings, packs, PostgreSQL, Kafka, the services and their keys, the
    bucket, mail, free space and clocks. It prints no secret, and changes nothing
    but one test object in the bucket. With --json, each line has `check`,
    `status` (`ok`, `warning`, `failed` or `skipped`), `detail` and `fix`.

    It examines the settings if a key, a database URL or CASEWRIGHT_KAFKA is set,
    or a --service is named. Otherwise it examines the home, and does not start a
    stopped one.
    """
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
