"""One stack for all of the console's tests. Each test takes a tenant of its own."""

import shutil

import pytest

from tests.console.support import running_stack


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    with running_stack(tmp_path_factory.mktemp("console")) as running:
        yield running


@pytest.fixture
def desk(stack):
    """A new tenant with no cases."""
    return stack.new_desk()


@pytest.fixture(scope="module")
def browser():
    """For one module at a time: while Playwright runs, no async test can."""
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium")
    if program is None:
        pytest.fail("These tests need Chromium. On Debian: sudo apt-get install chromium")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=["--no-proxy-server"])
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A tab with cookies of its own. `desk.open_console(page)` signs it in."""
    with browser.new_context() as context:
        yield context.new_page()
