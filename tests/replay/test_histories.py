"""Ledgers that were not made for the purpose: under faults, and by an earlier release."""

import asyncio
import json
from functools import partial
from pathlib import Path

from casewright_cli import packs
from casewright_cli.stack.admin import ask
from casewright_cli.wiring import tenancies
from casewright_orchestrator.replay import histories
from casewright_orchestrator.replay.ledger_replay import rederive
from casewright_orchestrator.replay.stand_ins import InstalledPacks
from casewright_orchestrator.settings import Settings
from casewright_runtime.schema.provision import provision
from casewright_runtime.signing import KeyRing
from tests.simulation import pack
from tests.simulation.seeds import simulator
from tests.simulation.services import settings_of
from tests.support.databases import sql
from tests.support.whole import database_settings

RELEASED = Path(__file__).parents[1] / "upgrades" / "fixtures" / "df63e61"


def stored(url, key):
    every = partial(
        histories.page, key=key, wanted=histories.RunSelection(), after=None, limit=1000
    )
    return ask(url, "orchestrator", every)


def test_runs_that_met_crashes_repeats_and_timeouts_are_derived(admin_url):
    found = []
    with simulator(admin_url) as play:
        for seed in range(12):
            play(seed)
            found += stored(admin_url, settings_of(Settings).key_ledger)
    code = InstalledPacks({pack.NAME: pack.RULES}, {pack.NAME: pack.PLANNERS})

    replayed = [rederive(each, code) for each in found]

    kinds = {entry.kind for each in found for entry in each.entries}
    assert kinds >= {"retried", "model_charged", "handoff", "refused", "effect_ended"}
    outside = ("other runs", "a revocation")
    assert [r for r in replayed if r.reason and not any(o in r.reason for o in outside)] == []
    assert sum(each.verdict == "same" for each in replayed) > len(replayed) / 2


def test_runs_of_the_first_release_are_derived(admin_url):
    keys = json.loads(RELEASED.with_suffix(".json").read_text())["keys"]
    sql(admin_url, RELEASED.with_suffix(".sql").read_text(), script=True)
    asyncio.run(provision(admin_url, tenancies(database_settings(admin_url))))
    code = InstalledPacks(packs.rules(), packs.planners())

    replayed = [rederive(e, code) for e in stored(admin_url, KeyRing.parse(keys["key_ledger"]))]

    assert len(replayed) > 5
    # The claims agent now plans in another way, and `replay` says that its pack has changed.
    different = [each for each in replayed if each.verdict == "different"]
    assert sorted(each.case_id for each in different) == ["model-answer", "model-grant"]
    assert all("It began under version 1 of its pack" in each.reason for each in different)
