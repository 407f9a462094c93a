import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.quick

HERE = Path(__file__).parent


def test_each_fault_names_tests_that_exist():
    rows = re.findall(r"^\| \d+ \|.*", (HERE / "README.md").read_text(), re.MULTILINE)
    assert len(rows) >= 17
    for row in rows:
        named = re.findall(r'\]\((\S+) "(\w+)"\)', row)
        assert len(named) == row.count("](") > 0, row
        for path, name in named:
            assert f"def {name}(" in (HERE / path).read_text(), name
