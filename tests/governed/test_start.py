"""What is refused before anything runs, and how a module becomes a pack."""

import subprocess
import sys

import pytest
from pydantic_ai import Agent, ExternalToolset, FunctionToolset, Tool, ToolDefinition, ToolOutput
from pydantic_ai.capabilities import ModelFallback, WebSearch

from casewright import govern
from casewright.governed import Ungovernable
from casewright_cli import packs
from casewright_cli.failure import Failure

helper = Agent("test")


def look_up(name: str) -> str:
    return name


async def delegate(task: str) -> str:
    return (await helper.run(task)).output


@pytest.mark.parametrize(
    ("parts", "reads", "named"),
    [
        ({"tools": [look_up]}, ["lookup"], "'lookup', which is no tool. Did you mean 'look_up'"),
        ({"toolsets": [FunctionToolset([look_up]).prefixed("crm")]}, ["look_up"], "crm_look_up"),
        ({"tools": [look_up]}, "look_up", "a list of names"),
        ({"tools": [Tool(look_up, requires_approval=True)]}, ["look_up"], "requires approval"),
        ({"tools": [Tool(look_up, defer_loading=True)]}, [], "'look_up' is loaded on demand"),
        ({"tools": [Tool(look_up, name="open_case")]}, [], "'open_case'"),
        ({"tools": [delegate]}, [], "'delegate' runs another agent"),
        ({"toolsets": [ExternalToolset([ToolDefinition(name="pay")])]}, [], r"Toolset \(pay\)"),
        ({"capabilities": [WebSearch()]}, [], "WebSearchTool"),
        ({"capabilities": [ModelFallback("test")]}, [], "ModelFallback"),
        ({"output_type": [int, ToolOutput(look_up)]}, [], "output function 'look_up'"),
        ({"deps_type": dict}, [], "dependencies of the type dict"),
    ],
)
def test_what_cannot_be_governed_is_refused_by_name(parts, reads, named):
    with pytest.raises(Ungovernable, match=named):
        govern(Agent("test", **parts), reads=reads)


def test_importing_casewright_loads_no_agent_library():
    script = "import sys, casewright; assert 'pydantic_ai' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return tmp_path


def test_a_module_that_does_not_load_stops_the_start(folder, monkeypatch):
    monkeypatch.setenv("CASEWRIGHT_PACKS", "no_such_agent")
    with pytest.raises(Failure, match=r"(?s)'no_such_agent' cannot be loaded.*CASEWRIGHT_PACKS"):
        packs.rules()


def test_only_the_worker_needs_the_key_of_an_agents_model(folder, monkeypatch):
    (folder / "keyless.py").write_text(
        "from casewright import govern\nfrom pydantic_ai import Agent\n"
        "RULES, PLANNERS, TOOLS = govern(Agent('anthropic:claude-sonnet-4-6'))\n"
    )
    monkeypatch.setenv("CASEWRIGHT_PACKS", "keyless")
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    with pytest.raises(Failure, match="ANTHROPIC_API_KEY"):
        packs.require_named()

    packs.import_without_keys()
    packs.require_named()

    assert "ANTHROPIC_API_KEY" not in packs.os.environ
