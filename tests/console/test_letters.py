"""From the settings pages to the mail server and the upload page."""

import re
import secrets
from contextlib import closing

import pytest

from casewright_contracts.values import sha256
from tests.console.test_upload_page import link_in
from tests.end_to_end.outside import until
from tests.gateway.test_letterheads import picture

POLICIES = """
- {id: boat, version: "1", effective_from: 2026-01-01,
   required_documents: [{code: IDENTITY_DOCUMENT, name: Photo ID}, {code: LOG, name: Ship's log}]}
"""
CASES = """case_id,incident_date,claimant,claimant_email,Language,amount
B-1,2026-03-14,<i>Jörg</i> Quill,jorg@example.com,Deutsch,1800.5
"""
LOGO = picture()


@pytest.fixture
def bring(desk):
    def bring(files):
        folder = desk.stack.shell.folder / secrets.token_hex(4)
        folder.mkdir()
        for name, content in files.items():
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return desk.import_folder(folder)

    return bring


def save(page, link, **fields):
    page.get_by_role("link", name=link).click()
    if page.locator("summary", has_text="other languages").count():
        page.get_by_text("Its name in other languages").click()
    for name, value in fields.items():
        field = page.locator(f'[name="{name}"]')
        field.set_input_files(value) if name == "logo" else field.fill(value)
    page.get_by_role("button", name="Save").click()


def parts(mail):
    return [part.get_content_type() for part in mail.walk()]


def test_a_letter_goes_out_as_it_was_set_up_seen_and_edited(desk, bring, page):
    bring({"cases.csv": CASES, "policies.yaml": POLICIES})
    console = desk.stack.urls["approval"] + "/console"
    desk.open_console(page).goto(f"{console}/settings")
    logo = {"name": "crest.png", "mimeType": "image/png", "buffer": LOGO}
    save(page, "Change the letterhead", name="Kai & Söhne", sender="boss@example.org")
    assert "may not send from boss@example.org" in page.get_by_role("alert").inner_text()
    page.goto(f"{console}/settings")
    save(page, "Change the letterhead", name="Kai & Söhne", reply_to="post@kai.example", logo=logo)
    save(page, "Edit Ship's log", **{"name-de": "Logbuch"})
    text = "Guten Tag {name},\n\nfür <b>{amount} €</b> fehlt:\n\n{missing_documents}\n\nViele Grüße"
    save(page, "Edit the German version", body=text)
    page.get_by_role("heading", name="Settings").wait_for()

    first = desk.waiting()
    page.goto(f"{console}/approvals/{first['approval_id']}")
    shown = page.locator(".action").inner_text()
    assert all(each in shown for each in ("Kai & Söhne <desk@example.org>", "post@kai.example"))
    assert page.get_by_alt_text("The desk's logo").evaluate("logo => logo.naturalWidth") == 600
    with page.expect_popup() as popup:
        page.get_by_role("link", name="See it as it will arrive").click()
    popup.value.wait_for_load_state()
    assert popup.value.locator("strong").inner_text() == "1.800,50 €"
    assert popup.value.locator("img").evaluate("logo => logo.naturalWidth") == 600

    body = first["action"]["arguments"]["body"].replace("fehlt:", "fehlt <u>leider</u>:")
    path = f"/console/approvals/{first['approval_id']}/edit"
    with closing(desk.signed_in()) as reviewer:
        edit = {"digest": first["digest"], "subject": "Ihr Boot", "body": body}
        assert reviewer.submit(path, edit).status_code == 303
    (mail,) = until(lambda: desk.mails({"approval_id": first["approval_id"] + "-01"}), "the mail")
    edited = desk.call("GET", "approval", f"/v1/approvals/{first['approval_id']}-01").json()
    sealed = edited["action"]["arguments"]

    assert (mail["From"], mail["Reply-To"]) == (
        "Kai & Söhne <desk@example.org>",
        "post@kai.example",
    )
    assert (mail["Content-Language"], parts(mail)) == (
        "de",
        ["multipart/alternative", "text/plain", "multipart/related", "text/html", "image/png"],
    )
    _, plain, _, html, image = mail.walk()
    assert plain.get_content().splitlines() == body.splitlines()
    assert html.get_content().splitlines() == sealed["html"].splitlines()
    assert image.get_content() == LOGO and sha256(LOGO) == sealed["logo"]["sha256"]
    assert f'src="cid:{image["Content-ID"].strip("<>")}"' in sealed["html"]
    assert "&lt;i&gt;Jörg&lt;/i&gt;" in sealed["html"] and "&lt;u&gt;leider" in sealed["html"]
    link = r"- Logbuch\n\nSie können Ihre Unterlagen auch bis zum \d+\. \w+ \d+ hier hochladen:"
    assert re.search(link + r"\nhttp\S+\n\nViele Grüße\n$", body)

    page.goto(link_in({"action": body}))
    assert page.locator("html").get_attribute("lang") == "de"
    assert page.locator("header").inner_text().split("\n") == ["Kai & Söhne", "Ihr Schadenfall B-1"]
    empty = {"name": "leer.txt", "mimeType": "text/plain", "buffer": b""}
    page.get_by_label("Fotos oder Dateien auswählen").set_input_files(empty)
    page.get_by_role("button", name="Senden").click()
    page.get_by_text("Es wurde nichts gesendet.").wait_for()


def test_a_new_letterhead_withdraws_a_waiting_letter_and_what_is_left_out_stays(desk, bring):
    bring({"cases.csv": CASES, "policies.yaml": POLICIES, "logo.png": LOGO})
    first = desk.waiting()
    bring({"desk.yaml": "reply_to: post@kai.example"})
    (new,) = until(
        lambda: [
            each
            for each in desk.items("approval", "/v1/approvals", status="pending")
            if each["approval_id"] != first["approval_id"]
        ],
        "the letter on the new letterhead",
    )
    old = desk.call("GET", "approval", f"/v1/approvals/{first['approval_id']}").json()
    sealed = new["action"]["arguments"]
    assert (old["status"], sealed["reply_to"]["address"]) == ("stale", "post@kai.example")
    assert sealed["logo"]["sha256"] == sha256(LOGO)

    path = f"/v1/logos/{sha256(LOGO)}"
    assert desk.call("GET", "gateway", path).content == LOGO
    assert desk.stack.new_desk().call("GET", "gateway", path).status_code == 404
    with closing(desk.signed_in()) as owner:
        assert owner.get("/console/settings/download?file=logo.png").content == LOGO
        form = {"language": "fr", "remove_logo": "on"}
        assert owner.submit("/console/settings/letterhead?version=2", form).status_code == 303
        files = desk.call("GET", "gateway", "/v1/settings").json()["files"]
        assert (files["desk.yaml"].strip(), "logo.png" in files) == ("language: fr", False)
        assert owner.submit("/console/settings/restore?version=3&earlier=1").status_code == 303
        assert owner.get("/console/settings/download?file=logo.png").content == LOGO


def test_a_support_desk_has_a_letterhead_too(desk, bring):
    tickets = "ticket_id,from_email,body\nT-1,ada@example.com,Where is my order A-1042?\n"
    orders = (
        "order_id,customer_email,status,promised_by\nA-1042,ada@example.com,shipped,2099-01-01\n"
    )
    tickets = tickets.replace("body", "received_at,subject,body").replace(
        "com,", "com,2026-03-01,Late,"
    )
    files = {"tickets.csv": tickets, "orders.csv": orders, "logo.png": LOGO}
    bring(files | {"desk.yaml": "name: Quay Shop"})
    approval = desk.waiting("T-1")
    desk.approve(approval)
    (mail,) = until(lambda: desk.mails(approval), "the reply")
    assert (mail["From"], parts(mail)[-2:]) == (
        "Quay Shop <desk@example.org>",
        ["text/html", "image/png"],
    )


def test_a_dead_link_is_explained_in_the_browsers_language(stack):
    with stack.visitor() as visitor:
        page = visitor.get("/upload/run_1.x", headers={"Accept-Language": "it, fr-CH;q=0.8, en"})
    assert (page.status_code, "Ce lien ne fonctionne pas" in page.text) == (404, True)
