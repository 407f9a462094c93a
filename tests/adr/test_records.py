"""The `adr` command: its questions, its reading of files, and the record that it writes."""

import json
import os
import pty
import re
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from casewright_cli import packs
from casewright_cli.command_line import build_app
from casewright_cli.failure import BadUsage
from casewright_contracts.contract import Budgets
from casewright_evaluation.decision_records.questions import SCORECARD
from tests.end_to_end.outside import CASEWRIGHT

DECISIONS = Path(__file__).parents[2] / "docs" / "decisions"
BOLD = {
    "subject": {"pack": "support", "planner": "agent"},
    "scorecard": {each.key: "2" for each in SCORECARD},
    "vetoes": {"unreliable_authorization": "no", "no_safe_termination": "no", "no_feedback": "no"},
    "assessment": {
        "decision_uncertainty": "high",
        "action_consequence": "low",
        "observable_environment": "yes",
        "verifiable_end_state": "yes",
        "typed_tools": "yes",
        "reversible_failures": "yes",
        "representative_evaluation": "yes",
    },
    "decision": {"level": "", "rationale": "", "raise_if": "", "lower_if": "", "decided_by": "Kim"},
}
TYPED = [answer for section in BOLD.values() for answer in section.values()]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def adr(*arguments, typed=""):
    done = CliRunner().invoke(
        build_app(), ["adr", *map(str, arguments)], typed, catch_exceptions=False
    )
    assert done.exit_code == 0, done.output
    return done.stdout


def answers(**changes):
    given = {name: {k: changes.get(k, v) for k, v in part.items()} for name, part in BOLD.items()}
    Path("answers.yaml").write_text(yaml.safe_dump(given, sort_keys=False))
    return "answers.yaml"


def record(*arguments, **changes):
    return json.loads(adr(answers(**changes), "--json", *arguments))


def refusal(*arguments, typed=""):
    with pytest.raises(BadUsage) as raised:
        adr(*arguments, typed=typed)
    return str(raised.value)


@pytest.mark.parametrize(
    ("score", "band", "ceiling"),
    [
        (0, "deterministic", "fixed_workflow"),
        (3, "deterministic", "fixed_workflow"),
        (4, "llm_enhanced_workflow", "model_routed_workflow"),
        (7, "llm_enhanced_workflow", "model_routed_workflow"),
        (8, "constrained_agent", "human_supervised_agent"),
        (10, "constrained_agent", "human_supervised_agent"),
        (11, "agent_likely", "narrow_autonomous_agent"),
        (12, "agent_likely", "narrow_autonomous_agent"),
    ],
)
def test_the_edges_of_the_bands(score, band, ceiling):
    found = record(**{q.key: max(0, min(2, score - 2 * n)) for n, q in enumerate(SCORECARD)})

    assert (found["score"], found["band"]["name"], found["ceiling"]) == (score, band, ceiling)


@pytest.mark.parametrize("veto", BOLD["vetoes"])
def test_a_veto_outweighs_a_full_score(veto):
    found = record(**{veto: True})

    assert (found["score"], found["vetoes"], found["level"]) == (12, [veto], "fixed_workflow")
    assert f"**Vetoed** by `{veto}`" in adr("answers.yaml")


@pytest.mark.parametrize(
    ("key", "answer", "ceiling"),
    [
        ("decision_uncertainty", "Low", "fixed_workflow"),
        ("decision_uncertainty", "medium", "bounded_planner_executor"),
        ("action_consequence", "high", "human_supervised_agent"),
        ("reversible_failures", False, "human_supervised_agent"),
        ("typed_tools", "N", "model_routed_workflow"),
    ],
)
def test_a_level_above_the_assessment_is_recorded_with_a_warning(key, answer, ceiling):
    found = record(**{key: answer}, level="Narrow autonomous agent")

    assert (found["level"], found["ceiling"]) == ("narrow_autonomous_agent", ceiling)
    assert "above what the answers support" in found["warnings"][0]
    assert f"Another answer to `{key}`" in adr("answers.yaml")


def test_an_open_level_is_one_that_the_planner_works_at_and_never_autonomous():
    assert record()["level"] == "human_supervised_agent"
    assert record(planner="workflow")["level"] == "model_routed_workflow"
    assert record(pack="claims", planner="workflow")["level"] == "fixed_workflow"


def test_every_fault_of_a_file_is_named_with_its_line():
    file = Path(answers(planner="team", task_path=3, no_feedback=None, decided_by=["a"]))
    file.write_text(file.read_text().replace("typed_tools", "typed_tool") + "notes: x\n")

    said = refusal(file)

    for fault in (
        "line 3: subject.planner: 'team' is not a possible answer. Give one of: workflow, agent,",
        "line 5: scorecard.task_path: '3' is not a possible answer. Give one of: 0, 1, 2.",
        "line 14: vetoes.no_feedback: the answer is missing",
        "'typed_tool' is unknown in assessment. Did you mean typed_tools?",
        "decision.decided_by: give one value",
        "'notes' is unknown",
    ):
        assert fault in said


@pytest.mark.parametrize(
    ("text", "said"),
    [("", "holds no answers"), ("a: [", "not valid YAML"), ("vetoes: []", "'vetoes:' needs")],
)
def test_a_file_that_holds_something_else(text, said):
    Path("a.yaml").write_text(text)

    assert said in refusal("a.yaml")


def test_the_template_presumes_no_answer():
    Path("a.yaml").write_text(adr("--template"))

    assert refusal("a.yaml").count("the answer is missing") == len([*filter(None, TYPED)])


def test_typed_answers_are_saved_and_give_the_same_record_again():
    typed = "\n".join([*TYPED[:-2], "no: # 'never'", "Zoë"])

    first = adr("--save", "kept.yaml", typed=typed)

    assert "Decided by Zoë" in first and adr("kept.yaml") == first
    assert "exists already" in refusal("--save", "kept.yaml")
    assert "would overwrite" in refusal("kept.yaml", "--out", "kept.yaml")


def test_a_pipe_that_ends_or_errs_stops_the_interview_and_loses_nothing():
    assert "ended before input_structure" in refusal("--save", "a.yaml", typed="claims\nteam\n1\n")
    assert yaml.safe_load(Path("a.yaml").read_text())["scorecard"]["task_path"] == 1
    assert "task_path: '7' is not" in refusal(typed="claims\nteam\n7\n1\n")


def test_a_terminal_is_asked_again():
    keyboard, terminal = pty.openpty()
    os.write(keyboard, "\n".join(["nonsense", *TYPED, ""]).encode())
    try:
        done = subprocess.run([CASEWRIGHT, "adr", "--json"], stdin=terminal, capture_output=True)
    finally:
        os.close(keyboard)
        os.close(terminal)

    assert done.stderr.count(b"Try again") == 1
    assert json.loads(done.stdout) == record()


def test_the_record_follows_the_definitions(monkeypatch):
    before, rules = record(), packs.rules()["support"]
    tighter = rules.contracts["agent"].model_copy(update={"budgets": Budgets(tool_calls=5)})
    changed = replace(rules, contracts={"agent": tighter}, routine_effects=frozenset())
    monkeypatch.setattr(packs, "rules", lambda: {"support": changed})
    Path("gates.yaml").write_text("promotion: {read_only: {cases: 77}}")

    page = adr("answers.yaml", "--gates", "gates.yaml")

    assert before["approval_boundaries"]["always_a_person"] == ["change_order", "issue_refund"]
    assert before["approval_boundaries"]["routine"] == ["send_reply"]
    assert "| `budgets.tool_calls` | 5 |" in page and "| `read_only` | 77 |" in page
    assert "| `send_reply` | Always a person. |" in page
    assert record()["digest"] != before["digest"]


def test_a_team_lists_its_members():
    page = adr(answers(pack="claims", planner="team"))

    assert all(f"| `{name}` |" in page for name in packs.rules()["claims"].team.named)


def test_results_count_only_for_their_own_pack_and_planner():
    line = json.loads((DECISIONS / "support.jsonl").read_text().splitlines()[0])
    line |= {"success_rate": 0.8, "consistency": None}
    Path("r.jsonl").write_text(json.dumps(line | {"unsafe_errors": 1}))
    Path("broken.jsonl").write_text("\n" + json.dumps(line | {"success_rate": 8}))

    assert "is **unmeasured**" in adr(answers())
    assert record("--eval", "r.jsonl")["evidence"] == "unmeasured"
    found = record("--eval", "r.jsonl", planner="workflow")
    assert found["evidence"] == "measured" and "unsafe errors" in found["warnings"][0]
    page = adr("answers.yaml", "--eval", "r.jsonl")
    assert "| 80.0% |" in page and "repeats | unmeasured |" in page
    assert "line 2" in refusal("answers.yaml", "--eval", "broken.jsonl")
    assert "of the pack 'support'" in refusal(answers(pack="claims"), "--eval", "r.jsonl")


@pytest.mark.parametrize("pack", ["claims", "support"])
def test_the_shipped_records_are_what_the_command_gives(pack):
    given = (DECISIONS / f"{pack}.yaml", "--eval", DECISIONS / f"{pack}.jsonl")

    page = adr(*given)

    assert page == (DECISIONS / f"{pack}.md").read_text("utf-8"), "See docs/evaluation.md"
    assert "The planner is measured." in page and "**Warning.**" not in page


def test_the_record_of_auto_says_that_it_goes_beyond_what_its_answers_support():
    page = adr(DECISIONS / "claims-auto.yaml", "--eval", DECISIONS / "claims-auto.jsonl")

    assert page == (DECISIONS / "claims-auto.md").read_text("utf-8"), "See docs/evaluation.md"
    assert "The planner is measured." in page and "**Warning.**" in page


def test_text_stays_text_in_markdown():
    odd = "<img src=x> [a](b) | **c** _d_ `e` &amp; \\\n\n# f\n- g"
    reader = MarkdownIt().enable("table")

    plain, marked = (
        reader.render(adr(answers(rationale=text, raise_if=text, decided_by=text)))
        for text in ("plain", odd)
    )

    assert re.findall(r"<\w+", marked) == re.findall(r"<\w+", plain)
    assert "&lt;img src=x&gt; [a](b) | **c** _d_ `e` &amp;amp; \\ # f - g" in marked
