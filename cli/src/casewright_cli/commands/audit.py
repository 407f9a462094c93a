"""`audit`."""

from collections.abc import Iterator

import typer

from casewright_cli.commands.options import ApiKey, AsJson, HomeDir, Url
from casewright_cli.failure import Failure
from casewright_cli.stack import reach
from casewright_cli.stack.home import Home
from casewright_cli.views.output import print_json, say
from casewright_contracts.values import Json

app = typer.Typer(help="Check the ledgers.", no_args_is_help=True)


@app.command()
def verify(
    url: Url = None, api_key: ApiKey = None, home: HomeDir = None, as_json: AsJson = False
) -> None:
    """Check the hash chain of every run in the home or, with --url, of the key's tenant."""
    if url:
        with reach.connect(Home(home), url, api_key, None, "to_read") as client:
            verdicts = list(client.items("api", "/v1/audit/ledgers"))
    else:
        verdicts = list(_verdicts_of(Home(home)))
    broken = [verdict for verdict in verdicts if verdict["fault"]]
    entries = sum(verdict["entries"] for verdict in verdicts)
    runs = sum(verdict["run_id"].startswith("run_") for verdict in verdicts)
    if as_json:
        print_json([{"runs": runs, "entries": entries, "broken": broken}])
    else:
        for verdict in broken:
            say(f"{verdict['run_id']}: {verdict['fault']}", "red")
        say(f"Checked {entries:,} entries in the ledgers of {runs:,} runs.")
    if broken:
        raise Failure(f"{len(broken)} ledgers do not verify.")


def _verdicts_of(home: Home) -> Iterator[Json]:
    from functools import partial

    from casewright_cli.stack.admin import ask, home_database
    from casewright_orchestrator import controls
    from casewright_orchestrator.queries import verify_ledgers
    from casewright_runtime.signing import KeyRing

    if not home.used:
        raise Failure(f"{home.path} holds no casewright data. Name the right --home.")
    key = KeyRing.parse(home.secrets()["key_ledger"])
    page = partial(verify_ledgers, key=key, tenant_id=None, limit=500)
    with home_database(home) as url:
        yield ask(url, "orchestrator", partial(controls.verify, key=key)).model_dump()
        after = None
        while verdicts := ask(url, "orchestrator", partial(page, after=after)):
            yield from (verdict.model_dump() for verdict in verdicts)
            after = verdicts[-1].run_id
