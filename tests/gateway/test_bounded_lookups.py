"""Look-ups that read only some of many records."""

from dataclasses import replace

from casewright_contracts.tools import Tool, ToolSpec
from tests.gateway.gateway import Gateway
from tests.gateway.library_pack import TOOLS, Answer, Query, fees, loan, reading


async def first_two(scope, query):
    return reading(await scope.find(query.kind, query.value, 2))


async def latest_two(scope, query):
    return reading(await scope.recent(query.kind, 2))


async def test_the_first_few_by_key_and_the_latest_few_of_one_tenant(admin_url, tmp_path):
    tools = [Tool(ToolSpec(f.__name__, "", Query, Answer), f) for f in (first_two, latest_two)]
    packs = {"library": replace(TOOLS, tools=tools)}
    async with Gateway(admin_url, tmp_path, packs).running() as gateway:
        await gateway.load(*(loan(f"L-{n}", keys=["same"]) for n in (3, 1, 2)))
        for name in "bca":
            await gateway.load(fees(name))

        first = await gateway.read("first_two", kind="case", value="same")
        latest = await gateway.read("latest_two", kind="fees", value="")
        foreign = await gateway.read("latest_two", kind="fees", value="", tenant="tenant-b")

    assert [each["id"] for each in first.output["found"]] == ["L-1", "L-2"]
    assert [each["id"] for each in latest.output["found"]] == ["a", "c"]
    assert (latest.basis, foreign.output["found"]) == ((), [])
