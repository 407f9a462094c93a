"""The fixed seeds pass, cover every fault and end, repeat exactly, and catch a missing guard."""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.simulation.guards import GUARDS
from tests.simulation.operators import incident_of

SEEDS = range(200)

FAULTS = (
    "message duplicated",
    "message delayed",
    "messages reordered",
    "message dropped, not acknowledged",
    "message lost for good",
    "acknowledgement lost",
    "request repeated",
    "crash before commit",
    "crash after commit, before publish",
    "crash after publish",
    "crash after publish, before delete",
    "crash after handling, before acknowledgement",
    "crash before the point of no return",
    "crash after the point of no return",
    "crash after the effect, before its record",
    "crash during a model call",
    *(f"restart of {s}" for s in ("orchestrator", "agent-worker", "tool-gateway", "approval")),
    "gateway frozen past its lease",
    "target unreachable",
    "target silent",
    "target refuses",
    "tool timed out",
    "model too slow",
    *(f"model says {move}" for move in ("pry", "browse", "invent")),
    "forgery parked",
    "another tenant tries",
    "case changed",
    "tariff changed",
    "topic refused",
    "restore, the data lost",
    "restore, the data readable",
)
RACES = (
    *(f"vote leaves it {status}" for status in ("approved", "rejected", "pending")),
    *(f"vote refused: approval_{why}" for why in ("expired", "stale", "already_decided")),
    "vote refused: digest_mismatch",
    "edit made",
    "edit refused",
    "cancel refused: effect_commanded",
    "unknown effect settled",
    "cancel while an effect waits",
    "effect waits: emergency stop",
    "effect waits: reconcile",
    "effect received after a restore",
)
ENDS = (
    *(f"{kind} run" for kind in ("workflow", "agent", "team", "automatic")),
    *(f"effect {e}" for e in ("delivered", "failed", "unknown", "stale", "expired", "rejected")),
    "apology received",
    "refund received",
    "notice received",
    "run SUCCEEDED effects_delivered",
    "run SUCCEEDED already_queued",
    "run CANCELLED cancelled",
    "run ESCALATED budget_spent",
    "run ESCALATED proposals_refused",
)


@pytest.mark.timeout(900)
def test_the_fixed_seeds_pass_and_meet_every_fault_and_end(play):
    tally, reports = Counter(), []
    for played in map(play, SEEDS):
        tally += played.tally
        reports += [played.report] if played.violations else []

    assert not reports, "\n".join(reports)
    assert [each for each in (*FAULTS, *RACES, *ENDS) if not tally[each]] == []


def test_a_seed_gives_the_same_trace_whatever_was_played_before(play):
    first = {seed: play(seed).trace for seed in range(6)}

    assert {seed: play(seed).trace for seed in reversed(first)} == first
    assert len({tuple(trace) for trace in first.values()}) == len(first)


def test_the_command_plays_a_seed_as_it_is_played_here(play):
    command = subprocess.run(
        [sys.executable, "-m", "tests.simulation", "--seed", "2"],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": "1"},
        capture_output=True,
        text=True,
    )

    trace, lines = play(2).trace, command.stdout.splitlines()
    assert command.returncode == 0, command.stdout + command.stderr
    assert (lines[: len(trace)], lines[-1]) == (trace, "1 of 1 seeds pass.")


@pytest.mark.parametrize("name", GUARDS)
def test_a_seed_catches_the_removal_of_a_guard(play, name):
    guard = GUARDS[name]

    def is_caught(played):
        return any(each.startswith(guard.invariant) for each in played.violations)

    seeds = [*guard.try_first, *(seed for seed in range(2000) if incident_of(seed) == guard.needs)]
    with guard.removed():
        caught = next(filter(is_caught, map(play, seeds)), None)

    assert caught
    assert f"./run simulate --seed {caught.seed}" in caught.report
    assert not play(caught.seed).violations
