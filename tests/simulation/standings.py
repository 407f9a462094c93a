"""How each case must stand when nothing is left to happen, by the results that were published."""

from collections.abc import Sequence

from casewright_contracts.follow_ups import Standing
from casewright_contracts.values import Json
from tests.simulation.virtual_time import Stage

MOVES = "no case is stuck, and no open item is lost"

_BAD_ENDS = ("rejected", "expired", "failed")


def check(stage: Stage, case: Standing, runs: Sequence[Json]) -> None:
    """`runs` are the case's, oldest first."""
    stage.count(f"case {case.state}")
    concluded = [run for run in runs if run["result"]]
    allowed = ("needs_person", "complete") if concluded else ("needs_person", "new")
    stage.require(case.state in allowed, MOVES, f"{case.case_id} stays {case.state}")
    explained = bool(case.open_items) == (case.state == "needs_person")
    stage.require(explained, MOVES, f"{case.case_id} is {case.state} with {case.open_items}")

    still_open = {each.approval_id for each in case.open_items}
    for number, run in enumerate(runs):
        made_again = {each["type"] for later in runs[number + 1 :] for each in later["effects"]}
        for effect in run["effects"]:
            undone = effect["status"] in _BAD_ENDS and effect["type"] not in made_again
            if undone or effect["status"] == "unknown":
                key = effect["approval_id"]
                stage.require(key in still_open, MOVES, f"{key} is {effect['status']}, and unseen")
    if case.state == "complete":
        last = concluded[-1]
        ends = {each["approval_id"]: each["status"] for run in runs for each in run["effects"]}
        owed = [ends.get(each["approval_id"]) for each in (*last["effects"], *last["repeats"])]
        done = set(owed) <= {"delivered"} or "delivered" in ends.values()
        stage.require(done, MOVES, f"{case.case_id} is complete, but its actions are {owed}")
