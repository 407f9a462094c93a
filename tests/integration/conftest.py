import secrets

import pytest

from casewright import Client
from tests.end_to_end.outside import MISSING, Case, write_desk
from tests.support.databases import new_database
from tests.support.whole import Whole, import_desk


@pytest.fixture(scope="module")
def stack(postgres, tmp_path_factory):
    settings = {"state_webhooks": True, "webhook_networks": "127.0.0.1", "automatic_runs": False}
    whole = Whole(new_database(postgres), tmp_path_factory.mktemp("mailbox"), **settings)
    with whole.running():
        yield whole


@pytest.fixture
def tenant(stack, tmp_path):
    """With a desk, and the case A-1, which lacks its report."""
    made = stack.tenant(name := f"tenant-{secrets.token_hex(4)}")
    import_desk(made, write_desk(tmp_path / "desk", [Case("A-1", MISSING)]))
    made.id = name
    with Client(stack.urls["api"], api_key=made.api_key) as made.client:
        yield made
