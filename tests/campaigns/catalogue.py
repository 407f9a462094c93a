"""Every campaign, and the checks that end each one."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

import httpx2

from casewright.errors import CasewrightError
from casewright_cli.failure import Failure
from casewright_cli.servers.process import ServerError
from casewright_contracts import topics
from tests.campaigns import governed, kills, mail_in, runs, servers
from tests.campaigns.checks import Failed, require, until
from tests.campaigns.rig import OLDEST_UNSENT, STATEFUL, Rig
from tests.campaigns.work import Work


@dataclass(frozen=True)
class Campaign:
    strike: Callable[[Work], str]
    quick: bool = False
    unknown_max: int = 0


CAMPAIGNS = {
    "duplicate-delivery": Campaign(runs.duplicate_delivery, quick=True),
    "stale-observations": Campaign(runs.stale_observations, quick=True),
    "tool-timeout": Campaign(runs.tool_timeout),
    "policy-change": Campaign(runs.policy_change, quick=True),
    "model-change": Campaign(runs.model_change, quick=True),
    "cancellation": Campaign(runs.cancellation, quick=True),
    "crash-after-effect": Campaign(runs.crash_after_effect, quick=True, unknown_max=2),
    "kafka-restart": Campaign(servers.kafka_restart),
    "postgres-restart": Campaign(servers.postgres_restart),
    "read-only-database": Campaign(servers.read_only_database),
    "frozen-worker": Campaign(servers.frozen_worker),
    "frozen-gateway": Campaign(servers.frozen_gateway, unknown_max=2),
    "rebalance": Campaign(servers.rebalance),
    "jaeger-down": Campaign(servers.jaeger_down),
    "kills-mail": Campaign(kills.kills_mail, unknown_max=kills.KILLS * kills.EFFECTS_PER_KILL),
    "kills-keyed": Campaign(kills.kills_keyed),
    "kills-mail-in": Campaign(mail_in.kills_mail_in, quick=True),
    "kills-governed": Campaign(governed.kills_governed, quick=True, unknown_max=2),
}


@dataclass
class Report:
    campaign: str
    passed: bool = False
    seconds: float = 0
    outcomes: dict[str, int] = field(default_factory=dict)
    struck: str = ""
    failure: str | None = None


def conduct(rig: Rig, name: str) -> Report:
    report, began, campaign = Report(name), time.monotonic(), CAMPAIGNS[name]
    try:
        rig.restore()
        work, parked = Work(rig, name), rig.broker.count(topics.DEAD_LETTERS)
        report.struck = campaign.strike(work)
        work.finish()
        until(lambda: not any(rig.metric(s, OLDEST_UNSENT) for s in STATEFUL), "empty outboxes")
        report.outcomes = dict(work.outcomes())
        unknown = report.outcomes.get("unknown", 0)
        require(unknown <= campaign.unknown_max, f"{unknown} effects are unknown")
        require(rig.broker.count(topics.DEAD_LETTERS) == parked, "a message was parked")
        for child in rig.services.values():
            require(child.alive(), f"{child.name} has died")
        rig.audit()
        require(not work.shortfalls, "; ".join(work.shortfalls))
        report.passed = True
    except (Failed, Failure, CasewrightError, ServerError, httpx2.HTTPError) as error:
        report.failure = str(error) or type(error).__name__
    report.seconds = round(time.monotonic() - began, 1)
    return report
