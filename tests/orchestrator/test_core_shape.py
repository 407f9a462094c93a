"""The core passes its verdicts on by hand, and the manual's diagram is drawn from its table."""

import ast
import re
from pathlib import Path

from casewright_orchestrator import core
from casewright_orchestrator.core.state import TRANSITIONS, Phase

MODULES = {path: ast.parse(path.read_text()) for path in Path(core.__file__).parent.rglob("*.py")}
WITH_A_VERDICT = {
    f"{path.stem}.{node.name}"
    for path, module in MODULES.items()
    for node in ast.walk(module)
    if isinstance(node, ast.FunctionDef)
    and node.returns
    and re.search(r"\b(Stop|Halt|Ignored|Verdict)\b", ast.unparse(node.returns))
}


def dropped_in(path, module):
    imported = {
        alias.name: f"{node.module.rpartition('.')[2]}.{alias.name}"
        for node in module.body
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }
    for node in ast.walk(module):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            name = ast.unparse(node.value.func)
            if {name, imported.get(name), f"{path.stem}.{name}"} & WITH_A_VERDICT:
                yield f"{path.name}:{node.lineno} {name}"


def test_no_verdict_is_dropped():
    assert list(dropped_in(Path("x.py"), ast.parse("steps.begin_plan(turn, agent)")))
    assert [each for module in MODULES.items() for each in dropped_in(*module)] == []


def test_the_diagram_of_phases_is_the_cores_own():
    arrows = [
        f"    {old} --> {new}: {why}"
        for old, ways in TRANSITIONS.items()
        for new, why in ways.items()
    ]
    diagram = "\n".join(
        ["```mermaid", "stateDiagram-v2", f"    [*] --> {Phase.QUEUED}", *arrows, "```"]
    )

    assert diagram in (Path(__file__).parents[2] / "docs/architecture.md").read_text(), diagram
