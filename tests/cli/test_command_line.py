import subprocess
import sys

import pytest
from typer.main import get_command

from casewright_cli.command_line import build_app


def names(first_argument=""):
    return list(get_command(build_app(first_argument)).commands)


def test_each_command_can_be_built_alone():
    assert [names(each) for each in names()] == [[each] for each in names()]


@pytest.mark.parametrize("first_argument", ["--home", "--help", "investgate"])
def test_anything_else_gets_all_commands(first_argument):
    assert {"demo", "serve", "keys"} < set(names(first_argument))


def test_a_command_over_http_loads_no_database_code():
    program = (
        "import sys; from casewright_cli.main import build_app; build_app('runs');"
        "sys.exit('sqlalchemy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
