"""Approved effects under kill -9, at seeded moments of the sending."""

import random
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from casewright_contracts.effects import HTTP, MAIL
from tests.campaigns.checks import require, until
from tests.campaigns.work import Work

KILLS = 20
EFFECTS_PER_KILL = 50
RECOVERY_SECONDS_MAX = 30
UNKNOWN_SHARE_MAX = 0.05


def kills_mail(work: Work) -> str:
    proof = _send_under_kills(work, MAIL)
    unknown = work.outcomes()["unknown"]
    # A short run's share says nothing: one kill of the gateway can leave four in doubt.
    few = work.rig.quick or unknown < UNKNOWN_SHARE_MAX * len(work.due)
    require(few, f"{unknown} are unknown; {proof}")
    return f"{proof}; the server has {work.arrived()}"


def kills_keyed(work: Work) -> str:
    proof = _send_under_kills(work, HTTP)
    asked = sum(bool(work.rig.outside.calls["outcome", case]) for case in work.cases)
    return f"{proof}; the shop has {work.arrived()}, and confirmed {asked} when asked"


def _send_under_kills(work: Work, channel: str) -> str:
    """One wave is approved and sent while the next is investigated, so every service is at work."""
    rig, chance = work.rig, random.Random(work.rig.seed)
    waves = [work.new(EFFECTS_PER_KILL, [channel]) for _ in range(2 if rig.quick else KILLS)]
    victims = [chance.choice(sorted(rig.services)) for _ in waves]
    work.submit(waves[0])
    recoveries = [
        _kill_during(work, wave, following, victim, chance.randint(1, len(wave) * 4 // 5))
        for wave, following, victim in zip(waves, [*waves[1:], []], victims, strict=True)
    ]
    require(len(work.runs()) == len(work.due), "there is not exactly one run for each case")
    killed = ", ".join(f"{name} {count}" for name, count in sorted(Counter(victims).items()))
    longest, victim = max(zip(recoveries, victims, strict=True))
    median = sorted(recoveries)[len(recoveries) // 2]
    proof = f"{len(victims)} kills ({killed}); recovery at most {longest:.1f} s ({victim})"
    if not rig.quick and longest > RECOVERY_SECONDS_MAX:
        work.shortfalls.append(f"recovery took over {RECOVERY_SECONDS_MAX} s")
    return f"{proof}, median {median:.1f} s"


def _kill_during(
    work: Work, wave: Sequence[str], following: Sequence[str], victim: str, after: int
) -> float:
    """Seconds from the kill until the wave has ended, and all of the next waits for a person."""
    rig, approvals = work.rig, work.waiting(wave)
    with ThreadPoolExecutor(2) as pool:
        approving = pool.submit(work.approve, approvals)
        until(lambda: work.arrived(wave) >= after - 5, "the sending to begin", every=0.002)
        submitted = pool.submit(work.submit, following) if following else None
        until(lambda: work.arrived(wave) >= after, "the moment to kill", every=0.002)
        killed_at = time.monotonic()
        rig.kill(rig.services[victim])
        rig.restore()
        approving.result()
        if submitted:
            submitted.result()

    def at_rest() -> bool:
        live = work.runs("RUNNING", "WAITING_APPROVAL")
        return all(run["case_id"] in following and run["status"] != "RUNNING" for run in live)

    until(at_rest, f"the runs to move after the kill of {victim}", every=0.5)
    if following:
        work.waiting(following)
    return time.monotonic() - killed_at
