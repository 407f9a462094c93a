"""Walks a browser through every page of the console. Each stop yields its name."""

import re
import secrets
import shutil
from importlib.resources import files
from pathlib import Path

from tests.console.seeds import PLAIN, approval, path, seed
from tests.console.test_findings import RESULT
from tests.end_to_end.outside import MISSING, Case, decision, until, write_desk
from tests.support.specimens import text_pdf
from tests.support.whole import import_desk, start, vote

DEMO = Path(str(files("casewright_claims") / "demo"))
HOSTILE = "<img src=//example.com/x>\u202e" + "W" * 70
NAME = "Maximiliane Wolfeschlegelsteinhausen-Bergerdorff <b>Øre</b> " + "W" * 30
INVOICE = ["Repair invoice", "Northgate Garage", "Vehicle LM24 PWD", "Rear bumper 480.00 EUR"]


def signed_out(desk, page):
    console = f"{desk.urls['approval']}/console"
    page.goto(f"{console}/sign-in")
    yield "sign in"
    login, password = f"kim.{secrets.token_hex(4)}@example.com", secrets.token_hex(12)
    page.get_by_label("Login").fill(login)
    page.get_by_label("Password").fill(password)
    press(page, "Sign in")
    yield "sign in, refused"
    for each in (desk, desk.stack.new_desk()):
        visitor = each.signed_in(login, name=NAME)
        visitor.submit("/console/account/password", {"password": password, "again": password})
    page.get_by_label("Password").fill(password)
    press(page, "Sign in")
    assert page.title().startswith("Choose a desk")
    yield "choice of desk"
    page.route(
        "**/sign_in.js", lambda route: route.fulfill(body="", content_type="text/javascript")
    )
    page.goto(desk.link())
    yield "sign-in link"
    page.goto(f"{desk.urls['approval']}/upload/none")
    yield "upload, dead link"


def empty_desk(desk, page):
    desk.open_console(page)
    for name in ("queue", "attention", "cases", "overview", "rollouts", "import", "account"):
        visit(desk, page, f"/console/{name}")
        yield f"{name}, empty"
    visit(desk, page, "/console/runs/none", 404)
    yield "error"


def working_desk(desk, page):
    """The bundled claims, investigated by the team."""
    folder = shutil.copytree(DEMO, desk.stack.shell.folder / desk.tenant_id)
    (folder / "documents" / "C-102").mkdir()
    (folder / "documents" / "C-102" / f"<b>{'W' * 90}.pdf").write_bytes(text_pdf(INVOICE))
    desk.open_console(page)
    visit(desk, page, "/console/import")
    table = (folder / "cases.csv").read_text().replace("2026-03-14", HOSTILE).encode()
    loose = {"cases.csv": table, "policies.yaml": (folder / "policies.yaml").read_bytes()}
    page.get_by_label("A spreadsheet, a ZIP").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in loose.items()]
    )
    press(page, "Continue")
    yield "import, columns and a fault"
    visit(desk, page, "/console/import")
    page.get_by_label("A whole folder").set_input_files(folder)
    press(page, "Continue")
    yield "import, changes"
    page.get_by_text("Other choices").click()
    page.get_by_label("Mode").select_option("team")
    press(page, "Apply")
    page.get_by_text("12 of 12 done").wait_for(timeout=120_000)
    yield "imported"
    for name in ("", "/templates", "/letterhead", "/letter", "/reminders", "/policy", "/document"):
        visit(desk, page, f"/console/settings{name}?version=1&policy=0&position=0")
        yield f"settings{name}".replace("/", ", ")

    runs = {run["case_id"]: run for run in desk.items("api", "/v1/runs")}
    letter = desk.approval(runs["C-112"])

    def with_decision(code):
        return next(name for name, run in runs.items() if decision(run) == code)

    visit(desk, page, path(letter))
    assert shows_a_page_image(page), "a PDF"
    yield "review"
    page.get_by_text("Edit the letter").click()
    page.get_by_text("Reject with a reason").click()
    yield "review, forms open"
    desk.approve(letter)
    visit(desk, page, f"/console/runs/{runs['C-110']['run_id']}")
    assert shows_a_page_image(page), "a photo"
    for name, address in {
        "run": f"runs/{runs['C-104']['run_id']}",
        "case": "case?id=C-102",
        "case, a duplicate": f"case?id={with_decision('POSSIBLE_DUPLICATE')}",
        "case, a conflict": f"case?id={with_decision('CONFLICTING_EVIDENCE')}",
        "cases": "cases",
        "attention": "attention",
        "overview": "overview",
    }.items():
        visit(desk, page, f"/console/{address}")
        page.locator("details").evaluate_all("all => all.forEach((each) => (each.open = true))")
        yield name

    page.goto(re.search(r"http://\S+/upload/[\w.-]+\w", letter["action"]["arguments"]["body"])[0])
    yield "upload"
    page.get_by_label("Choose photos").set_input_files(
        {"name": "empty.pdf", "mimeType": "application/pdf", "buffer": b""}
    )
    press(page, "Send")
    yield "upload, refused"
    page.get_by_role("link", name="Back to the page").click()
    page.get_by_label("Choose photos").set_input_files(DEMO / "documents/C-110/IMG_4471.jpg")
    press(page, "Send")
    page.get_by_text("Being read").wait_for(state="detached", timeout=60_000)
    yield "upload, sent"


def odd_approvals(desk, page):
    rules = {"rules": [{"name": "Four eyes", "risk_at_least": "high", "approvers": 2}]}
    desk.call("PUT", "approval", "/v1/approval-rules", json=rules).raise_for_status()
    refund = {"type": "issue_refund", "channel": "http", "risk": "high", "votes_needed": 2}
    refund |= {"at_stake": {"amount": "1249.50", "currency": "EUR"}}
    refund |= {"arguments": {"order_id": HOSTILE, "amount": "1249.50"}}
    words = {"subject": HOSTILE, "body": HOSTILE * 3, "to": f"{'w' * 60}@example.com"}
    disputed, two, stale, *_ = seed(
        desk,
        approval(HOSTILE, 2, RESULT, escalated=True, risk="medium", **words),
        approval("T-2041", 5, PLAIN | {"odd": [{"deep": {"er": HOSTILE}}]}, **refund),
        approval("C-7", status="stale"),
        *(approval(f"C-20{number}", 24 * number) for number in range(1, 4)),
    )
    desk.signed_in("lee", name="Lee Park").submit(f"{path(two)}/approve", {"digest": two["digest"]})
    desk.open_console(page, "kim", name=NAME, clearance=["*"])
    for name, item in {"disputed": disputed, "two people": two, "stale": stale}.items():
        visit(desk, page, path(item))
        yield f"review, {name}"
    visit(desk, page, "/console/queue")
    yield "queue"
    page.get_by_role("button", name="Tick all").click()
    press(page, "Approve ticked")
    yield "bulk outcome"
    desk.open_console(page, "sam", roles=["read"], clearance=[])
    visit(desk, page, path(disputed))
    yield "review, restricted"


def rollouts(desk, page):
    """The workflow at narrow autonomy with a sample to review, and the team in its shadow."""

    def ask(path, **body):
        answer = desk.call("POST", "api", f"/v1/rollouts/claims/{path}", json={"by": NAME, **body})
        assert answer.is_success, answer.text

    cases = [Case("R-1", MISSING), Case("R-2", MISSING)]
    import_desk(desk, write_desk(desk.stack.shell.folder / desk.tenant_id, cases))
    ask("workflow/start", gates={"promotion": {"narrow_autonomous": {"cases": 1}}}, reason=HOSTILE)
    # It has no model here, so it disagrees.
    ask("agent/start")
    record = {"vetoes": ["no_feedback"], "band": "b", "level": "fixed_workflow", "digest": "0" * 64}
    desk.call("PUT", "api", "/v1/rollouts/claims/agent/record", json={"by": NAME, **record})
    first = start(desk, "R-1")
    vote(desk, desk.approval(first))
    desk.ended(first)
    standing = {"types": ["send_notification"], "daily_cap": 5, "sample": 1}
    ask("workflow/promote", to="narrow_autonomous", standing=standing)
    desk.ended(start(desk, "R-2"))
    shadow = "/v1/rollouts/claims/agent"
    until(lambda: desk.call("GET", "api", shadow).json()["disagreements"], "a disagreement")
    desk.open_console(page)
    visit(desk, page, "/console/rollouts")
    assert "Vetoed No feedback" in page.inner_text("main")
    yield "rollouts"
    page.locator("details").evaluate_all("all => all.forEach((each) => (each.open = true))")
    yield "rollouts, forms open"
    for link in ("Read the mail", "Agent: invalid input"):
        with page.expect_navigation() as opened:
            page.get_by_role("link", name=link).first.click()
        assert opened.value.status == 200, link
        page.go_back()
    press(page, "It was wrong : R-2")
    assert "Rolled back (supervised)" in page.inner_text("main")


def administration(desk, page):
    desk.add_reviewer(f"{'w' * 60}@example.com", name=NAME, clearance=["medical"], disabled=True)
    rule = {"name": HOSTILE, "types": ["issue_refund"], "above": 500, "roles": ["supervisor"]}
    rule |= {"approvers": 2, "escalate_after": "4h", "expire_after": "1d"}
    desk.call("PUT", "approval", "/v1/approval-rules", json={"currency": "EUR", "rules": [rule]})
    desk.open_console(page)
    visit(desk, page, "/console/admin/reviewers")
    yield "reviewers"
    page.get_by_label("Login").fill("lee")
    page.get_by_label("Full name").fill("Lee Park")
    press(page, "Add the reviewer")
    yield "reviewer, added"
    visit(desk, page, "/console/admin/rules")
    page.get_by_text("Change this rule").click()
    yield "approval rules"
    visit(desk, page, "/console/admin/stop")
    yield "stop"
    press(page, "Stop everything")
    yield "stopped"


TOURS = (signed_out, empty_desk, working_desk, odd_approvals, rollouts, administration)


def visit(desk, page, address, status=200):
    assert page.goto(desk.urls["approval"] + address).status == status, address


def shows_a_page_image(page):
    image = page.locator("a.page-image img").first
    image.scroll_into_view_if_needed()
    return until(lambda: image.evaluate("image => image.naturalWidth > 0"), "the picture")


def press(page, button):
    with page.expect_navigation(timeout=60_000):
        page.get_by_role("button", name=button, exact=True).click()
