import re
import subprocess
import sys
from pathlib import Path

import pytest

from casewright_gateway.connectors.loading import load_tools
from casewright_runtime.breaker import Breaker
from casewright_runtime.failures import SetupError
from tests.gateway.library_pack import TOOLS

pytestmark = pytest.mark.quick

FILE = """\
tools:
  shelf:
    description: Where a book is.
    side_effect: read
    tenants: [007]
    http:
      url: http://127.0.0.1:1/books/{id}
      headers: {Authorization: "Bearer ${SHELF_KEY}"}
    input_schema:
      type: object
      required: [id]
      properties:
        id: {enum: [no, 2026-01-01, 5, "6", true, null]}
"""
ENUM = '{enum: [no, 2026-01-01, 5, "6", true, null]}'


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setenv("SHELF_KEY", "s3cr3t-key")

    def load(text):
        (tmp_path / "tools.yaml").write_text(text)
        return load_tools(tmp_path / "tools.yaml", {"library": TOOLS}, Breaker)

    return load


def test_values_mean_what_was_typed(load):
    (tool,) = load(FILE)
    assert tool.serves("007", "library")
    values = tool.declared.input_schema["properties"]["id"]["enum"]
    assert values == ["no", "2026-01-01", 5, "6", True, None]
    assert list(load("")) == []


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("side_effect", "side_efect", "line 4: .*Did you mean 'side_effect'"),
        ("headers", "header", "line 8: .*Did you mean 'headers'"),
        ("    tenants: [007]\n", "", "line 2: `tools.shelf.tenants`: this is required"),
        ("[007]", "a\n    packs: libary", "line 6: .*Did you mean 'library'"),
        ("shelf:", "find:", "has this name"),
        ("shelf:", "conclude:", "has this name"),
        ("shelf:", "my.shelf:", "a name is a letter"),
        ("127.0.0.1:1", "{id}", "never chooses a host"),
        (":1/books/", ":1", "never chooses a host"),
        ("127.0.0.1", "ada:s3cr3t@127.0.0.1", "in a header"),
        ("http://", "file://", "http://HOST"),
        ("/{id}", "?{id}=1", "may only be a value"),
        ("{id}", "{idd}", "Did you mean 'id'"),
        ("/{id}", "", "needs a place for {id}"),
        ("[id]", "[]", "`required`"),
        ("      url", "      method: DELETE\n      url", "DELETE changes things"),
        ("SHELF_KEY", "SHELF_KYE", "SHELF_KYE is not set"),
        ("${SHELF_KEY}", "s3cr3t", "looks like a credential"),
        ("[007]", "a\n    fixed: {id: case_id}", "it is `fixed`"),
        ("type: object", "type: array", "`type: object`"),
        (ENUM, "{type: text}", "line 9: .*not a JSON Schema"),
        (ENUM, '{pattern: "("}', "not a JSON Schema"),
        (ENUM, '{$ref: "http://127.0.0.1:1/a"}', "inside the schema"),
        (ENUM, '{$ref: "#/$defs/a"}', "points at nothing"),
        (ENUM, '{$ref: "#/properties/id"}', "back to itself"),
        ("tools:", "servers: {a: {command: ./absent}}\ntools:", "names no program"),
    ],
)
def test_a_fault_stops_the_start_and_says_where(load, old, new, said):
    with pytest.raises(SetupError, match=said) as refusal:
        load(FILE.replace(old, new))
    assert "s3cr3t" not in str(refusal.value)


def test_the_documented_file_loads(load, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/your-own-tools.md").read_text()
    example = re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1]
    for name in re.findall(r"\$\{(\w+)\}", example):
        monkeypatch.setenv(name, "s3cr3t-key")
    assert len(load(example.replace("command: python3", f"command: {sys.executable}"))) == 2


@pytest.mark.slow
def test_the_mcp_sdk_loads_only_with_the_first_call():
    code = "import sys, casewright_gateway.connectors.loading; sys.exit('mcp' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
