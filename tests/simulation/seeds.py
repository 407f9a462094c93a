"""Plays seeds, one after another, on one database."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from traceback import format_exc

from casewright_orchestrator.cases import case_queries
from casewright_orchestrator.settings import Settings
from casewright_orchestrator.storage import queries
from tests.simulation.cluster import Cluster
from tests.simulation.invariants import ENDS, LEDGER, TENANTS, InvariantChecker
from tests.simulation.operators import Operators, incident_of
from tests.simulation.people import People
from tests.simulation.services import Orchestrator, Process, settings_of
from tests.simulation.standings import MOVES, check
from tests.simulation.storage import Storage
from tests.simulation.virtual_time import Life, Stage, VirtualLoop

NO_ERROR = "nothing breaks"


@dataclass(frozen=True)
class Played:
    seed: int
    violations: list[str]
    tally: Counter[str]
    trace: list[str]

    @property
    def report(self) -> str:
        lines = [f"Seed {self.seed} fails.", *(f"  {each}" for each in self.violations)]
        return "\n".join([*lines, f"  Play it again: ./run simulate --seed {self.seed}"])


@contextmanager
def simulator(admin_url: str) -> Iterator[Callable[[int], Played]]:
    """Give it a superuser's URL of an empty database. It yields what plays one seed."""
    storage = Storage(admin_url)
    with asyncio.Runner(loop_factory=VirtualLoop) as runner:
        runner.run(storage.open())
        try:
            yield lambda seed: runner.run(_play(storage, seed))
        finally:
            runner.run(storage.close())


async def _play(storage: Storage, seed: int) -> Played:
    await storage.empty()
    stage = Stage(seed)
    with stage.in_charge(), _errors_as_violations(stage):
        checker = InvariantChecker(stage)
        cluster = Cluster(stage, storage, checker)
        try:
            people = People(stage, cluster, checker)
            people.begin()
            Operators(stage, storage, cluster, checker, people).begin(incident_of(seed))
            await cluster.play()
            if not stage.violations:
                left = await storage.open_effects()
                stage.require(not left, ENDS, f"{left} are held for ever")
                if not checker.was_restored:
                    checker.close()
                audit = partial(_audit, stage, checker, cluster.all(Orchestrator)[0])
                await stage.run(Life("auditor"), "verifies", audit)
        except Exception:
            stage.require(False, NO_ERROR, format_exc())
        for process in cluster.all(Process):
            await stage.bury(process.life)
    return Played(seed, stage.violations, stage.tally, stage.trace)


async def _audit(stage: Stage, checker: InvariantChecker, orchestrator: Orchestrator) -> None:
    key = settings_of(Settings).key_ledger
    verdicts = await queries.verify_ledgers(orchestrator.steady, key, None, None, 1000)
    for each in verdicts:
        stage.require(not each.fault, LEDGER, f"{each.run_id}: {each.fault}")
        stage.require(each.run_id in checker.results, ENDS, f"{each.run_id} has no result")
        stage.note(f"{each.run_id} has {each.entries} entries")
    lost = checker.results.keys() - {each.run_id for each in verdicts}
    stage.require(checker.was_restored or not lost, LEDGER, f"{sorted(lost)} have none")
    for tenant in () if checker.was_restored else TENANTS:
        runs = [run for _, run in sorted(checker.results.items()) if run["tenant_id"] == tenant]
        rows = await case_queries.rows(orchestrator.steady, case_queries.CaseFilter(tenant), 10)
        # The bus may have lost the news of a case that no run has concluded on.
        known = rows or not any(run["result"] for run in runs)
        stage.require(known, MOVES, f"{tenant} has no case")
        for row in rows:
            check(stage, case_queries.standing(row, {}), runs)


@contextmanager
def _errors_as_violations(stage: Stage) -> Iterator[None]:
    """The services outlive their own bugs, and only log them."""

    class Listener(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            stage.require(False, NO_ERROR, record.getMessage())

    log, listener = logging.getLogger("casewright"), Listener(logging.ERROR)
    log.addHandler(listener)
    try:
        yield
    finally:
        log.removeHandler(listener)
