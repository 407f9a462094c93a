"""Answers to our letters on a running stack: what they do to a case, and what a person sees."""

import io
import zipfile

import pytest
from playwright.sync_api import expect

from casewright_contracts.values import sha256
from tests.console.support import REPORT
from tests.console.test_cases import at_rest, body_of, load, pending, reasons, rule
from tests.end_to_end.outside import until
from tests.support.mails import mail, picture, report

SCAN = ("scan.txt", REPORT)
REMINDING = {"desk.yaml": "follow_up:\n  remind_after: [2 seconds, 1 days]\n"}
TICKETS = (
    "ticket_id,from_email,subject,body\nT-1,ann@example.com,Hi,How long do I have to return it?"
)
RETURNS = "# Returns\n\nYou can return an item within 30 days of its delivery.\n"


def letter_to(desk, *rows, case_id="B-1", **options):
    """The letter that asks for the report, as the mail server has it."""
    load(desk, *rows, **options)
    run = desk.investigate(case_id, "send_after_approval")
    approval = desk.approval(run)
    desk.approve(run)
    (letter,) = until(lambda: desk.mails(approval), "the letter", 30)
    at_rest(desk, "waiting_for_customer", case_id)
    return letter


def answer(letter, words, *files, **more):
    text = letter.get_body(("plain",)).get_content()
    quoted = "".join(f"> {line}\n" for line in text.splitlines())
    headers = {"subject": f"Re: {letter['Subject']}", "In_Reply_To": letter["Message-ID"], **more}
    return mail(f"{words}\n\nOn 1 May 2026, The Desk wrote:\n{quoted}", *files, **headers)


def post(desk, content):
    headers = {"Content-Type": "message/rfc822"}
    return (
        desk.call("POST", "gateway", "/v1/mail", content=content, headers=headers)
        .raise_for_status()
        .json()
    )


def act(desk, taken, verb, status=200, **body):
    answered = desk.call("POST", "gateway", f"/v1/mail/{taken['mail_id']}/{verb}", json=body)
    assert answered.status_code == status, answered.text
    return answered.json()


def files_of(desk, case_id="B-1"):
    return [f["name"] for f in desk.call("GET", "gateway", f"/v1/cases/{case_id}").json()["files"]]


def waiting(desk):
    return desk.items("approval", "/v1/approvals", status="pending")


def test_on_real_mail_servers_a_reply_completes_its_case_with_no_human_step(desk):
    letter = letter_to(desk)
    words = "Hello,\n\nplease find the harbour master report attached.\n\nRegards,\nZoë"
    reply = answer(letter, words, SCAN, ("image001.png", picture(180, 40)))
    desk.stack.imap.deliver("desk", reply)
    until(lambda: files_of(desk), "the reply", 60)
    assert at_rest(desk, "complete")["open_items"] == []
    again = post(desk, reply)
    assert (again["state"], again["found_by"], files_of(desk)) == ("filed", "thread", ["scan.txt"])
    assert len(desk.items("gateway", "/v1/mail")) == 1


def test_words_withdraw_a_waiting_reminder_and_pause_the_rest(desk):
    letter = letter_to(desk, files=REMINDING)
    assert "reminder" in body_of(pending(desk))
    taken = post(desk, answer(letter, "I withdraw. Please stop writing"))
    until(lambda: not waiting(desk), "the reminder to be withdrawn", 30)
    case = until(lambda: (c := at_rest(desk, "needs_person")) and not c["checking"] and c, "rest")
    assert (reasons(case), case["next_reminder_at"]) == (["customer_wrote"], None)
    assert case["open_items"][0]["mail_id"] == taken["mail_id"]
    assert desk.run({"run_id": case["concluded_in"]})["stop_reason"] == "mail_waiting"
    assert not waiting(desk)

    act(desk, taken, "done", note="She goes on after all.")
    assert "reminder" in body_of(pending(desk))


def test_a_handlers_answer_is_threaded_and_outlives_the_mail_being_dealt_with(desk):
    letter = letter_to(desk)
    taken = post(desk, answer(letter, "Where do I get that?", Message_ID="<q@example.com>"))
    at_rest(desk, "needs_person")
    own = {"subject": "Re: your question", "body": "At the harbour office."}
    path, key = "/v1/cases/B-1/letters", {"Idempotency-Key": "own"}
    run = desk.call("POST", "api", path, json=own, headers=key).json()
    act(desk, taken, "done")
    approval = desk.approval(run)
    desk.approve(run)
    (sent,) = until(lambda: desk.mails(approval), "the answer", 30)
    assert sent["In-Reply-To"] == "<q@example.com>"
    assert sent["References"].split() == [letter["Message-ID"], "<q@example.com>"]
    assert sent["Auto-Submitted"] == "auto-generated"
    at_rest(desk, "waiting_for_customer")


def test_a_bounce_marks_its_letter_and_a_new_address_gets_a_new_one(desk):
    letter = letter_to(desk)
    assert post(desk, report(letter["Message-ID"], "delayed", "4.4.1"))["kind"] == "automatic_reply"
    assert post(desk, report(letter["Message-ID"]))["case_id"] == "B-1"
    case = at_rest(desk, "needs_person")
    assert reasons(case) == ["effect_failed"]
    run = desk.call("GET", "api", f"/v1/runs/{case['open_items'][0]['run_id']}").json()
    (effect,) = run["effects"]
    assert (effect["status"], "came back undelivered (5.1.1)" in effect["detail"]) == (
        "failed",
        True,
    )
    desk.stack.shell.run("replay", run["run_id"], "--tenant", desk.tenant_id)

    rule(desk, "set_field", field="claimant_email", value="zoe@example.net")
    assert pending(desk)["action"]["arguments"]["to"] == "zoe@example.net"
    at_rest(desk, "waiting_for_approval")
    found = post(desk, mail("", SCAN, sender="Zoe@Example.net", subject="claim b 1"))
    assert (found["found_by"], found["state"]) == ("number", "filed")


def test_automatic_mail_and_our_own_are_kept_and_change_nothing(desk):
    letter = letter_to(desk)
    version = at_rest(desk, "waiting_for_customer")["version"]
    away = post(desk, answer(letter, "I am away.", Auto_Submitted="auto-replied"))
    own = post(desk, letter.as_bytes())
    assert [(m["kind"], m["state"]) for m in (away, own)] == [
        ("automatic_reply", "filed"),
        ("own", "filed"),
    ]
    assert at_rest(desk, "waiting_for_customer")["version"] == version


def test_what_is_less_than_sure_waits_with_suggestions_and_changes_nothing(desk):
    letter = letter_to(desk, {}, {"case_id": "B-12"})
    forged = {"Authentication_Results": "mx.example.org; dmarc=fail"}
    for content, reason, suggested in [
        (mail("", SCAN, sender="eve@example.net", subject="B-1"), "unknown_sender", ["B-1"]),
        (mail("", SCAN), "no_case_named", ["B-1", "B-12"]),
        (mail("For B-1 and B-12", SCAN), "several_cases", ["B-1", "B-12"]),
        (mail("", SCAN, subject="B-12", **forged), "sender_not_verified", ["B-12", "B-1"]),
        (answer(letter, "This is for B-12.", SCAN), "several_cases", ["B-1", "B-12"]),
        (report("<lost@example.org>"), "mail_came_back", ["B-1", "B-12"]),
    ]:
        taken = post(desk, content)
        assert (taken["state"], taken["reason"]) == ("unmatched", reason)
        assert [each["case_id"] for each in taken["suggestions"]] == suggested
    assert files_of(desk) == files_of(desk, "B-12") == []
    assert post(desk.stack.new_desk(), answer(letter, "", SCAN))["case_id"] is None


def test_attachments_alone_call_a_person_if_something_is_odd(desk):
    letter = letter_to(desk)
    other = post(desk, answer(letter, "Attached.", SCAN, sender="broker@example.net"))
    assert (other["reason"], files_of(desk)) == ("mail_from_another_address", ["scan.txt"])
    assert post(desk, answer(letter, "Attached.", SCAN))["reason"] == "customer_wrote"
    in_subject = answer(letter, "", ("a.txt", b"A"), subject="I want to cancel")
    assert post(desk, in_subject)["reason"] == "customer_wrote"
    quoted = (
        f"Attached.\n\nFrom: The Desk\nSent: Monday\n\n{letter.get_body(('plain',)).get_content()}"
    )
    for below, reason in [("", None), ("Do ring me first.", "customer_wrote")]:
        file, thread = ("c.txt", f"C{below}".encode()), {"In_Reply_To": letter["Message-ID"]}
        assert post(desk, mail(quoted + below, file, **thread))["reason"] == reason
    rule(desk, "close")
    assert post(desk, answer(letter, "", ("b.txt", b"B")))["reason"] == "mail_after_close"
    until(lambda: len(at_rest(desk, "needs_person")["open_items"]) == 5, "five items", 30)


def test_a_mail_is_moved_with_its_files_and_erased_with_its_case(desk):
    load(desk, {}, {"case_id": "B-2", "claimant_email": "max@example.com"})
    taken = post(desk, mail("The wrong number, sorry.", SCAN, subject="B-1"))
    at_rest(desk, "needs_person")
    act(desk, taken, "case", 404, case_id="B-9")
    act(desk, taken, "case", case_id="B-2")
    assert (files_of(desk), files_of(desk, "B-2")) == ([], ["scan.txt"])
    at_rest(desk, "new")
    assert reasons(at_rest(desk, "needs_person", "B-2")) == ["customer_wrote"]
    exported = desk.call("GET", "approval", "/v1/exports", params={"case_id": "B-2"})
    assert (
        f"mail/{taken['mail_id']}.eml" in zipfile.ZipFile(io.BytesIO(exported.content)).namelist()
    )

    left = desk.call("GET", "approval", "/v1/exports", params={"case_id": "B-1"}).raise_for_status()
    assert not [
        name for name in zipfile.ZipFile(io.BytesIO(left.content)).namelist() if "scan" in name
    ]
    quoted = desk.call("GET", "gateway", "/v1/case-files/restrictions", params={"case_id": "B-1"})
    assert list(quoted.json()["files"]) == [sha256(REPORT)]

    loose, stranger = (post(desk, mail(sender=f"{name}@example.com")) for name in ("max", "eve"))
    erased = desk.call("POST", "gateway", "/v1/erasures/records", json={"case_id": "B-2"}).json()
    assert erased["mails"] == 2
    assert desk.call("GET", "gateway", f"/v1/mail/{stranger['mail_id']}/raw").status_code == 200
    assert desk.call("DELETE", "gateway", f"/v1/mail/{stranger['mail_id']}").status_code == 204
    assert desk.items("gateway", "/v1/mail") == []
    hashes = [each["sha256"] for each in (taken, loose, stranger, *taken["files"])]
    missing = desk.call("POST", "gateway", "/v1/files/missing", json={"sha256": hashes}).json()
    assert missing["missing"] == hashes


def test_a_mail_about_health_is_restricted(desk):
    load(desk)
    taken = post(desk, mail("I was diagnosed with depression.", subject="B-1 and my illness"))
    at_rest(desk, "needs_person")
    kim = desk.signed_in("kim", clearance=[])
    page = f"/console/mail/{taken['mail_id']}"
    for path in (page, "/console/mail?show=open", "/console/mail?show=all", "/console/case?id=B-1"):
        shown = kim.get(path).raise_for_status().text
        assert "Restricted mail" in shown
        assert "depression" not in shown
        assert "illness" not in shown
    assert kim.get(f"{page}/raw").status_code == kim.submit(f"{page}/done").status_code == 403
    assert kim.get("/console/export?case_id=B-1").status_code == 403
    assert "depression" in desk.signed_in("doc", clearance=["medical"]).get(page).text


@pytest.fixture
def shop(desk):
    folder = desk.stack.shell.folder / desk.tenant_id
    (folder / "knowledge").mkdir(parents=True)
    (folder / "tickets.csv").write_text(TICKETS)
    (folder / "knowledge" / "returns.md").write_text(RETURNS)
    desk.import_folder(folder)
    return desk


def test_for_a_support_desk_new_mail_is_a_ticket_and_a_reply_continues_it(shop):
    asked = "How many days do I have to return an item?"
    first = post(shop, mail(asked, subject="Returns", Message_ID="<t@example.com>"))
    ticket = first["case_id"]
    approval = pending(shop, ticket)
    assert "30 days" in body_of(approval)
    shop.approve(shop.call("GET", "api", f"/v1/runs/{approval['run_id']}").json())
    (sent,) = until(lambda: shop.mails(approval), "the reply", 30)
    assert sent["In-Reply-To"] == "<t@example.com>"
    at_rest(shop, "complete", ticket)

    assert post(shop, answer(sent, "And who pays for it?"))["case_id"] == ticket
    assert post(shop, mail("One more thing.", References="<t@example.com>"))["case_id"] == ticket
    assert "customer_wrote" in reasons(at_rest(shop, "needs_person", ticket))
    assert post(shop, mail("Away", X_Autoreply="yes"))["state"] == "set_aside"
    form = post(shop, mail(asked, Auto_Submitted="auto-generated"))
    assert (form["state"], form["reason"]) == ("unmatched", "sent_by_a_machine")
    assert act(shop, form, "case", new_case=True)["case_id"].startswith("M-")

    hashes = {"tickets.csv": sha256(TICKETS)}
    mirror = shop.call("POST", "gateway", "/v1/imports", json={"files": hashes, "replace": True})
    assert mirror.json()["removed"] == 0


def test_a_draft_that_a_second_mail_may_take_back_waits_for_a_person(shop):
    first = post(shop, mail("How many days do I have to return an item?", Message_ID="<t@b>"))
    ticket, draft = first["case_id"], pending(shop, first["case_id"])
    second = post(shop, mail("Never mind, I am keeping it.", References="<t@b>"))
    at_rest(shop, "needs_person", ticket)
    act(shop, second, "done")
    until(lambda: reasons(at_rest(shop, "needs_person", ticket)) == ["not_sent"], "the draft", 30)
    assert not waiting(shop)
    run_id = at_rest(shop, "needs_person", ticket)["concluded_in"]
    shop.call("POST", "api", f"/v1/runs/{run_id}/send").raise_for_status()
    review = f"/console/approvals/{pending(shop, ticket, besides=draft)['approval_id']}"
    assert "Never mind, I am keeping it." in shop.signed_in().get(review).text


def test_a_ticket_for_another_team_is_not_complete_until_a_person_settles_it(shop):
    words = "I was charged twice on my credit card this month. Please correct the invoice."
    ticket = post(shop, mail(words))["case_id"]
    case = until(lambda: shop.items("api", "/v1/follow-ups", state="needs_person"), "it", 30)[0]
    assert (case["case_id"], case["decision"], reasons(case)) == (ticket, "ROUTED", ["handed_on"])
    assert "Close the ticket" in shop.signed_in().get(f"/console/case?id={ticket}").text
    shop.call("POST", "api", f"/v1/runs/{case['run_id']}/settle", json={"note": "Paid back."})
    at_rest(shop, "complete", ticket)


def test_a_mail_that_came_before_its_case_finds_it_and_another_is_pointed_to(desk):
    early, vague = post(desk, mail("", SCAN, subject="B-1")), post(desk, mail("Call me."))
    load(desk)
    until(lambda: files_of(desk), "the mail to be matched", 30)
    assert desk.call("GET", "gateway", f"/v1/mail/{early['mail_id']}").json()["state"] == "filed"
    visitor = desk.signed_in()
    assert f"/console/mail/{vague['mail_id']}" in visitor.get("/console/case?id=B-1").text
    typo = visitor.submit(f"/console/mail/{vague['mail_id']}/case", {"case_id": "nope"})
    assert "There is no case “nope”" in typo.text


def test_a_shared_mailbox_gives_a_tenant_what_names_its_case_from_its_address(desk):
    address = f"{desk.tenant_id}@example.com"
    load(desk, {"claimant_email": address})
    desk.stack.imap.deliver(
        "desk", mail(sender=address), mail("", SCAN, sender=address, subject="B-1")
    )
    until(lambda: files_of(desk), "the mail", 60)
    assert len(desk.items("gateway", "/v1/mail")) == 1


def test_a_sender_who_answers_every_letter_with_a_new_mail_is_stopped(shop):
    for number in range(5):
        ticket = post(shop, mail(f"How many days do I have to return item {number}?"))["case_id"]
        approval = pending(shop, ticket)
        shop.approve(shop.call("GET", "api", f"/v1/runs/{approval['run_id']}").json())
        at_rest(shop, "complete", ticket)
    assert post(shop, mail("How many days do I have to return it?"))["reason"] == "possible_loop"


def test_in_the_browser_a_handler_files_a_mail_and_deals_with_it(desk, page):
    letter_to(desk)
    words = "<script>alert(1)</script> My wife asked me to send this for B-1."
    post(desk, mail(words, SCAN, sender="Max Q <max@example.net>", subject="<b>Report</b>"))
    desk.open_console(page)
    page.get_by_role("link", name="Needs a person", exact=True).click()
    page.get_by_role("link", name="Unmatched mail").click()
    expect(page.get_by_text(words)).to_be_visible()
    expect(page.get_by_role("link", name="<b>Report</b>")).to_be_visible()
    page.get_by_role("button", name="File it with B-1").click()
    expect(page.get_by_text("The customer has written.")).to_be_visible()
    page.get_by_role("link", name="See the mail").click()
    page.get_by_label("What you did").fill("Rang her.")
    page.get_by_role("button", name="I have dealt with it").click()
    expect(page.get_by_role("heading", name="Complete")).to_be_visible(timeout=20_000)
    expect(page.get_by_text("Rang her.")).to_be_visible()
