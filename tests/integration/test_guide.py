"""The integration guide's examples, run as their reader would: by pytest, with our fixtures."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.manual import pages
from tests.manual.pages import DOCS, ROOT

EXAMPLES = ROOT / "examples" / "integration"


@pytest.mark.timeout(900)
def test_the_examples_pass_on_real_postgresql_and_kafka(tmp_path):
    folder = shutil.copytree(EXAMPLES, tmp_path / "mine")
    # Servers that other tests share have their own passwords and messages.
    env = {k: v for k, v in os.environ.items() if not k.startswith(("CASEWRIGHT_TEST", "PYTEST"))}
    # The stack must not take this from the environment: it would not start.
    env |= {"CASEWRIGHT_SMTP_URL": "not a URL", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-q", "--durations=5", f"--basetemp={tmp_path}/t"]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    print(done.stdout)
    assert (done.returncode, "4 passed" in done.stdout) == (0, True), done.stderr


def test_the_guide_quotes_the_examples_as_they_are():
    sources = "\n".join(file.read_text() for file in EXAMPLES.glob("*.py"))
    first, *others = pages.blocks(DOCS / "integration.md", "python")
    assert "put_case" in first  # tests/manual runs it.
    assert [block for block in others if block not in sources] == []
