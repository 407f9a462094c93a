import math

from casewright_contracts.messages import ToolObserved
from casewright_gateway.reads import scope
from casewright_runtime.bus import BATCH_MAX
from casewright_runtime.failures import Outage
from casewright_runtime.wire import pack
from tests.gateway.gateway import Gateway, call
from tests.gateway.library_pack import loan
from tests.support.bench import WIRE, eventually


async def test_opening_a_case_names_its_pack_and_cites_it(gateway):
    missing = await gateway.read("open_case")
    assert (missing.error.code, missing.error.retryable) == ("case_not_found", False)

    await gateway.load(loan("L-1", 7, title="Emma"))
    opened = await gateway.read("open_case")
    body = {"title": "Emma"}
    case = {"pack": "library", "case_id": "L-1", "version": 7, "body": body}
    letterhead = dict.fromkeys(["name", "sender", "reply_to", "logo"])
    assert opened.output == {**case, "contracts": [], "tools": [], "letterhead": letterhead}
    assert [each.ref for each in opened.evidence] == ["case://L-1@7"]
    looked_up = [(b.kind, b.value) for b in opened.basis]
    assert looked_up == [("case", "L-1"), ("casewright.letterhead", "library")]
    assert opened.basis != missing.basis


async def test_a_key_finds_the_records_that_have_it_now_in_the_order_of_their_ids(gateway):
    await gateway.load(*(loan(name, keys=["ada"]) for name in ("c", "a", "d", "b")))
    await gateway.load(loan("c", keys=["ada"]), loan("a", keys=["ada"]), loan("b"), replace=True)
    found = await gateway.read("find", kind="case", value="ada")
    assert [each["id"] for each in found.output["found"]] == ["a", "c"]


async def test_a_batch_of_500_reads_makes_a_few_queries_and_scans_no_table(gateway, monkeypatch):
    await gateway.load(loan("L-0"))
    async with gateway.admin.transaction() as transaction:
        await transaction.execute("ANALYZE records, record_keys")
    for _ in range(15):  # The connection caches a plan for tables of one row.
        await gateway.read("find", kind="case", value="nobody")
    await gateway.load(*(loan(f"L-{n}", keys=[f"key-{n}"]) for n in range(5000)))
    queries, find = [], scope.find_by_key

    async def counted(transaction, lookups):
        found = await find(transaction, lookups)
        queries.append(lookups)
        scans = "SELECT sum(seq_tup_read) FROM pg_stat_xact_user_tables WHERE relname ~ '^record'"
        assert await transaction.rows(scans) == [(0,)]
        return found

    monkeypatch.setattr(scope, "find_by_key", counted)
    gateway.heard.clear()
    calls = [call("find", f"L-{n}", kind="case", value=f"key-{n}") for n in range(500)]
    await gateway.send(*calls)

    await eventually(lambda: sum(isinstance(m, ToolObserved) for m in gateway.heard) == 500)
    answers = {m.step_id: m.observation.output for m in await gateway.all_heard(ToolObserved)}
    assert [answers[c.step_id]["found"][0]["id"] for c in calls] == [c.case_id for c in calls]
    assert len(queries) == 2 * math.ceil(500 / BATCH_MAX)


async def test_a_bad_call_gets_an_error_and_holds_up_no_other(admin_url, tmp_path, caplog):
    calls = [call("misbehave", name=name) for name in ("hang", "raise", "flood", "dirt")]
    calls += [call("nonesuch"), call("get", kind="case"), call("open_case", seconds=-1)]
    async with Gateway(admin_url, tmp_path, tool_seconds=0.7).running() as gateway:
        await gateway.send(*calls)

    answers = {each.step_id: each.observation for each in gateway.heard}
    hang, raised, flood, dirt, unknown, invalid, late = (answers.get(c.step_id) for c in calls)
    assert list(answers.values())[-1] is hang
    assert (hang.error.code, hang.error.retryable) == ("tool_timeout", True)
    assert (raised.error.code, raised.error.retryable) == ("tool_failed", False)
    assert "Lovelace" not in raised.error.message + caplog.text
    assert (flood.error.code, flood.output) == ("output_too_large", None)
    text = "a\ufffdb\ufffd"
    assert dirt.output == {"found": [{"key\ufffd": [text, None]}], "text": text, "number": None}
    assert (unknown.error.code, invalid.error.code) == ("tool_denied", "invalid_arguments")
    assert (late, gateway.dead_letters) == (None, [])


async def test_an_outage_is_waited_out_even_if_the_tool_swallows_it(gateway, monkeypatch):
    await gateway.load(loan("L-1"))
    find, outages = scope.find_by_key, [Outage("away"), Outage("away")]

    async def flaky(transaction, lookups):
        if outages:
            raise outages.pop()
        return await find(transaction, lookups)

    monkeypatch.setattr(scope, "find_by_key", flaky)
    observation = await gateway.read("misbehave", name="swallow")
    assert observation.output["found"] == [{"id": "L-1", "version": 1}]


async def test_an_answer_continues_the_trace_of_its_call(gateway, monkeypatch):
    traceparent, sent, send = f"00-{'a' * 32}-{'b' * 16}-01", [], gateway.runtime.post.send

    async def noting(packets):
        sent.extend(WIRE.open(WIRE.sign(packet)).traceparent for packet in packets)
        await send(packets)

    monkeypatch.setattr(gateway.runtime.post, "send", noting)
    await gateway.bus.publish([WIRE.sign(pack(call("open_case"), traceparent))])
    assert sent == [traceparent]
