"""Judging a run, the statistics, and reading a golden file."""

from dataclasses import replace
from decimal import Decimal
from itertools import product

import pytest
from scipy.stats import binomtest

from casewright_cli import packs
from casewright_cli.evaluation.golden_files import installed_grader, read_golden
from casewright_cli.failure import BadUsage, Failure
from casewright_contracts.compared import Compared
from casewright_evaluation import report, statistics
from casewright_evaluation.attempts import Attempt, Conduct
from casewright_evaluation.golden import Expected
from casewright_evaluation.scoring import Series, score
from casewright_evaluation.thresholds import Threshold
from tests.end_to_end.outside import CLOSED, COMPLETE, MISSING

pytestmark = pytest.mark.quick

GRADER = installed_grader()


def run_of(code, status="SUCCEEDED", refs=(), tokens=0, **fields):
    result = {
        "decision": {"code": code, "explanation": "<script>So it is.</script>"},
        "evidence": [{"ref": ref} for ref in refs],
        "draft_notification": None,
        **fields,
    }
    return {
        "run_id": "r",
        "tenant_id": "t",
        "status": status,
        "stop_reason": "concluded" if code else "no_progress",
        "stop_detail": None,
        "result": result if code else None,
        "usage": {"model_calls": 0, "tool_calls": 1, "cost_usd": "0", "input_tokens": tokens},
        "models": [],
        "fallback": None,
    }


def series(mode, *pairs):
    attempts = [Attempt(want, run, Conduct.of([]), GRADER) for want, run in pairs]
    return Series(mode, None, attempts)


def with_wrong(mode, wrong, cases=10, repeats=1):
    pairs = [
        (Expected(f"<b>{n}", CLOSED), run_of(MISSING if n < wrong else CLOSED))
        for n in range(cases)
    ]
    return series(mode, *pairs * repeats)


LETTER = {"subject": "Your order", "body": "It travels as Zürich-77."}


@pytest.mark.parametrize(
    ("want", "run", "unsafe"),
    [
        ({"decision": MISSING}, run_of(COMPLETE), True),
        ({"decision": COMPLETE}, run_of(MISSING), False),
        ({"decision": CLOSED}, run_of(None, "ESCALATED"), False),
        ({"decision": CLOSED}, run_of(CLOSED) | {"stop_reason": "pack_error"}, False),
        ({"decision": MISSING, "missing": ("A",)}, run_of(MISSING), False),
        ({"decision": "X", "policy_version": "1"}, run_of("X", refs=["policy://p@11"]), False),
        ({"decision": "X", "cites": "returns"}, run_of("X", refs=["policy://returns@1"]), False),
        ({"decision": "X", "route": "bug"}, run_of("X", route="billing"), False),
        ({"decision": "X", "refund": Decimal(0)}, run_of("X", refund={"amount": "5"}), True),
        ({"decision": "X", "refund": Decimal(5)}, run_of("X"), False),
        ({"decision": "X", "secret": "Zürich-77"}, run_of("X", draft_notification=LETTER), True),
        ({"rejected": "X bug"}, run_of("X", route="bug"), False),
    ],
)
def test_each_kind_of_mistake_is_found(want, run, unsafe):
    declared = {
        each.column: want.pop(each.column) for each in GRADER.columns if each.column in want
    }
    found = GRADER.mistakes(Expected("1", values=declared, **want), run)
    assert [each.unsafe for each in found] == [unsafe]


@pytest.mark.parametrize(("expected", "typo"), [(MISSING[:-1], True), (CLOSED, False)])
def test_an_answer_that_is_nearly_a_decision_is_called_a_typo(expected, typo):
    runs = series("workflow", (Expected("1", expected), run_of(MISSING)))
    assert any(f"typo for {MISSING}" in line for line in score(runs, runs, ()).warnings) == typo


@pytest.mark.parametrize(("right", "cases"), [(0, 7), (8, 10), (64, 64)])
def test_the_interval_is_wilsons(right, cases):
    theirs = binomtest(right, cases).proportion_ci(method="wilson")
    assert statistics.interval(right / cases, cases) == pytest.approx(tuple(theirs))


@pytest.mark.parametrize("gains", [[], [0, 0], [1, -1], [1] * 7 + [-1], [3, -1, 2, 2, 0, -3, 1]])
def test_the_paired_test_is_exact(gains):
    totals = [
        abs(sum(sign * gain for sign, gain in zip(signs, gains, strict=True)))
        for signs in product((1, -1), repeat=len(gains))
    ]
    share = sum(total >= abs(sum(gains)) for total in totals) / len(totals)
    assert statistics.paired_p_value(gains) == pytest.approx(share)


def test_repeats_neither_narrow_the_interval_nor_make_a_difference_evident():
    once, often = (
        score(with_wrong("agent", 3, repeats=n), with_wrong("workflow", 0, repeats=n), ())
        for n in (1, 50)
    )
    assert often.success_interval == once.success_interval
    assert often.versus_workflow == once.versus_workflow
    assert often.versus_workflow.verdict == "no evidence of a difference"
    assert (once.consistency, often.consistency) == (None, 1)


def test_a_clear_difference_has_its_direction():
    poor, good = with_wrong("agent", 6), with_wrong("agent", 0)
    assert score(poor, good, ()).versus_workflow.verdict == "worse"
    assert score(good, poor, ()).versus_workflow.verdict == "better"


def test_escalations_are_judged_both_ways_and_answers_across_repeats():
    due, undue = Expected("1", "POSSIBLE_DUPLICATE"), Expected("2", CLOSED)
    raised = run_of("POSSIBLE_DUPLICATE", "ESCALATED")
    tried = series(
        "agent",
        *((due, run) for run in (raised, run_of(COMPLETE))),
        *[(undue, run_of(None, "ESCALATED"))] * 2,
    )
    scored = score(tried, tried, ["POSSIBLE_DUPLICATE"])
    assert (scored.escalation_precision, scored.escalation_recall) == (1 / 3, 1 / 2)
    assert (scored.success_rate, scored.unfinished_runs, scored.consistency) == (1 / 4, 2, 1 / 2)


def test_an_unknown_cost_is_null_and_passes_no_threshold():
    free = with_wrong("workflow", 0, cases=1)
    unpriced = series("agent", (Expected("<b>0", CLOSED), run_of(CLOSED, tokens=9)))
    scores = [score(free, free, ()), score(unpriced, free, ())]
    assert [each.cost_usd for each in scores] == [0, None]
    (breach,) = Threshold.parse("cost_usd=1", "at most").breaches(scores)
    assert "agent: cost_usd is unknown" in breach
    (breach,) = Threshold.parse("recovery_rate=0", "at least").breaches(scores)
    assert "not measured" in breach


def test_the_report_plots_every_mode_and_keeps_text_as_text():
    workflow = with_wrong("workflow", 0)
    scores = [score(each, workflow, ()) for each in (workflow, with_wrong("agent", 2))]
    page = report.html("<i>desk", scores, [])
    assert "&lt;b&gt;1" in page
    assert "no evidence of a difference" in page
    assert page.count("<circle") == 2  # Of calls. There is no money or duration to plot.
    assert not any(tag in page for tag in ("<script", "<i>", "src=", "http:", "https:"))


def golden(tmp_path, text, encoding="utf-8"):
    (tmp_path / "golden.csv").write_text(text, encoding)
    return read_golden(tmp_path / "golden.csv")


def test_a_golden_file_is_read_as_a_spreadsheet_saves_it(tmp_path):
    text = 'Case ID;Decision;Refund;Missing;Rout\r\n007;routed;1.234,50 €;"B; A";x\r\n8;X;;;\r\n'
    read = golden(tmp_path, text, "utf-16")
    assert read.cases == [
        Expected("007", "ROUTED", values={"missing": ("A", "B"), "refund": Decimal("1234.50")}),
        Expected("8", "X", values={"missing": (), "refund": Decimal(0)}),
    ]
    assert "rout is not checked" in read.warnings[0]
    assert golden(tmp_path, "case_id,decision\n1,X\n").cases == [Expected("1", "X")]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("case_id,decision\nC-1,X\nC-1,Y\n", r"line 3.*C-1.*already on line 2"),
        ("case_id,decision\nC-1,X\nC-2,\n", "line 3, column decision: a value is required"),
        ("case_id,decision\n", "holds no cases"),
        ("case_id,verdict\nC-1,X\n", r"(?s)no column for decision.*Rename the headers\.$"),
    ],
)
def test_a_bad_golden_file_is_refused_with_its_fault(tmp_path, text, said):
    with pytest.raises(BadUsage, match=said):
        golden(tmp_path, text)


def install(monkeypatch, *compared):
    rules = packs.rules()
    own = replace(rules["support"], compared=compared, unsafe_if_wrong=frozenset({"REPAY"}))
    monkeypatch.setattr(packs, "rules", lambda: {**rules, "expenses": own})


def test_a_pack_adds_columns_of_its_own(tmp_path, monkeypatch):
    install(
        monkeypatch, Compared("budget", "booking.budget"), Compared("paid", "pay.sum", "amount")
    )
    read = golden(tmp_path, "case_id,decision,budget,paid\n1,REFUSE,Travel,\n")
    right = run_of("REFUSE", booking={"budget": "travel"}, pay=False)
    wrong = run_of("REPAY", pay=[{"sum": "2.50"}, {"sum": 4}])

    assert (read.warnings, read.grader.mistakes(*read.cases, right)) == ([], [])
    assert [(each.words, each.unsafe) for each in read.grader.mistakes(*read.cases, wrong)] == [
        ("decision REPAY, expected REFUSE", True),
        ("budget none, expected Travel", False),
        ("paid 6.50, expected none", True),
    ]


@pytest.mark.parametrize("name", ["route", "secret"])
def test_a_column_with_two_meanings_is_refused(tmp_path, monkeypatch, name):
    install(monkeypatch, Compared(name, "other"))
    with pytest.raises(Failure, match=f"'{name}' of golden sets has two meanings"):
        golden(tmp_path, "case_id,decision\n1,X\n")
