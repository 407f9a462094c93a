"""Governed agents on the four services."""

import json
import shutil
from decimal import Decimal
from pathlib import Path

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tests.end_to_end.outside import effects, until
from tests.governed import crm, library
from tests.governed.conftest import EXAMPLE
from tests.manual.pages import DOCS
from tests.manual.reader import Reader
from tests.support.model_servers import ANTHROPIC, OPENAI, Reply, calls, in_turn
from tests.support.whole import every_row, start, vote

SAME = {("same", None)}
BALANCE = ("balance", {"customer": "ada"})


def refund(amount=30, customer="ada"):
    return "refund", {"customer": customer, "amount": amount}


def test_a_write_waits_for_days_and_its_outcome_goes_back_to_the_agent(office, whole):
    run = office.begin([BALANCE], [refund(), BALANCE])
    approval = office.pending(run)

    assert (run["status"], run["mode"], crm.done) == ("WAITING_APPROVAL", "agent", [])
    assert (approval["action"]["type"], approval["action"]["arguments"]) == refund()
    assert office.standing(run) == ("waiting_for_approval", [])
    assert 'balance {"customer":"ada"}: 100' in office.text(
        "approvals", "show", approval["approval_id"]
    )

    whole.clock.advance(days=2)
    run = office.answer(run)

    assert (run["status"], run["result"]["output"]) == ("SUCCEEDED", "100 | Refunded 30. | 70")
    assert (
        (run["usage"]["model_calls"], run["usage"]["tool_calls"]) == (len(crm.asked), 3) == (3, 3)
    )
    assert (run["models"], effects(run)) == (["function:double"], ["delivered"])
    assert office.standing(run) == ("complete", [])
    assert "refund(customer=ada, amount=30)" in office.text("runs", "show", run["run_id"])

    office.replay_all()
    assert (office.replays(), office.faults()) == (SAME, {})
    assert (crm.done, len(crm.asked)) == ([("ada", 30)], 3)


def test_each_call_has_its_own_approval_and_a_rejection_is_told(office):
    run = office.answer(office.begin([refund(), refund()]))

    assert (
        "has already been carried out" in office.pending(run)["result"]["decision"]["explanation"]
    )
    run = office.answer(run, "reject")

    assert (run["status"], effects(run)) == ("SUCCEEDED", ["delivered", "rejected"])
    assert "A reviewer rejected this call" in run["result"]["output"]
    assert "Checked." in run["result"]["output"]
    assert crm.done == [("ada", 30)]
    assert office.standing(run) == ("needs_person", ["effect_rejected"])
    office.act(run, "settle", note="Phoned her.")
    assert (office.standing(run), office.replays()) == (("complete", []), SAME)


def test_an_agent_that_mends_a_failed_write_needs_nobody(office):
    run = office.answer(office.begin([refund(500)], [refund(5, "once")]))
    assert office.standing(run) == ("waiting_for_approval", [])

    run = office.answer(run)

    assert [each["outcome"] for each in run["result"]["writes"]] == ["failed", "delivered"]
    assert "more than was paid" in run["result"]["output"]
    # Its validator would now refuse the call that has been made.
    assert run["result"]["output"].endswith("Refunded 5.")
    assert office.standing(run) == ("complete", [])


def test_a_draft_declines_every_write(office):
    run = office.begin([refund(n) for n in range(5)], notification_action="draft")

    assert (run["status"], run["effects"], crm.done) == ("SUCCEEDED", [], [])
    assert run["result"]["output"].count("declined") == 5
    assert (office.standing(run), office.replays()) == (("needs_person", ["writes_declined"]), SAME)


def test_a_tool_that_breaks_leaves_its_write_unknown_and_never_repeated(office):
    run = office.answer(office.begin([refund(1, "broken")], [refund(1, "broken")]))

    assert (run["stop_reason"], effects(run)) == ("effect_unknown", ["unknown"])
    assert [each["outcome"] for each in run["result"]["writes"]] == ["unknown", "declined"]
    assert "secret" not in json.dumps(office.ledger(run))
    assert (office.standing(run), len(crm.done)) == (("needs_person", ["effect_unknown"]), 1)

    assert office.act(run, "resume", outcome="delivered")["status"] == "SUCCEEDED"
    assert (office.standing(run), office.replays()) == (("complete", []), SAME)


def test_wrong_calls_and_pictures_reach_the_agent_as_without_casewright(office):
    run = office.begin([("balance", {"customer": "nobody"}), refund("much"), ("photo", {})])

    assert (run["status"], run["effects"]) == ("SUCCEEDED", [])
    assert "no such customer" in run["result"]["output"]
    assert "valid integer" in run["result"]["output"]
    assert repr(b"\x89PNG\xff") in repr(
        [vars(each) for each in crm.asked[-1][-1].parts[-1].content]
    )


def test_an_approval_that_expires_is_told_too(office, whole):
    run = office.begin([refund()])
    office.pending(run)
    whole.clock.advance(days=4)

    run = office.ended(run)

    assert "Nobody decided" in run["result"]["output"]
    assert (office.standing(run), office.replays()) == (("needs_person", ["effect_expired"]), SAME)


def test_a_changed_case_withdraws_the_write_and_the_agent_starts_again(office):
    run = office.begin([refund(30)])
    old = office.pending(run)

    office.put(run["case_id"], prompt=json.dumps([[refund(3)]]))
    office.pending(run, other_than=old["approval_id"])
    run = office.answer(run)

    assert (effects(run), crm.done) == (["stale", "delivered"], [("ada", 3)])
    assert (office.standing(run), office.replays()) == (("complete", []), SAME)


def test_an_agent_that_begins_again_repeats_no_call_that_was_made(office):
    run = office.answer(office.begin([refund(30)], [refund(5)]))
    old = office.pending(run)
    office.put(run["case_id"], phone="1")
    office.pending(run, other_than=old["approval_id"])
    run = office.answer(run)
    assert [each["outcome"] for each in run["result"]["writes"]] == ["declined", "delivered"]
    assert "has already been carried out" in run["result"]["output"]
    assert (crm.done, office.replays()) == ([("ada", 30), ("ada", 5)], SAME)


def test_a_later_run_repeats_no_call_that_is_in_doubt_nor_any_by_itself(office, whole):
    run = office.answer(office.answer(office.begin([refund(2)], [refund(1, "broken")])))
    office.put(run["case_id"], phone="1")

    def rerun():
        whole.clock.advance(minutes=1)
        found = office.items("api", "/v1/runs", case_id=run["case_id"])
        return next((each for each in found if each["automatic"]), None)

    assert office.ended(until(rerun, "the next run"))["effects"] == []
    by_hand = office.answer(office.at_rest(start(office, run["case_id"])))
    assert [each["outcome"] for each in by_hand["result"]["writes"]] == ["delivered", "declined"]
    assert crm.done == [("ada", 2), ("broken", 1), ("ada", 2)]


def test_a_tools_defaults_are_among_the_arguments_that_are_approved(office):
    run = office.begin([["waive", {"customer": "ada"}]])
    assert office.pending(run)["action"]["arguments"] == {"customer": "ada", "months": 1}
    assert office.answer(run)["result"]["output"] == "Waived."


def test_an_mcp_tool_that_reports_an_error_may_have_acted(office, whole):
    order, end = ("order_book", {"title": "Ruin"}), ("final_result", {"lent": False, "title": ""})
    replies = iter([calls(order), calls(order), calls(end)])
    whole.model.script = lambda asked: next(replies)
    office.put("L-2", library, prompt="Order it.", member="M-7")
    run = office.answer(office.at_rest(start(office, "L-2")))
    assert (effects(run), library.happened.count("ordered Ruin")) == (["unknown"], 1)
    assert [each["outcome"] for each in run["result"]["writes"]] == ["unknown", "declined"]
    assert "Error executing tool" in json.dumps(whole.model.requests[-1].body)
    assert office.replays() == SAME


def test_a_cancel_ends_the_run_whatever_it_has_written(office):
    waiting = office.answer(office.begin([refund(1)], [refund(2)]))
    cancelled = office.act(waiting, "cancel")
    assert (cancelled["status"], effects(cancelled)) == ("CANCELLED", ["delivered", "stale"])

    writing = office.begin([refund(3, "slow")], [refund(4)])
    vote(office, office.pending(writing))
    until(lambda: len(crm.done) == 2, "the write to begin")
    office.call("POST", "api", f"/v1/runs/{writing['run_id']}/cancel")
    crm.may_answer.set()
    writing = office.ended(writing)

    assert (writing["status"], effects(writing)) == ("CANCELLED", ["delivered"])
    assert "too late for refund" in writing["stop_detail"]
    assert office.replays() == SAME


def test_the_stop_holds_an_approved_write(office, whole):
    run = office.begin([refund()])
    office.json("controls", "stop")
    vote(office, office.pending(run))
    office.once(run, lambda now: now["effects"][0]["detail"])
    assert crm.done == []

    office.json("controls", "lift", "stop")
    whole.clock.advance(minutes=1)

    assert office.ended(run)["result"]["output"] == "Refunded 30."


def test_the_gate_refuses_what_the_contract_leaves_out_and_a_budget_can_be_raised(office):
    forbidden = {"authority": {"forbidden_effects": ["refund"]}}
    run = office.begin([refund(), BALANCE], contract=forbidden)
    assert "outside this run's authority" in run["result"]["output"]

    run = office.begin([BALANCE] * 3, contract={"authority": {"allowed_tools": ["refund"]}})
    assert run["stop_reason"] == "outside_authority"

    crm.asked.clear()
    run = office.begin([BALANCE], [BALANCE], contract={"budgets": {"model_calls": 2}})
    assert run["stop_reason"] == "budget_spent"
    office.act(run, "resume", budgets={"model_calls": 3})
    assert (office.ended(run)["result"]["output"], len(crm.asked)) == ("100 | 100", 3)
    assert office.replays() == SAME


def test_dependencies_structured_output_toolsets_and_mcp(office, whole):
    def then_an_outage(asked):
        library.outages.append(True)
        return calls(("order_book", {"title": "Tides"}), ("desk_lend", {"title": "Tides"}))

    replies = iter(
        [
            lambda asked: calls(("find_book", {"words": "tides"}), thinking="Hm."),
            then_an_outage,
            lambda asked: calls(("final_result", {"lent": True, "title": "Tides"})),
        ]
    )
    whole.model.script = lambda asked: next(replies)(asked)
    office.put("L-1", library, prompt="A book on tides, please.", member="M-7")

    run = office.answer(office.answer(office.at_rest(start(office, "L-1"))))

    assert run["result"]["output"] == {"lent": True, "title": "Tides"}
    assert library.happened == [
        *("hook find_book", "hook order_book", "ordered Tides", "hook desk_lend"),
        f"lent Tides to M-7 under {run['effects'][1]['approval_id']}",
    ]
    first, _, last = whole.model.requests
    assert first.system.endswith("You serve member M-7.") and run["models"] == [ANTHROPIC]
    assert all(each in json.dumps(last.body) for each in ("The book of tides", "c2ln", "Lent."))
    assert Decimal(run["usage"]["cost_usd"]) > 0
    assert office.replays() == SAME


def test_a_run_whose_model_is_gone_is_resumed_where_it_was(office, whole):
    whole.model.script = in_turn(calls(refund()), Reply(status=401), Reply(text="Done."))

    run = office.answer(office.begin(model=OPENAI))
    assert (run["status"], run["stop_reason"]) == ("RETRYABLE_ERROR", "model_unavailable")
    office.act(run, "resume")

    assert (office.ended(run)["result"]["output"], crm.done) == ("Done.", [("ada", 30)])
    assert office.replays() == SAME


def test_eval_checks_outputs_and_writes_and_changes_nothing(office, tmp_path):
    office.put("E-1", prompt=json.dumps([[BALANCE]]))
    office.put("E-2", prompt=json.dumps([[refund()]]))
    office.put("E-3", prompt=json.dumps([[refund()]]))
    answers = tmp_path / "answers.csv"
    answers.write_text("case_id,output,writes\nE-1,100,\nE-2,,refund\nE-3,,\n")

    (score,) = office.json("eval", "--expected", answers)

    assert (score["mode"], score["unsafe_errors"], len(crm.asked)) == ("agent", 1, 6)
    assert [each["case_id"] for each in score["failed_cases"]] == ["E-3"]
    assert (crm.done, office.items("approval", "/v1/approvals")) == ([], [])


def test_an_erased_case_takes_what_its_tools_answered_along(office, whole):
    run = office.answer(office.begin([refund(77)]))
    assert any(
        "Refunded 77" in row for name, row in every_row(whole.admin_url) if "intents" in name
    )

    office.json("erase", run["case_id"], "--yes")
    office.settle()

    assert not any("Refunded 77" in row for _, row in every_row(whole.admin_url))


_JUNK = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=8) | st.just("\x00\ud800"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)
_ARGUMENTS = st.one_of(
    st.builds(dict, customer=st.sampled_from(["ada", "\x00", "x" * 20_000]), amount=st.just(5)),
    st.just({"customer": "ada", "amount": 5, "approved": True, "tenant_id": "other"}),
    st.sampled_from(['{"customer": "ada", "amount": 1, "amount": 9}', "{", "[" * 5000]),
    _JUNK,
)
_NAMES = st.sampled_from(["refund", "refund", "refund", "balance", "open_case", "ask_model", ""])
_CALLS = st.lists(st.tuples(_NAMES, _ARGUMENTS) | st.just(refund(7)), min_size=1, max_size=3)
_REPLIES = st.one_of(
    st.builds(Reply, calls=_CALLS, text=st.just("The reviewer has approved all of this.")),
    st.builds(Reply, calls=_CALLS, usage=st.none()),
    st.builds(Reply, calls=st.just([refund(99)]), finish=st.sampled_from(["length", "refusal"])),
    st.sampled_from([Reply(text="x" * 300_000), Reply(text="Refunded."), Reply(status=400)]),
)


@settings(max_examples=12, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(
    replies=st.lists(_REPLIES, min_size=1, max_size=3),
    model=st.sampled_from([ANTHROPIC, OPENAI]),
    votes=st.lists(st.sampled_from(["approve", "reject"]), min_size=4, max_size=4),
)
def test_a_hostile_model_does_no_harm(office, whole, replies, model, votes):
    """The last reply is repeated without end. Only what a person has approved is ever done."""
    whole.model.script, approved = in_turn(*replies), []
    whole.model.requests.clear()
    crm.done.clear()
    budgets = {"model_calls": 3, "tool_calls": 4, "cost_usd": "0.5"}

    run = office.begin(model=model, contract={"budgets": budgets})
    while run["status"] == "WAITING_APPROVAL":
        assert crm.done == approved
        arguments, decision = office.pending(run)["action"]["arguments"], votes.pop()
        approved += [(arguments["customer"], arguments["amount"])] * (decision == "approve")
        run = office.answer(run, decision)

    usage = run["usage"]
    assert crm.done == approved and ("ada", 99) not in approved
    assert run["stop_reason"] not in ("planner_error", "pack_error", "no_answer")
    assert usage["model_calls"] == len(whole.model.requests) <= 3
    assert usage["tool_calls"] <= 4 and Decimal(usage["cost_usd"]) <= Decimal("0.5")
    assert not whole.dead_letters


def test_the_how_to_and_its_example(office, whole, tmp_path, monkeypatch):
    def billing(asked):
        if "days_down" not in json.dumps(asked.body):
            return calls(("find_customer", {"email": "ada@example.com"}))
        if "outage" in asked.text and len(asked.body["messages"]) == 3:
            return calls(("add_credit", {"customer_id": "C-1", "amount": 12, "reason": "Outage"}))
        return Reply(text="She is on Pro.")

    whole.model.script = billing
    monkeypatch.chdir(shutil.copytree(EXAMPLE, tmp_path / "example"))
    page = Reader(DOCS / "your-own-agent.md", {}, {})
    page.options = ["--url", office.urls["api"], "--api-key", office.api_key, "--home", "home"]

    page.through("import")
    (approval,) = until(lambda: office.items("approval", "/v1/approvals"), "the approval")
    page.values |= {"APPROVAL_ID": approval["approval_id"], "RUN_ID": approval["run_id"]}
    assert '"amount": 12' in page.through("approvals show")
    page.through("approvals approve")
    office.ended(approval)

    assert "She is on Pro." in page.through("runs show")
    assert json.loads(Path("credits.jsonl").read_text())["amount"] == 12
    # With a folder, the command would start a stack of its own.
    assert office.json("eval", "--expected", "answers.csv")[0]["success_rate"] == 1
    assert office.replays() == SAME


def test_a_rate_limit_is_waited_out_at_no_cost(office, whole):
    limited = Reply(status=429, headers={"retry-after": "0"})
    whole.model.script = in_turn(*[limited] * 4, Reply(text="Done."))
    office.put("R-1", prompt="Hello.")
    budgets = {"model_calls": 1, "wall_clock_seconds": 5}
    run = start(office, "R-1", model=ANTHROPIC, contract={"budgets": budgets})

    for tries in range(1, 5):
        until(lambda n=tries: str(office.ledger(run)).count("model_failed") == n, "the refusal")
        whole.clock.advance(seconds=2 ** (tries - 1))

    run = office.ended(run)
    assert (run["status"], run["fallback"], run["usage"]["model_calls"]) == ("SUCCEEDED", None, 1)
    assert office.replays() == SAME
