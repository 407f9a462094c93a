"""One stack for all of the console's tests. Each test takes a tenant of its own."""

import shutil

import pytest

from tests.campaigns.dovecot import dovecot
from tests.console.openid_provider import CLIENT_ID, CLIENT_SECRET, running_provider
from tests.console.support import running_shop, running_stack
from tests.support.model_servers import OPENAI, ModelServer


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    with (
        running_provider() as provider,
        dovecot() as imap,
        ModelServer() as models,
        running_shop(tmp_path_factory.mktemp("shop")) as (shop, tools_file),
    ):
        issuer = provider.issuer
        client = {"ISSUER": issuer, "CLIENT_ID": CLIENT_ID, "CLIENT_SECRET": CLIENT_SECRET}
        env = {f"CASEWRIGHT_OIDC_{name}": value for name, value in client.items()}
        env |= {"CASEWRIGHT_IMAP_URL": imap.url("desk"), "CASEWRIGHT_IMAP_SECONDS": "1"}
        env["CASEWRIGHT_TOOLS_FILE"] = str(tools_file)
        # No model is the default one: a request must name it.
        env |= {k: v for k, v in models.env(OPENAI).items() if k != "CASEWRIGHT_MODEL"}
        with running_stack(tmp_path_factory.mktemp("console"), **env) as running:
            running.issuer, running.imap, running.models = issuer, imap, models
            running.shop = shop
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
