"""A governed agent's write under kill -9 of each service: approved once, and done once."""

from collections import Counter
from collections.abc import Sequence

from tests.campaigns.checks import require, until
from tests.campaigns.work import Work

_GATEWAY, _WORKER = "tool-gateway", "agent-worker"
_QUICKLY = {"termination": {"model_seconds": 20}}
"""So that a model call which dies with its worker is given up sooner."""

MODEL_CALLS = 3


def kills_governed(work: Work) -> str:
    services = sorted(work.rig.services)
    rounds = [services] if work.rig.quick else [[name] for name in services]
    for victims in rounds:
        _kill_at_every_stage(work, victims)
    asked = Counter(each["case_id"] for each in work.approvals(status=None))
    require(asked == dict.fromkeys(work.cases, 1), "a write had not exactly one approval")
    return f"{len(services)} kills, with a run at each stage; the shop has {work.arrived()}"


def _kill_at_every_stage(work: Work, victims: Sequence[str]) -> None:
    """One run is in a read, one waits, one is just approved, one writes, one is in a model call."""
    rig, calls = work.rig, work.rig.outside.calls
    reading, waiting, approved, writing, thinking = cases = work.new_prompts(5)
    work.submit(cases[1:], contract=_QUICKLY)
    approval = {each["case_id"]: each for each in work.waiting(cases[1:])}
    work.hold("effect", [writing])
    work.hold("clerk", [thinking])
    work.hold("register", [reading])
    work.approve([approval[writing], approval[thinking]])
    work.submit([reading], contract=_QUICKLY)
    work.await_calls("effect", [writing])
    work.await_calls("register", [reading])
    until(lambda: calls["clerk", thinking] == MODEL_CALLS, "the last model call", every=0.02)

    work.approve([approval[approved]])
    for name in victims:
        rig.kill(rig.services[name])
    rig.restore()
    require(not work.arrived([waiting, reading]), "a write was made before its approval")
    work.finish()

    for run in work.runs():
        if (case := run["case_id"]) in cases:
            (write,) = run["effects"]
            may_be_lost = _GATEWAY in victims and case in (writing, approved)
            require(write["status"] == "delivered" or may_be_lost, f"{case} is {write['status']}")
            heard = "Paid." if write["status"] == "delivered" else "may or may not"
            require(heard in run["result"]["output"], f"{case} did not hear of its write")
            # Only a call that was under way may be made again.
            again = _WORKER in victims and case in (thinking, approved)
            require(calls["clerk", case] <= MODEL_CALLS + again, f"{case} repeated a model call")
            require(calls["register", case] == 1 or case == reading, f"{case} repeated its read")
