"""A request that had no answer may arrive after its target has denied it."""

from casewright_contracts.messages import EffectFinished
from tests.gateway.library_pack import loan
from tests.gateway.test_http_effects import declared, fine, till  # noqa: F401
from tests.support.bench import eventually


async def test_changed_records_do_not_free_the_key_of_an_effect_in_doubt(declared, till):  # noqa: F811
    async with declared() as gateway:
        await gateway.load(loan("L-1"))
        seen = await gateway.read("get", kind="case", value="L-1")
        till.script([504, 201], [503])
        await gateway.send(fine("L-1", basis=seen.basis))
        await eventually(lambda: till.posts)
        await gateway.load(loan("L-1", title="Emma"))
        till.outcomes = [404]
        first = await gateway.expect(EffectFinished)
        second = await gateway.execute(fine("L-1"))

    assert (first.outcome, second.outcome, len(till.posts)) == ("unknown", "failed", 1)


async def test_an_effect_in_doubt_whose_repeats_are_put_off_ends_unknown(declared, till):  # noqa: F811
    async with declared(effect_retry_for_seconds=0.5) as gateway:
        till.script([504, 429], [404])
        assert (await gateway.execute(fine())).outcome == "unknown"
