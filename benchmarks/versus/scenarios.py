"""The scenarios. Each yields one row of figures for each system."""

import asyncio
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import uvloop

from benchmarks.versus import history, ours, pack
from benchmarks.versus.driving import drive
from benchmarks.versus.meter import Figures, Meter, peak_megabytes
from benchmarks.versus.peers import running as peers
from casewright_cli.stack import admin
from casewright_cli.stack.home import Home
from casewright_cli.stack.provisioning import ProvisionedHome

US = "casewright"
AT_ONCE = 1000
PEERS_AT_ONCE = (4, 32, 250)
"""In each process."""


@dataclass(frozen=True)
class Bench:
    provisioned: ProvisionedHome
    folder: Path
    scale: float

    def count(self, usual: int) -> int:
        return max(8, round(usual * self.scale))

    def on_kafka(self, **options: object):  # type: ignore[no-untyped-def]
        return ours.on_kafka(self.provisioned, **{"runs_at_once": str(AT_ONCE)} | options)


def throughput(bench: Bench) -> Iterator[Figures]:
    """Runs a second. Each peer is first tried with several numbers of processes and of runs."""
    with bench.on_kafka() as stack:
        _measure(stack, bench.count(2000))
        yield _measure(stack, bench.count(6000))
    for name in peers.NAMES:
        with peers.running(name, bench.provisioned.postgres) as peer:
            yield peer.measure(bench.count(1000), *_best_shape(bench, peer))


def _best_shape(bench: Bench, peer: peers.Peer) -> tuple[int, int]:
    """The number of processes, and of runs at once in each."""

    @cache
    def speed(processes: int, at_once: int) -> float:
        runs = bench.count(max(200, processes * at_once))
        return float(peer.measure(runs, processes, at_once)["per_s"])

    at_once = max(PEERS_AT_ONCE, key=lambda each: speed(peers.CORES, each))
    return max({1, peers.CORES}, key=lambda each: speed(each, at_once)), at_once


def fanout(bench: Bench) -> Iterator[Figures]:
    """2,000 runs at once with plans that wait 1 s, and then 10,000 for us."""
    runs, many = bench.count(2000), bench.count(10_000)
    os.environ[pack.PLAN_SECONDS] = "1"
    with bench.on_kafka(runs_at_once=str(many), model_calls_at_once=str(many)) as stack:
        _measure(stack, runs, runs)
        yield _measure(stack, runs, runs)
        yield _measure(stack, many, many) | {"system": f"{US}, {many:,} at once"}
    for name in peers.NAMES:
        with peers.running(name, bench.provisioned.postgres) as peer:
            yield peer.measure(runs, peers.CORES, runs // peers.CORES, plan_seconds=1)


def latency(bench: Bench) -> Iterator[Figures]:
    """One run at a time: over Kafka's public topics, over HTTP when embedded."""
    runs = bench.count(100)
    with bench.on_kafka() as stack:
        _measure(stack, runs, 1)
        yield _measure(stack, runs, 1)
    with ours.embedded(Home(bench.folder / "embedded")) as stack:
        _measure(stack, runs // 4, 1)
        yield _measure(stack, runs, 1) | {"system": f"{US}, embedded"}
    for name in peers.NAMES:
        with peers.running(name, bench.provisioned.postgres) as peer:
            yield peer.measure(runs, 1, 1)


def with_history(bench: Bench) -> Iterator[Figures]:
    """Throughput before and after 100,000 finished runs and 100,000 waiting approvals."""
    with bench.on_kafka() as stack:
        _measure(stack, bench.count(2000))
        yield _measure(stack, bench.count(5000)) | {"system": f"{US}, empty store"}
        _measure(stack, 4, 1, "send_after_approval")
        time.sleep(1)
        asyncio.run(history.fill(bench.provisioned.postgres.url, bench.count(100_000)))
        yield _measure(stack, bench.count(5000))


def idle(bench: Bench) -> Iterator[Figures]:
    """The share of one core that the four services use with nothing to do."""
    with bench.on_kafka() as stack:
        _measure(stack, 50)
        time.sleep(5)
        meter = Meter(stack.tiers)
        time.sleep(bench.count(30))
        percent = {tier: round(100 * share, 2) for tier, share in meter.cores().items()}
        in_all = round(sum(percent[name] for name in stack.services), 2)
        yield {"system": US, "per_s": 0, "percent_of_core": in_all, "percent_by_tier": percent}


def tracing(bench: Bench) -> Iterator[Figures]:
    """Throughput with every span sent to Jaeger, and with none."""
    for name, traces in ((f"{US}, tracing", True), (US, False)):
        with bench.on_kafka(tracing=traces) as stack:
            _measure(stack, bench.count(2000))
            yield _measure(stack, bench.count(3000)) | {"system": name}


def replicas(bench: Bench) -> Iterator[Figures]:
    """Throughput with one replica of each service, and with two."""
    for count in (1, 2):
        each = dict.fromkeys(bench.provisioned.members(), count)
        with bench.on_kafka(replicas=each) as stack:
            _measure(stack, bench.count(3000))
            yield _measure(stack, bench.count(4000)) | {"system": f"{US}, {count} of each"}


def flood(bench: Bench) -> Iterator[Figures]:
    """One tenant's runs, one at a time, while another has asked for 10,000 at once."""
    with ours.on_kafka(bench.provisioned) as stack:
        key = admin.owners_key(bench.provisioned.home, bench.provisioned.postgres.url, "neighbour")
        ours.load_cases(bench.provisioned.home.path, stack.endpoints.api, key)
        yield from uvloop.run(_beside_a_flood(stack, bench.count(10_000)))


async def _beside_a_flood(stack: ours.Stack, runs: int) -> list[Figures]:
    async with (
        ours.over_kafka(stack.kafka) as loud,
        ours.over_kafka(stack.kafka, tenant="neighbour") as quiet,
    ):
        meter, waits = Meter(stack.tiers), list[float]()
        flooding = asyncio.create_task(drive(loud, range(runs), runs))
        while not flooding.done() or len(waits) < 2:
            await asyncio.sleep(0.1)
            waits += await drive(quiet, [len(waits)], 1)
        neighbour = meter.read(waits) | {"max_ms": round(1000 * max(waits))}
        return [
            {"system": US, **meter.read(await flooding)},
            {"system": f"{US}, the other tenant"}
            | {name: neighbour[name] for name in ("runs", "per_s", "p50_ms", "max_ms")},
        ]


def _measure(
    stack: ours.Stack, runs: int, at_once: int = AT_ONCE, action: str = "draft"
) -> Figures:
    async def measured() -> Figures:
        way = (
            ours.over_kafka(stack.kafka, action) if stack.kafka else ours.over_http(stack.endpoints)
        )
        async with way as investigate:
            meter = Meter(stack.tiers)
            return meter.read(await drive(investigate, range(runs), at_once))

    figures, pids = uvloop.run(measured()), [p for each in stack.services.values() for p in each]
    how = {"processes": len(pids), "at_once": at_once, "peak_mb": peak_megabytes(pids)}
    return {"system": US, **figures, **how}


SCENARIOS: dict[str, Callable[[Bench], Iterator[Figures]]] = {
    "throughput": throughput,
    "fanout": fanout,
    "latency": latency,
    "history": with_history,
    "idle": idle,
    "tracing": tracing,
    "replicas": replicas,
    "flood": flood,
}
