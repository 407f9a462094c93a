"""Keys change while runs wait at each kind of step: those of the upgrade fixture."""

import asyncio
import json
from datetime import datetime
from itertools import pairwise, permutations

from casewright_cli.wiring import tenancies
from casewright_runtime.schema.provision import provision
from casewright_runtime.signing import KeyRing, new_key
from tests.end_to_end.outside import effects, until
from tests.operating.commands import lines, refusal, variables
from tests.support.databases import sql
from tests.support.whole import Whole, database_settings, held_clock, vote
from tests.upgrades.test_fixtures import AS_OF_TODAY, FIXTURES, NEED_TIME_TO_PASS, packet


def test_replicas_one_step_apart_understand_each_other_and_no_step_comes_early():
    name, rings = "CASEWRIGHT_KEY_PROPOSALS", [new_key()]

    def step(which, ring):
        return lines("keys", "rotate", which, "proposals", "--force", env={name: ring})[0][name]

    for which in ("add", "promote", "retire") * 2:
        rings.append(step(which, rings[-1]))
        assert step(which, rings[-1]) == rings[-1]
    for pair in pairwise(map(KeyRing.parse, rings)):
        assert all(one.verifies(b"x", other.sign(b"x")) for one, other in permutations(pair))
    assert not KeyRing.parse(rings[3]).verifies(b"x", KeyRing.parse(rings[0]).sign(b"x"))
    assert "add" in refusal("keys", "rotate", "promote", "proposals", env={name: rings[0]})
    assert "promote" in refusal("keys", "rotate", "retire", "proposals", env={name: rings[1]})
    assert "never" in refusal("keys", "rotate", "retire", "ledger", env={name: rings[2]})


def test_every_key_is_rotated_under_waiting_runs(admin_url, tmp_path):
    stored = json.loads((FIXTURES / "df63e61.json").read_text())
    sql(admin_url, (FIXTURES / "df63e61.sql").read_text() + AS_OF_TODAY, script=True)
    for file, letter in stored["mailbox"].items():
        (tmp_path / file).write_text(letter)
    env = variables(stored["keys"] | {"admin_database_url": admin_url})

    asyncio.run(provision(admin_url, tenancies(database_settings(admin_url))))

    def rotated(*steps):
        for step in steps:
            env.update(lines("keys", "rotate", step, env=env)[0])
        keys = {name: env[f"CASEWRIGHT_{name.upper()}"] for name in stored["keys"]}
        return Whole(admin_url, tmp_path, keys=keys)

    def secret(step):
        (made,) = lines("keys", "rotate-secret", step, "--tenant", "ours", env=env)
        return made["webhook_secret"]

    def unfinished():
        return {r["case_id"] for r in ours.items("api", "/v1/runs") if r["status"] != "SUCCEEDED"}

    def approve_all():
        for approval in ours.items("approval", "/v1/approvals", status="pending"):
            if approval["case_id"] != "approval-pending":
                vote(ours, approval)
        return unfinished()

    left = {"in-doubt", "approval-pending"}
    with held_clock(datetime.fromisoformat(stored["made_at"])) as clock:
        with rotated("add", "promote").running() as whole:
            ours = whole.tenant("ours")
            said = refusal("keys", "rotate", "retire", "proof", env=env, exit_code=1)
            assert "approved under it" in said
            in_flight = [packet(each) for each in stored["in_flight"]]
            until(lambda: all(whole.portal.call(whole.bus.publish, in_flight)), "old messages")
            until(lambda: approve_all() <= left | NEED_TIME_TO_PASS, "the runs", 60)
            clock.advance(minutes=1)
            until(lambda: approve_all() == left, "the runs with leases", 60)
            assert whole.dead_letters == []

        with rotated("retire").running() as whole:
            assert [n for n, ring in env.items() if "test:" in ring] == ["CASEWRIGHT_KEY_LEDGER"]
            ours = whole.tenant("ours")
            (approval,) = ours.items("approval", "/v1/approvals", status="pending")
            vote(ours, approval)
            assert effects(ours.ended(approval)) == ["delivered"]
            assert unfinished() == {"in-doubt"} and whole.dead_letters == []
            assert {each["fault"] for each in ours.items("api", "/v1/audit/ledgers")} == {None}
            runs = ours.items("api", "/v1/runs")
    assert len(list(tmp_path.glob("*.eml"))) == len(runs)

    with rotated().running() as whole:
        ours = whole.tenant("ours")
        old, new = ours.webhook_secret, secret("add")

        def accepted():
            return [ours.decide(approval, secret=s).status_code != 401 for s in (old, new)]

        assert accepted() == [True, True]
        assert secret("promote") == new and accepted() == [True, True]
        assert secret("retire") == new and accepted() == [False, True]
