"""Every page, on a desktop and on a phone, in real Chromium."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.console.seeds import approval, seed, status
from tests.console.tour import TOURS
from tests.end_to_end.outside import until

# Both palettes are covered at no extra cost.
SCREENS = ((1280, "light"), (390, "dark"))

GRAVE = """async () => {
    const {violations} = await axe.run({resultTypes: ["violations"]});
    return violations
        .filter((each) => ["serious", "critical"].includes(each.impact))
        .map((each) => `${each.id} at ${each.nodes.map((node) => node.target).join("; ")}`);
}"""
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
# A card cuts off what does not fit, so the page's width alone would not tell.
CUT_OFF = "[...document.querySelectorAll('.card')].some((c) => c.scrollWidth > c.clientWidth)"


def faults_of(page):
    page.evaluate(Axe().axe_script)
    for width, scheme in SCREENS:
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        yield from (f"{width} px: {each}" for each in page.evaluate(GRAVE))
        if page.evaluate(OVERFLOW) > 0 or page.evaluate(CUT_OFF):
            yield f"{width} px: too wide"


@pytest.mark.parametrize("tour", TOURS)
def test_every_page_is_accessible_fits_and_asks_no_other_host(desk, page, tour):
    asked, scripts = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", lambda error: scripts.append(error.message))
    # The browser makes no request that the page's policy forbids, but it tells of it.
    page.on("console", lambda m: "Content Security Policy" in m.text and scripts.append(m.text))

    faults = [f"{name}, {fault}" for name in tour(desk, page) for fault in faults_of(page)]

    assert faults == []
    assert scripts == []
    assert {url.split("/")[2] for url in asked} == {desk.urls["approval"].split("/")[2]}


def test_the_check_finds_a_page_that_is_at_fault(page):
    page.set_content("<title>A page</title><html lang=en><input style='width: 500px'>")

    assert list(faults_of(page)) == [
        "1280 px: label at input",
        "390 px: label at input",
        "390 px: too wide",
    ]


def tab_to(page, text):
    """Every stop on the way must show that it has the focus."""
    for _ in range(40):
        page.keyboard.press("Tab")
        focused = page.locator(":focus")
        assert focused.evaluate("each => getComputedStyle(each).outlineStyle") != "none"
        if focused.evaluate("each => (each.labels?.[0] ?? each).innerText").strip() == text:
            return
    pytest.fail(f"Tab does not reach {text!r}.")


def enter(page, text):
    tab_to(page, text)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def unfold(page, text):
    tab_to(page, text)
    page.keyboard.press("Enter")


def test_tab_and_enter_are_enough_to_approve_reject_and_edit(desk, page):
    first, second = seed(desk, approval("A", 1), approval("B", 2))
    desk.import_cases()
    desk.waiting()
    desk.open_console(page).wait_for_load_state()

    enter(page, "A")
    enter(page, "Approve")
    unfold(page, "Reject with a reason")
    tab_to(page, "Reason")
    page.keyboard.type("Not needed.")
    enter(page, "Reject")
    unfold(page, "Edit the letter")
    tab_to(page, "Subject")
    page.keyboard.type("About your boat")
    assert page.get_by_role("button", name="Approve", exact=True).is_disabled()
    enter(page, "Approve as edited")

    assert (status(desk, first), status(desk, second)) == ("approved", "rejected")
    approved = desk.items("approval", "/v1/approvals", status="approved")
    (edited,) = [each for each in approved if each["case_id"] == "B-1"]
    (mail,) = until(lambda: desk.mails(edited), "the mail")
    assert mail["Subject"] == "About your boat"
