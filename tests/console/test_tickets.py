"""A support desk at work on a running stack: the teams' lists, and a ticket's page."""

import html
import importlib
import re
import secrets
from datetime import date, datetime

from playwright.sync_api import expect

from casewright.client import Client
from casewright_cli import reports
from casewright_orchestrator.cases.triage import catch_up
from casewright_support.rules import RULES
from tests.console.test_accessibility import faults_of
from tests.console.test_cases import at_rest, pending, reasons
from tests.console.test_mail import act, answer, post, waiting
from tests.console.tour import press, visit
from tests.end_to_end.outside import http, until
from tests.support.mails import mail, picture

CHARGED = "I was charged twice on my credit card this month. Please correct the invoice."
TICKETS = {
    "T-1": ("ann", "2026-01-20", "Charged twice", CHARGED),
    "T-2": ("bo", "2026-01-10", "<b>Invoice</b>", CHARGED),
    "T-3": ("ann", "2026-01-15", "The app", "The app crashes every time I open the basket."),
}
ORDERS = """order_id,customer_email,status,promised_by,delivered_at,total,currency,tracking
NS-70011,ann@example.com,delivered,2026-01-05,2026-01-04,80.00,EUR,TRACK-ANN
NS-70012,ann@example.com,processing,2099-01-05,,15.00,EUR,
NS-70013,cy@example.com,delivered,2026-01-05,2026-01-04,999.00,EUR,TRACK-CY
"""
DAMAGE = "# Damaged goods\n\nIf an item arrives damaged or broken, send us a photo of it.\n"


def bring(desk, tickets, drafts_only=()):
    folder = desk.stack.shell.folder / secrets.token_hex(4)
    (folder / "knowledge").mkdir(parents=True)
    rows = (
        f'{name},{who}@example.com,{day}T09:00:00Z,{subject},"{text}"\n'
        for name, (who, day, subject, text) in tickets.items()
    )
    header = "ticket_id,from_email,received_at,subject,body\n"
    (folder / "tickets.csv").write_text(header + "".join(rows))
    (folder / "orders.csv").write_text(ORDERS)
    (folder / "knowledge" / "damaged-goods.md").write_text(DAMAGE)
    desk.import_folder(folder)
    for name in tickets:
        desk.investigate(name, "draft" if name in drafts_only else "send_after_approval")


def listed(desk, **query):
    return [each["case_id"] for each in desk.items("api", "/v1/follow-ups", limit=1, **query)]


def page_of(visitor, ticket):
    return visitor.get("/console/case", params={"id": ticket}).raise_for_status().text


def seen_on(page):
    return [html.unescape(each) for each in re.findall(r'name="seen" value="([^"]*)"', page)]


def close(visitor, ticket, how, page=None):
    seen = seen_on(page or page_of(visitor, ticket))
    return visitor.submit(f"/console/case/close?id={ticket}", {"how": how, "seen": seen})


def reply(desk, visitor, ticket, words):
    path = f"/console/case/letters?id={ticket}&once={secrets.token_hex(16)}"
    assert visitor.submit(path, {"subject": "Re: it", "body": words}).status_code == 303
    return pending(desk, ticket)


def sent(desk, approval):
    desk.decide(approval).raise_for_status()
    (letter,) = until(lambda: desk.mails(approval), "the reply", 30)
    return letter


def test_each_team_has_a_list_with_the_urgent_first_and_then_the_oldest(desk):
    stove = "The gas stove that you sold me leaks, and it caught fire and burnt my hand."
    erase = "Under the GDPR, please delete all the personal data that you hold about me."
    urgent = {"T-4": ("cy", "2026-02-02", "Stove", stove), "T-5": ("bo", "2026-01-31", "", erase)}
    bring(desk, TICKETS | urgent)
    assert listed(desk, state="needs_person") == ["T-5", "T-4", "T-2", "T-3", "T-1"]
    assert listed(desk, team="Billing") == ["T-2", "T-1"]
    assert listed(desk, team="nobody's") == listed(desk, team="") == []
    privacy = at_rest(desk, "needs_person", "T-5")
    assert (privacy["triage"]["urgent"], privacy["triage"]["due"]) == (["privacy"], "2026-02-28")
    assert privacy["overdue"]
    assert [item["text"] for item in privacy["open_items"]] == ["It is for a person to answer."]
    for cursor in ("x", "1_1_" + "9" * 30, "9" * 30):
        assert desk.call("GET", "api", f"/v1/follow-ups?cursor={cursor}").status_code == 422

    me = desk.signed_in()
    assert close(me, "T-2", "close").status_code == 303
    at_rest(desk, "closed", "T-2")
    assert listed(desk, team="billing", all=True) == ["T-1", "T-2"]
    with Client(desk.urls["api"], desk.api_key) as client:
        assert [each.case_id for each in client.list_cases(team="billing")] == ["T-1"]
    shown = desk.stack.shell.run("cases", "list", "--team", "bug", "--tenant", desk.tenant_id)
    assert re.findall(r"T-\d", shown.stdout) == ["T-3"]
    teams = desk.call("GET", "api", "/v1/team-tally").json()["teams"]
    counts = {each["team"]: (each["cases"], each["urgent"]) for each in teams}
    assert (counts["billing"], counts["bug"], counts["account"]) == ((1, 0), (1, 0), (1, 1))
    billing = me.get("/console/attention?team=billing").text
    assert ("Charged twice" in billing, "The app" in billing) == (True, False)
    assert "/console/attention?team=bug" in me.get("/console/overview").text


def test_a_page_shows_the_senders_orders_and_never_anothers(desk):
    other = ("ann", "2026-01-20", "<b>Mine</b>", f"{CHARGED} It was for order NS-70013.")
    own = ("ann", "2026-01-20", "", f"{CHARGED} It was for order NS-70011.")
    bring(desk, {"T-1": other, "T-2": own})
    reader = desk.signed_in("sam", roles=["read"])
    page = page_of(reader, "T-1")
    assert "&lt;b&gt;Mine" in page
    assert ("TRACK-ANN" in page, "NS-70012" in page) == (True, True)
    assert ("TRACK-CY" in page, "999.00" in page) == (False, False)
    assert "/console/case/" not in page
    assert close(reader, "T-1", "close").status_code == 403
    page = page_of(desk.signed_in(), "T-2")
    assert ("TRACK-ANN" in page, "NS-70012" in page) == (True, False)
    assert not re.findall("document|claim|upload", page, re.I)


def test_a_ticket_moves_to_the_team_of_the_matter_that_a_handler_chooses(desk):
    bring(desk, {"T-1": TICKETS["T-1"]})
    me = desk.signed_in()
    assert '<option value="complaint">A complaint</option>' in page_of(me, "T-1")
    said = {"kind": "set_field", "field": "matter", "value": "complaint", "reason": "I read it."}
    assert me.submit("/console/case/rulings?id=T-1", said).status_code == 303
    until(lambda: listed(desk, team="complaint") == ["T-1"], "the other team")
    assert listed(desk, team="billing") == []
    assert '<option value="complaint" selected>' in page_of(me, "T-1")


def test_closing_loses_nothing_unseen_and_a_reply_brings_the_ticket_back(desk):
    bring(desk, {"T-1": TICKETS["T-1"]})
    me = desk.signed_in()
    before = page_of(me, "T-1")
    first = reply(desk, me, "T-1", "We have paid it back.")
    assert close(me, "T-1", "close", before).status_code == 409
    assert close(me, "T-1", "withdraw", before).status_code == 409
    assert close(me, "T-1", "close").status_code == 409
    assert close(me, "T-1", "finish").status_code == 303
    at_rest(desk, "waiting_for_approval", "T-1")
    letter = sent(desk, first)
    at_rest(desk, "complete", "T-1")

    before = page_of(me, "T-1")
    post(desk, answer(letter, "Nothing has come.", sender="ann@example.com"))
    assert "customer_wrote" in reasons(at_rest(desk, "needs_person", "T-1"))
    assert listed(desk, team="billing") == ["T-1"]
    assert close(me, "T-1", "close", before).status_code == 409
    until(lambda: not at_rest(desk, "needs_person", "T-1")["checking"], "the check")
    second = reply(desk, me, "T-1", "It takes three days.")
    page = page_of(me, "T-1").partition('id="thread"')[2]
    said = ("charged twice", "paid it back", "Nothing has come", "three days")
    assert sorted(said, key=page.index) == list(said)
    assert close(me, "T-1", "finish").status_code == 303
    letter = sent(desk, second)
    at_rest(desk, "complete", "T-1")

    reply(desk, me, "T-1", "Oh, and another thing.")
    assert close(me, "T-1", "withdraw").status_code == 303
    at_rest(desk, "closed", "T-1")
    until(lambda: not waiting(desk), "the reply to be withdrawn")
    post(desk, answer(letter, "Still nothing!", sender="ann@example.com"))
    assert reasons(at_rest(desk, "needs_person", "T-1")) == ["mail_after_close"]
    sent(desk, reply(desk, me, "T-1", "We are asking the bank."))
    until(lambda: close(me, "T-1", "close").status_code == 303, "the reply's end")
    at_rest(desk, "closed", "T-1")


def test_a_reply_to_a_routed_ticket_or_in_place_of_a_draft_can_be_finished(desk):
    where = ("ann", "2026-01-20", "", "Where is my order NS-70012? It has not arrived yet.")
    bring(desk, {"T-3": TICKETS["T-3"], "T-4": where}, drafts_only={"T-4"})
    me = desk.signed_in()
    for ticket in ("T-3", "T-4"):
        at_rest(desk, "needs_person", ticket)
        approval = reply(desk, me, ticket, "We are looking into it.")
        page = page_of(me, ticket)
        assert ("Finish once all" in page, "complete by itself" in page) == (True, False)
        assert listed(desk, team="bug") == (["T-3"] if ticket == "T-3" else [])
        assert close(me, ticket, "finish", page).status_code == 303
        sent(desk, approval)
        at_rest(desk, "complete", ticket)


def test_a_guess_at_a_tickets_matter_is_listed_as_one(desk):
    thanks = (
        "ann",
        "2026-01-20",
        "",
        "Thank you so much, it has arrived and we love it! Or do we?",
    )
    question = ("bo", "2026-01-20", "", "Do you sell gift cards, and do you have a shop in Leeds?")
    bring(desk, {"T-1": thanks, "T-2": question})
    unsure, sure = (at_rest(desk, "needs_person", each) for each in ("T-1", "T-2"))
    assert unsure["decision"] == sure["decision"] == "INSUFFICIENT_EVIDENCE"
    assert sure["triage"]["about"] == "a general question"
    assert (
        "about an unclear matter (perhaps thanks" in desk.signed_in().get("/console/attention").text
    )


def test_the_queue_tells_actions_apart_and_an_overtaken_refund_says_why(desk):
    bring(desk, {"T-1": ("cy", *TICKETS["T-1"][1:]), "T-3": TICKETS["T-3"]})
    me = desk.signed_in()

    def propose(ticket, action, **fields):
        asked = {"action": action, "fields": fields}
        run = desk.call("POST", "api", f"/v1/cases/{ticket}/actions", json=asked).raise_for_status()
        run_id = run.json()["run_id"]
        return until(lambda: desk.items("approval", "/v1/approvals", run_id=run_id), action)[0]

    def words_of(path):
        return " ".join(re.sub("<[^>]*>", "", me.get(path).raise_for_status().text).split())

    reply(desk, me, "T-1", "We are sorry.")
    first = propose("T-1", "refund", order_id="NS-70013", amount="20")
    propose("T-1", "refund", order_id="NS-70013", amount="5")
    propose("T-3", "cancel", order_id="NS-70012")
    queue = words_of("/console/queue")
    assert "Issue refund 20.00 EUR For cy@example.com · Order id: NS-70013" in queue
    assert "Change order For ann@example.com · Change: cancel · Order id: NS-70012" in queue
    assert "Proposed by a handler" in words_of(f"/console/approvals/{first['approval_id']}")

    desk.decide(first).raise_for_status()
    why = "Another action, “issue refund”, was carried out while this one waited"
    until(lambda: why in words_of("/console/case?id=T-1"), "the second refund's end", 30)
    (confirmation,) = until(
        lambda: [each for each in waiting(desk) if each["action"]["type"] == "send_confirmation"],
        "the confirmation",
    )
    queue = words_of("/console/queue")
    assert ("Send reply · To cy@" in queue, "Send confirmation · To cy@" in queue) == (True, True)
    review = words_of(f"/console/approvals/{confirmation['approval_id']}")
    assert "because the action “issue refund” has been carried out" in review


def test_a_later_mail_makes_its_ticket_urgent_until_it_is_dealt_with(desk):
    bring(desk, TICKETS)
    me = desk.signed_in()
    assert close(me, "T-3", "close").status_code == 303
    at_rest(desk, "closed", "T-3")

    def write(ticket, words):
        return post(desk, mail(words, sender="ann@example.com", subject=f"Re: Mugs [{ticket}]"))

    assert write("T-1", "Have you had time to look at the invoice yet?")["urgency"] is None
    erase = write("T-1", "Please delete all my personal data under GDPR.")
    until(lambda: listed(desk, team="billing") == ["T-1", "T-2"], "the request to go first", 30)
    case = at_rest(desk, "needs_person", "T-1")
    due = date.fromisoformat(case["triage"]["due"])
    assert 28 <= (due - datetime.fromisoformat(erase["received_at"]).date()).days <= 31
    assert (case["triage"]["urgent"], bool(case["deadline"])) == (["privacy"], True)

    hurt = "One of the other mugs exploded and scalded my daughter, my solicitor will be in touch."
    write("T-3", hurt)
    until(lambda: listed(desk, state="needs_person") == ["T-3", "T-1", "T-2"], "the injury", 30)
    assert "Urgent: safety" in me.get("/console/attention?team=bug").text

    act(desk, erase, "done")
    until(lambda: listed(desk, team="billing") == ["T-2", "T-1"], "the usual order", 30)
    case = at_rest(desk, "needs_person", "T-1")
    assert (case["triage"]["urgent"], case["deadline"]) == ([], None)


def test_a_contact_forms_mail_is_a_ticket_of_the_address_that_it_gives(desk):
    bring(desk, {"T-1": TICKETS["T-1"]})
    me = desk.signed_in()

    def form(writer):
        return post(desk, mail(CHARGED, sender="no-reply@shop.example", Reply_To=writer))

    for _ in range(5):
        ticket = form("Ann <ann@example.com>")["case_id"]
        assert at_rest(desk, "needs_person", ticket)["name"] == "ann@example.com"
        approval = reply(desk, me, ticket, "We are looking into it.")
        assert "Caution:" in me.get(f"/console/approvals/{approval['approval_id']}").text
        assert sent(desk, approval)["To"] == "ann@example.com"
        desk.ended(approval)
    assert form("ann@example.com")["reason"] == "possible_loop"
    assert form("bo@example.com")["found_by"] == "new_case"


def test_in_the_browser_damaged_goods_get_a_reply_a_part_refund_and_a_confirmation(desk, page):
    bring(desk, {"T-1": TICKETS["T-1"]})
    words = "My order NS-70011 arrived damaged. The lantern's glass is broken, see the photo."
    photo = ("lantern.png", picture(900, 600))
    damaged = mail(words, photo, sender="Ann Lee <ann@example.com>", subject="Broken <i>lantern")
    ticket = post(desk, damaged)["case_id"]
    at_rest(desk, "needs_person", ticket)

    def approve(title):
        approval = pending(desk, ticket)
        page.locator("#thread").get_by_role("link", name=title).last.click()
        expect(page.locator("#message")).to_contain_text(words)
        press(page, "Approve")
        desk.ended(approval)
        return approval

    def open_ticket():
        visit(desk, page, f"/console/case?id={ticket}")

    desk.open_console(page)
    page.get_by_role("link", name="Needs a person", exact=True).click()
    page.get_by_role("navigation", name="Teams").get_by_role("link", name="Order").click()
    expect(page.get_by_text("about damaged or faulty goods")).to_be_visible()
    faults = list(faults_of(page))
    page.get_by_role("link", name="Broken <i>lantern").click()
    for shown in (words, "80.00 EUR", "send us a photo", "lantern.png"):
        expect(page.get_by_text(shown).first).to_be_visible()

    press(page, "Put the reply forward for approval")
    expect(page.get_by_text("holds only the greeting")).to_be_visible()
    open_ticket()
    page.get_by_label("Your reply").fill("Hello,\n\nWe are sorry. Keep the lantern.")
    press(page, "Put the reply forward for approval")
    (answered,) = desk.mails(approve("Our reply"))
    assert answered["Subject"] == f"Re: Broken <i>lantern [{ticket}]"

    open_ticket()
    page.get_by_text("Refund", exact=True).click()
    form = page.get_by_role("form", name="Refund")
    form.get_by_label("Amount").fill("20")
    with page.expect_navigation():
        form.get_by_role("button").click()
    expect(page.get_by_role("button", name="Close the ticket")).to_have_count(0)
    assert [each["action"]["type"] for each in waiting(desk)] == ["issue_refund"]
    approve("Issue refund")
    booked = http.get(f"{desk.stack.shop}/refunds").json()
    assert [each["amount"] for each in booked if each["order_id"] == "NS-70011"] == ["20.00"]

    pending(desk, ticket)
    open_ticket()
    page.locator("details").evaluate_all("all => all.forEach((each) => (each.open = true))")
    assert not re.findall("document|claim|upload", page.inner_text("body"), re.I)
    faults += faults_of(page)
    (confirmed,) = desk.mails(approve("Send confirmation"))
    assert "20.00 EUR" in confirmed.get_body(("plain",)).get_content()

    open_ticket()
    press(page, "Close the ticket")
    expect(page.get_by_role("heading", name="Closed", exact=True)).to_be_visible()
    assert listed(desk, state="needs_person") == ["T-1"]
    assert faults == []


def test_the_html_report_shows_each_tickets_text(desk, tmp_path):
    bring(desk, {"T-2": TICKETS["T-2"]})
    with Client(desk.urls["api"], desk.api_key) as client:
        reports.write(tmp_path / "r.html", desk.items("api", "/v1/runs"), "Tickets", client)
    assert f"&lt;b&gt;Invoice&lt;/b&gt;</b>\n\n{CHARGED}" in (tmp_path / "r.html").read_text()


def test_what_an_earlier_release_stored_gets_its_team_and_its_senders_orders(desk, monkeypatch):
    bring(desk, TICKETS)
    stack, tenant = desk.stack, {"tenant": desk.tenant_id}
    forget = """
        UPDATE cases SET (triage, triaged_run, team, received_at) = (NULL, NULL, '', NULL)
        WHERE tenant_id = :tenant RETURNING 1
    """
    stack.sql("orchestrator", forget, **tenant)
    stack.work("orchestrator", lambda database: catch_up(database, {"support": RULES}))
    assert listed(desk, team="billing") == ["T-2", "T-1"]

    keys = "SELECT id, key_hashes FROM records WHERE tenant_id = :tenant ORDER BY kind, id"
    as_imported = stack.sql("gateway", keys, **tenant)
    forget = """
        WITH gone AS (
            DELETE FROM record_keys
            WHERE tenant_id = :tenant AND key_hash = sha256('customer:ann@example.com') RETURNING *)
        UPDATE records r SET key_hashes = overlay(
            key_hashes PLACING '' FROM position(key_hash IN key_hashes) FOR 32)
        FROM gone WHERE (r.tenant_id, r.id) = (gone.tenant_id, gone.id) RETURNING 1
    """
    assert len(stack.sql("gateway", forget, **tenant)) == 2
    step = importlib.import_module("casewright_gateway.migrations.0017_orders_by_customer")
    monkeypatch.setattr(step, "execute", lambda sql: stack.sql("gateway", sql))
    step.upgrade()
    assert stack.sql("gateway", keys, **tenant) == as_imported
    assert "TRACK-ANN" in page_of(desk.signed_in(), "T-1")
