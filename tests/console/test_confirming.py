"""A handler confirms what a model has judged. The model is a scripted test double."""

import secrets

from tests.console.support import HANDLER
from tests.console.tour import press, visit
from tests.end_to_end.outside import COMPLETE
from tests.support.model_servers import OPENAI, calls, in_turn
from tests.support.specimens import text_pdf

LOG = [
    "From the log of the north quay, as the office has kept it",
    "The Sea Lark broke from her mooring in the <b>gale</b> and struck the wall.",
    "We have made her fast again, and this is all that we know of it.",
]
CASE = "/console/case?id=B-1"


def judged(desk, name, content, **stated):
    desk.import_cases()
    desk.call("POST", "gateway", "/v1/cases/B-1/documents", files={"file": (name, content)})
    said = {"file": name, "pages": [1], "type": "HARBOUR_REPORT", "quote": "in the <b>gale</b>"}
    stated = {"documents": [said], "explanation": "The log is the report.", **stated}
    desk.stack.models.script = in_turn(calls(("conclude", stated)))
    answer = desk.call(
        "POST",
        "api",
        "/v1/cases/B-1/investigations",
        headers={"Idempotency-Key": secrets.token_hex(8)},
        json={"mode": "auto", "model": OPENAI},
    )
    run = desk.ended(answer.raise_for_status().json())
    assert run["result"], run["stop_detail"]
    return run


def confirm(visitor, run, case_id="B-1"):
    return visitor.submit(f"/console/case/confirmation?id={case_id}", {"run_id": run["run_id"]})


def correction(desk):
    return desk.call("GET", "gateway", "/v1/case-files?case_id=B-1").json()["files"][0][
        "correction"
    ]


def test_one_click_beside_the_page_completes_the_case(desk, page):
    run = judged(desk, "log.pdf", text_pdf(LOG))
    assert (run["status"], run["result"]["if_confirmed"]) == ("INSUFFICIENT_EVIDENCE", COMPLETE)
    desk.open_console(page)
    visit(desk, page, CASE)
    card = page.locator("#advice")
    assert card.locator("blockquote").inner_text() == "in the <b>gale</b>"
    page.wait_for_function("() => document.querySelector('#advice img').naturalWidth > 0")

    press(page, "Confirm, and complete the case")
    page.locator("#standing h2", has_text="Complete").wait_for()
    assert not card.is_visible()
    assert correction(desk)["types"] == ["HARBOUR_REPORT"]
    assert confirm(desk.signed_in(), run).status_code == 303  # A second click.
    assert confirm(desk.signed_in(), run, "B-2").status_code == 422


def test_a_judgement_is_not_confirmed_over_a_later_correction(desk):
    run = judged(desk, "log.txt", "\n".join(LOG).encode())
    handler = desk.signed_in()
    assert "We have made her fast again" in handler.get(CASE).text
    assert confirm(desk.signed_in("reader", roles=["read"]), run).status_code == 403

    said = {"sha256": run["result"]["judgements"][0]["sha256"], "types": [], "reason": "No."}
    path = "/v1/case-files/corrections?case_id=B-1"
    invented = {"pages": [1], "type": "HARBOUR_REPORT", "quote": "Signed and sealed"}
    refused = desk.call("POST", "gateway", path, json=said | {"documents": [invented]})
    assert (refused.status_code, "is not on the pages" in refused.text) == (422, True)
    desk.call("POST", "gateway", path, json=said).raise_for_status()
    assert (confirm(handler, run).status_code, correction(desk)["types"]) == (409, [])


def test_a_judgement_on_a_medical_file_needs_the_clearance(desk):
    text = "\n".join([*LOG, "The skipper was diagnosed with a fractured skull and concussion."])
    run = judged(desk, "log.txt", text.encode())
    uncleared = desk.signed_in("kim", roles=HANDLER)
    for path in (CASE, f"/console/runs/{run['run_id']}"):
        shown = uncleared.get(path).text
        assert "needs a clearance" in shown
        assert not any(
            words in shown for words in ("gale", "The log is", "log.txt", "/confirmation")
        )
    assert (confirm(uncleared, run).status_code, correction(desk)) == (403, None)

    assert (
        confirm(desk.signed_in("dr", roles=HANDLER, clearance=["medical"]), run).status_code == 303
    )
    assert "gale" not in uncleared.get(CASE).text


def test_a_suggested_ruling_is_made_in_one_click(desk, page):
    stated = {
        "ruling": "accept",
        "about": "HARBOUR_REPORT",
        "quote": "From the log of the north quay",
        "why": "The office keeps no other record.",
    }
    unclear = {
        "file": "log.txt",
        "pages": [1],
        "type": "HARBOUR_REPORT",
        "quote": "The Sea Lark",
        "state": "unclear",
    }
    judged(desk, "log.txt", "\n".join(LOG).encode(), documents=[unclear], suggestion=stated)
    desk.open_console(page)
    visit(desk, page, CASE)
    press(page, "Make this ruling")
    (ruling,) = desk.call("GET", "gateway", "/v1/rulings?case_id=B-1").json()["rulings"]
    assert (ruling["kind"], ruling["document"]) == ("accept", "HARBOUR_REPORT")
