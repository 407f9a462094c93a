"""The command, run in this process, which spares each call the imports."""

import json
import os

from typer.testing import CliRunner

from casewright_cli.command_line import build_app
from casewright_cli.failure import Failure
from casewright_cli.servers.process import ServerError
from casewright_runtime.failures import Outage, SetupError


def run(*arguments, env=None, exit_code=0):
    """Returns the lines of `--json`, and the message that a failure would print."""
    others = {n: None for n in os.environ if n.startswith("CASEWRIGHT_") and "CACHE" not in n}
    ours = {n: v for n, v in (env or {}).items() if n.startswith("CASEWRIGHT_")}
    done = CliRunner().invoke(build_app(), [*map(str, arguments), "--json"], env=others | ours)
    if done.exception and not isinstance(
        done.exception, Failure | ServerError | Outage | SetupError
    ):
        raise AssertionError(done.output) from done.exception
    code = getattr(done.exception, "exit_code", done.exit_code)
    assert code == exit_code, (done.exception, done.output)
    return [json.loads(line) for line in done.stdout.splitlines()], str(done.exception)


def lines(*arguments, **options):
    return run(*arguments, **options)[0]


def refusal(*arguments, exit_code=2, env=None):
    return run(*arguments, env=env, exit_code=exit_code)[1]


def failures(*arguments, env=None):
    found = lines("doctor", *arguments, env=env, exit_code=1)
    return "\n".join(f"{f['detail']} {f['fix']}" for f in found if f["status"] == "failed")


def variables(settings):
    return {f"CASEWRIGHT_{name.upper()}": value for name, value in settings.items()}
