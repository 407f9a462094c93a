"""What befalls the whole system: stops, a target's outage, a refused topic, and a restore."""

from functools import partial
from typing import Literal

from casewright_cli.operating.reconciliation import SentReport, reconcile
from casewright_contracts import topics
from casewright_contracts.revocations import Revocation
from casewright_contracts.values import Json
from casewright_gateway.effects import restore_gap
from casewright_orchestrator.admin import controls
from casewright_orchestrator.settings import Settings
from casewright_runtime import clock
from tests.simulation.cluster import Cluster
from tests.simulation.invariants import FLOWS, InvariantChecker
from tests.simulation.people import People
from tests.simulation.services import Orchestrator, Process, settings_of
from tests.simulation.storage import ADMINISTRATOR, Steady, Storage
from tests.simulation.virtual_time import Life, Stage

Incident = Literal["outage", "refused topic", "restore"]

_CYCLE: tuple[Incident | None, ...] = (*[None] * 5, "outage", "refused topic", "restore")

_CHANCE_OF_A_STOP = {"execute_effect": 0.03, "connected": 0.1, "effect_delayed": 0.25}

REFUSAL_SECONDS = 200
STUCK_SECONDS = 150
"""Longer than crashes and dropped messages keep a row in its outbox."""


def incident_of(seed: int) -> Incident | None:
    return _CYCLE[seed % len(_CYCLE)]


class Operators:
    def __init__(
        self,
        stage: Stage,
        storage: Storage,
        cluster: Cluster,
        checker: InvariantChecker,
        people: People,
    ) -> None:
        self._stage, self._dice = stage, stage.dice
        self._storage = storage
        self._cluster = cluster
        self._checker = checker
        self._people = people
        self._backs_up_after: str | None = None
        self._may_restore = False
        checker.listeners.append(self._heard)

    def begin(self, incident: Incident | None) -> None:
        stage, dice = self._stage, self._dice
        if incident == "outage":
            self._checker.targets_down_until = dice.uniform(10, 90)
        elif incident == "refused topic":
            stage.later(dice.uniform(0, 0.5), self._refuse_a_topic)
        elif incident == "restore":
            self._backs_up_after = dice.choice(
                ("call_tool", "request_approval", "request_approval", "execute_effect")
            )

    def _heard(self, message: Json) -> None:
        stage, dice, kind = self._stage, self._dice, message.get("type", "")
        if dice.random() < _CHANCE_OF_A_STOP.get(kind, 0):
            tenant = message["tenant_id"]
            what = dice.choice(
                (
                    Revocation(kind="stop"),
                    Revocation(kind="stop", tenant_id=tenant),
                    Revocation(kind="tenant", name=tenant),
                    Revocation(kind="tool", name=dice.choice(("apology", "refund"))),
                )
            )
            self._cluster.call(dice.uniform(0, 1), Orchestrator, "stops", partial(self._stop, what))
        if kind == "effect_delayed":
            for hold in ("emergency stop", "reconcile"):
                if hold in message["detail"]:
                    stage.count(f"effect waits: {hold}")
        if kind == self._backs_up_after:
            self._backs_up_after = None
            stage.later(dice.uniform(0, 0.1), self._back_up)
        elif kind == "effect_finished" and self._may_restore:
            self._may_restore = False
            stage.later(dice.uniform(0, dice.choice((0.1, 5, 20))), self._restore)

    async def _stop(self, what: Revocation, replica: Orchestrator) -> None:
        await self._control(replica, what, lift=False)
        self._checker.beliefs.stops.add(what)
        self._lift_later(what)

    def _lift_later(self, what: Revocation) -> None:
        async def lift(replica: Orchestrator) -> None:
            await self._control(replica, what, lift=True)
            self._checker.beliefs.stops.discard(what)

        self._cluster.call(self._dice.choice((5, 30, 110)), Orchestrator, "lifts", lift)

    async def _control(self, replica: Orchestrator, what: Revocation, *, lift: bool) -> None:
        key = settings_of(Settings).key_ledger
        await controls.change(replica.steady, key, what, lift=lift, by="admin", reason=None)

    async def _refuse_a_topic(self) -> None:
        stage, network = self._stage, self._cluster.network
        internal = self._dice.choice(topics.INTERNAL).name
        network.refused = topic = self._dice.choice((topics.RESULTS, internal))
        stage.count("topic refused")

        async def accept() -> None:
            stuck = await self._storage.unsent_topics(stage.now - STUCK_SECONDS) - {topic}
            stage.require(not stuck, FLOWS, f"{sorted(stuck)} waited behind {topic}")
            network.refused = None

        stage.later(REFUSAL_SECONDS, accept)

    async def _back_up(self) -> None:
        await self._storage.back_up()
        self._checker.backed_up()
        self._may_restore = True
        self._stage.count("backup")

    async def _restore(self) -> None:
        """The bus keeps its messages, and the targets what they got."""
        stage, checker = self._stage, self._checker
        for process in self._cluster.all(Process):
            await stage.bury(process.life)
        is_lost = self._dice.random() < 0.5
        stage.count("restore, the data lost" if is_lost else "restore, the data readable")
        marking = restore_gap.marking(f"run_{clock.new_id()}", restore_gap.HERE, None)
        await self._storage.restore(int(stage.now), restore_gap.SALVAGE, marking, is_lost=is_lost)
        checker.restored()
        for what in sorted(checker.beliefs.stops, key=repr):
            self._lift_later(what)
        self._people.come_back()
        work = partial(self._reconcile, reads_the_logs=is_lost)
        stage.later(
            self._dice.choice((1, 30, 60)),
            lambda: stage.run(Life(ADMINISTRATOR), "reconciles", work),
        )

    async def _reconcile(self, *, reads_the_logs: bool) -> None:
        """Where the replaced data could be read, nobody should have to name anything."""
        sent = self._checker.sent_in_the_gap if reads_the_logs else {}
        keys = [(each.tenant_id, each.type, each.once) for each in sent.values() if each.once]
        database = Steady(self._stage, self._storage, ADMINISTRATOR)
        await reconcile(database, SentReport(list(sent), keys, ADMINISTRATOR, None))
        self._checker.is_reconciled = True
