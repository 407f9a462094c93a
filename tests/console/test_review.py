"""The review page, and deciding on it."""

import html
import json

from tests.console.seeds import PLAIN, approval, path, seed, status
from tests.end_to_end.outside import until

HOSTILE = "</textarea><script>alert(1)</script>"


def decide(visitor, item, verb, query="", **fields):
    return visitor.submit(f"{path(item)}/{verb}{query}", {"digest": item["digest"], **fields})


def test_each_decision_leads_to_the_next_of_the_same_selection(desk):
    first, _, last = seed(desk, approval("A-1", 1), approval("B-1", 2), approval("A-2", 3))
    me = desk.signed_in()

    following = me.get(decide(me, first, "approve", "?q=A-").headers["location"])
    blank = decide(me, last, "reject", reason=" \r\n")
    ending = me.get(decide(me, last, "reject", "?q=A-", reason="No.\r\nNo.").headers["location"])
    (again,) = seed(desk, approval("A-2"))

    assert following.url.path == path(last)
    assert "Approved:" in following.text
    assert (blank.status_code, "Say why" in blank.text) == (422, True)
    assert (ending.url.path, "Rejected:" in ending.text) == ("/console/queue", True)
    assert (status(desk, first), status(desk, last)) == ("approved", "rejected")
    for words in ("Rejected before", "No.\nNo.", "The same action"):
        assert words in me.get(path(again)).text


def test_an_edit_is_refused_with_the_text_kept_and_then_sent_as_edited(desk):
    desk.import_cases()
    item, me = desk.waiting(), desk.signed_in()
    letter = item["action"]["arguments"]
    body = f"{letter['body']}\nKind regards from the quay.".replace("\n", "\r\n")

    refused = decide(me, item, "edit", subject="Two\nlines", body=HOSTILE)
    assert refused.status_code == 422
    assert html.escape(HOSTILE) in refused.text
    assert status(desk, item) == "pending"

    assert decide(me, item, "edit", subject="About your boat", body=body).status_code == 303
    new = desk.items("approval", "/v1/approvals", status="approved")[0]
    (mail,) = until(lambda: desk.mails(new), "the mail")
    assert new["action"]["arguments"]["body"] == body.replace("\r\n", "\n")
    assert mail["Subject"] == "About your boat"
    assert "replaced by an edit" in me.get(path(item)).text


def test_a_long_letter_in_chinese_fits_the_form_and_a_megabyte_does_not(desk):
    desk.import_cases()
    item, me = desk.waiting(), desk.signed_in()
    body = item["action"]["arguments"]["body"]

    assert decide(me, item, "edit", subject="Long", body=body + "x" * 2**20).status_code == 413
    assert decide(me, item, "edit", subject="Long", body="船" * 8000 + body).status_code == 303


def test_what_is_over_says_so_and_takes_no_decision(desk):
    expired, stale, decided = seed(
        desk, approval("A", -1), approval("B", status="stale"), approval("C")
    )
    decide(desk.signed_in(), decided, "reject", reason="Wrong address.")
    me = desk.signed_in("kim", name="Kim")

    for item, words in ((expired, "expired on"), (stale, "withdrawn"), (decided, "Rejected by")):
        late = decide(me, item, "reject", reason="My own words.")
        for page in (me.get(path(item)), late):
            assert words in page.text
            assert 'name="digest"' not in page.text
        assert late.status_code == 409
        assert "My own words." in late.text


def test_only_a_post_by_an_approver_of_the_tenant_with_the_digest_decides(desk, stack):
    (item,) = seed(desk, approval("A"))
    me, stranger = desk.signed_in(), stack.new_desk().signed_in()
    reader = desk.signed_in("kim", roles=["read"])

    assert me.get(f"{path(item)}/approve", params={"digest": item["digest"]}).is_redirect
    assert me.post(f"{path(item)}/approve", data={"digest": item["digest"]}).status_code == 403
    assert decide(me, item, "approve", digest="0" * 64).status_code == 409
    assert decide(reader, item, "approve").status_code == 403
    assert "You cannot approve this" in reader.get(path(item)).text
    assert 'name="digest"' not in reader.get(path(item)).text
    assert stranger.get(path(item)).status_code == 404
    assert {decide(stranger, item, v).status_code for v in ("approve", "reject", "edit")} == {404}
    assert "Approved:" not in me.get("/console/queue", params={"done": item["approval_id"]}).text
    assert status(desk, item) == "pending"


def test_the_first_of_two_approvers_sees_the_vote_and_no_button(desk):
    rules = {"rules": [{"name": "Four eyes", "approvers": 2}]}
    desk.call("PUT", "approval", "/v1/approval-rules", json=rules).raise_for_status()
    (item,) = seed(desk, approval("A", votes_needed=2))
    kim, lee = desk.signed_in("kim", name="Kim"), desk.signed_in("lee", name="Lee")

    after = kim.get(decide(kim, item, "approve").headers["location"])

    assert "waiting for another person" in after.text
    assert "/approve" not in kim.get(path(item)).text
    assert "<bdi>kim</bdi> approved this" in lee.get(path(item)).text
    decide(lee, item, "approve")
    assert status(desk, item) == "approved"


def test_any_packs_action_and_result_are_shown_as_text(desk):
    result = PLAIN | {"checklist": "no list", "odd_field": [{"deep_down": HOSTILE, "sure": True}]}
    refund = {"type": "issue_refund", "channel": "http", "at_stake": {"amount": "1249.50"}}
    arguments = {"order_id": HOSTILE, "note": None}
    (item,) = seed(desk, approval(HOSTILE, result=result, arguments=arguments, **refund))

    page = desk.signed_in().get(path(item)).text

    for words in ("1,249.50", "Order id", "Note", "no list", "Deep down", "Yes", item["digest"]):
        assert words in page
    assert "<script>alert" not in page
    assert "/edit" not in page


def test_an_agents_write_shows_its_tool_and_exact_arguments(desk, page):
    arguments = {"customer_id": HOSTILE, "amount": "5", "note": "", "tags": None}
    write = {"type": "add_credit", "channel": "tool", "risk": "medium", "arguments": arguments}
    (item,) = seed(desk, approval("T-1", **write))
    desk.open_console(page).get_by_role("link", name="T-1").click()

    page.get_by_text("The exact arguments").click()

    assert page.get_by_role("heading", name="The agent wants to call add_credit").is_visible()
    assert HOSTILE in page.locator(".arguments dl").inner_text()
    assert json.loads(page.locator(".arguments code").inner_text()) == arguments
    page.get_by_role("button", name="Approve", exact=True).click()
    until(lambda: status(desk, item) == "approved", "the approval")


def test_a_stray_key_never_decides(desk, page):
    first, second = seed(desk, approval("A", 1), approval("B", 2))
    desk.open_console(page).wait_for_selector(".scripted")
    for key in ("j", "Enter"):
        page.keyboard.press(key)
    page.wait_for_selector(".scripted .letter")

    for key in ("Enter", "Space", "a", "Escape", "e", "Shift+Tab", "Enter", "Escape"):
        page.keyboard.press(key)
    assert status(desk, first) == "pending"

    for key in ("a", "Enter"):
        page.keyboard.press(key)
    page.wait_for_selector(".scripted [role=status]")
    page.keyboard.type("rNot needed")
    page.keyboard.press("Control+Enter")
    page.wait_for_url("**/queue?*")
    assert (status(desk, first), status(desk, second)) == ("approved", "rejected")


def test_a_double_click_approves_one_letter(desk, page):
    earlier, first, second = seed(desk, approval("C", 3), approval("A", 1), approval("B", 2))
    # With a confirmation above it, the next page has its button in the same place.
    decide(desk.signed_in(), earlier, "approve")
    address = f"{desk.stack.urls['approval']}{path(first)}?done={earlier['approval_id']}"
    desk.open_console(page).goto(address)
    button = page.locator("[data-key=a]")
    button.hover()
    # The style sheet's clock stands still, so that a busy machine cannot part the two clicks.
    clock = page.context.new_cdp_session(page)
    clock.send("Animation.enable")
    clock.send("Animation.setPlaybackRate", {"playbackRate": 0})

    def click(count):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)

    with page.expect_navigation():
        click(1)
    click(1)
    clock.send("Animation.setPlaybackRate", {"playbackRate": 1})
    button.hover()
    click(2)
    page.wait_for_timeout(500)
    assert (status(desk, first), status(desk, second)) == ("approved", "pending")

    with page.expect_navigation():
        click(1)
    assert status(desk, second) == "approved"


def test_after_back_an_edit_is_in_view_until_it_is_discarded(desk, page):
    (item,) = seed(desk, approval("A"))
    desk.open_console(page).goto(f"{desk.stack.urls['approval']}{path(item)}")
    page.get_by_text("Edit the letter").click()
    page.locator("[name=body]").fill("My own words.")
    page.get_by_role("link", name="Queue").last.click()
    page.wait_for_url("**/queue*")
    page.go_back()

    page.locator("[data-key=a]:disabled").wait_for(timeout=10_000)
    assert page.locator("[name=body]:visible").input_value() == "My own words."

    page.get_by_role("link", name="Discard the edit").click()
    with page.expect_navigation():
        page.get_by_role("button", name="Approve", exact=True).click()
    assert status(desk, item) == "approved"


def test_with_no_script_plain_approve_never_passes_over_an_edit(desk):
    (item,) = seed(desk, approval("A"))
    refused = decide(desk.signed_in(), item, "approve", subject="Your claim", body="My own words.")
    assert (refused.status_code, status(desk, item)) == (409, "pending")
    assert "My own words." in refused.text


def test_a_reply_stands_under_the_ticket_that_it_answers(desk, tmp_path):
    (tmp_path / "orders.csv").write_text(
        "order_id,customer_email,status,promised_by\nNS-40417,ada@example.com,shipped,2026-10-09\n"
    )

    def bring(words):
        (tmp_path / "tickets.csv").write_text(
            "ticket_id,from_email,received_at,subject,body\n"
            f"T/1,ada@example.com,2026-10-05,Tent & <b>,Where is my order NS-40417? {words}\n"
        )
        desk.import_folder(tmp_path)

    bring("It is for my birthday.")
    item, me = desk.waiting("T/1"), desk.signed_in()
    page = me.get(path(item)).text
    assert "It is for my birthday." in page
    assert "Tent &amp; &lt;b&gt;" in page
    assert "has changed since" not in page

    bring("It is for a wedding.")
    page = me.get(path(item)).text
    assert "It is for a wedding." in page
    assert "has changed since" in page
