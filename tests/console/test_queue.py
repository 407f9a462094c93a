"""The queue: its order, search, filters and pages, and approving in bulk."""

import html
import re

from tests.console.seeds import approval, path, seed, status

REFUND = {"type": "issue_refund", "channel": "http", "arguments": {"order_id": "O-1"}}


def cases(response):
    assert response.status_code == 200, response.text
    return [html.unescape(x) for x in re.findall(r'class="open .*?<bdi>(.*?)<', response.text)]


def test_an_empty_queue_leads_to_import(desk):
    page = desk.signed_in().get("/console/", follow_redirects=True)

    assert page.url.path == "/console/queue"
    assert 'href="/console/import">Import cases' in page.text


def test_order_search_and_filters(desk, stack):
    seed(
        desk,
        approval("late", 9, risk="high", **REFUND),
        approval("soon", 1, subject="100% of <b>Müller's</b>", body="NUL \x00 and a needle"),
        approval("tie-low", 5, to="Kim_Lee@example.com", escalated=True),
        approval("tie-high", 5, risk="high"),
        approval("over", -1),
        approval("gone", status="stale"),
    )
    seed(stack.new_desk(), approval("foreign"))
    me = desk.signed_in()

    def listed(**query):
        return cases(me.get("/console/queue", params=query))

    assert listed(q=" ", risk="", type="") == ["soon", "tie-high", "tie-low", "late"]
    assert listed(order="risk") == ["tie-high", "late", "soon", "tie-low"]
    assert listed(q="TIE-") == ["tie-high", "tie-low"]
    assert listed(q="_") == listed(q="kim_lee@") == listed(escalated="true") == ["tie-low"]
    assert listed(q="%") == listed(q="MÜLLER'S") == ["soon"]
    assert listed(q=".*") == listed(q="\\") == listed(q="needle") == listed(q="foreign") == []
    assert listed(risk="high", q="tie") == ["tie-high"]
    assert listed(type="issue_refund") == ["late"]
    assert (listed(status="expired"), listed(status="stale")) == (["over"], ["gone"])
    assert "<b>" not in me.get("/console/queue", params={"q": "<b>"}).text
    for bad in ({"q": "a\x00b"}, {"q": "x" * 201}, {"order": "1; --"}):
        assert me.get("/console/queue", params=bad).status_code == 422


def test_pages_hold_each_approval_once_though_some_are_decided_meanwhile(desk):
    rows = seed(
        desk, *(approval(f"C-{n}", 1 + n % 3, risk=("low", "high")[n % 2]) for n in range(60))
    )
    me = desk.signed_in()
    for order in ("deadline", "risk"):
        waiting = {each["case_id"]: each for each in rows if each["status"] == "pending"}
        first = me.get("/console/queue", params={"order": order})
        last = waiting[cases(first)[-1]]
        me.submit(f"{path(last)}/approve", {"digest": last["digest"]})
        last["status"] = "approved"
        second = me.get(html.unescape(re.search(r'rel="next" href="(.*?)"', first.text)[1]))

        assert len(cases(first)) == 50
        assert sorted(cases(first) + cases(second)) == sorted(waiting)
        assert 'rel="next"' not in second.text


def test_bulk_approval_is_bound_to_each_digest_and_reports_each_outcome(desk, stack):
    good, changed, risky, late, unticked = seed(
        desk,
        approval("good"),
        approval("changed"),
        approval("risky", risk="high"),
        approval("late", -1),
        approval("unticked"),
    )
    (foreign,) = seed(other := stack.new_desk(), approval("foreign"))
    me = desk.signed_in()

    def tick(each):
        return f"{each['digest']}:{each['approval_id']}"

    offered = re.findall(r'name="ticked" value="(.*?)"', me.get("/console/queue").text)
    ticked = map(tick, (good, changed | {"digest": "0" * 64}, risky, late, foreign))
    page = me.submit("/console/queue/approve", {"ticked": list(ticked)}).text

    assert set(offered) == {tick(good), tick(changed), tick(unticked)}
    for words in ("1 of 5 approved", "not the one that you were shown", "by itself", "It expired"):
        assert words in page
    assert "foreign" not in page
    assert status(desk, good) == "approved"
    assert {status(desk, x) for x in (changed, risky, unticked)} == {status(other, foreign)}
    assert status(other, foreign) == "pending"
    assert "Nothing was ticked" in me.submit("/console/queue/approve").text


def test_a_two_person_queue_shows_each_only_what_is_left_for_them(desk):
    rules = {"rules": [{"name": "Four eyes", "approvers": 2}]}
    costly = approval("costly", 3, at_stake={"amount": "900"})
    first, second, _ = seed(desk, approval("first", 1), approval("second", 2), costly)
    desk.call("PUT", "approval", "/v1/approval-rules", json=rules).raise_for_status()
    priced = "UPDATE approvals SET amount = 900 WHERE approval_id = :id RETURNING 1"
    desk.stack.sql("approval", priced, id=costly["approval_id"])
    kim, lee = desk.signed_in("kim", money_limit=100), desk.signed_in("lee", name="Lee")
    kim.submit(f"{path(first)}/approve", {"digest": first["digest"]})

    mine = kim.get("/console/queue")
    assert cases(mine) == ["second", "costly"]
    assert re.findall(r'name="ticked" value=".*?:(.*?)"', mine.text) == [second["approval_id"]]
    assert "2 actions wait for your decision" in mine.text
    assert "For someone else: <bdi>kim may approve up to 100" in mine.text
    assert cases(kim.get("/console/queue?voted=true")) == ["first"]
    assert cases(lee.get("/console/queue")) == ["first", "second", "costly"]


def test_on_a_phone_the_button_for_a_long_queue_is_in_view(desk, page):
    seed(desk, *(approval(f"C-{n}") for n in range(40)))
    page.set_viewport_size({"width": 390, "height": 700})
    desk.open_console(page).get_by_label("Tick C-0").check()

    assert 0 < page.get_by_role("button", name="Approve ticked").bounding_box()["y"] < 670
