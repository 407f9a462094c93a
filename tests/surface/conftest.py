from datetime import UTC, datetime
from hashlib import sha256
from types import SimpleNamespace

import pytest

from tests.end_to_end.outside import MISSING, Case, write_desk
from tests.support.databases import new_database
from tests.support.mails import mail
from tests.support.whole import Whole, held_clock, import_desk, start, vote

NOTE = b"Dear desk,\nThank you for your letter. I am on holiday in Zanzibar.\nKind regards,\nAda"
CASES = [Case(f"A-{number}", MISSING) for number in range(4)]


def furnish(whole, name, folder):
    """A tenant with one of everything. `ids` has them by the names that the routes give them."""
    tenant, desk = whole.tenant(name), write_desk(folder / name, CASES)
    (desk / "documents/A-0").mkdir(parents=True)
    (desk / "documents/A-0/zanzibar.txt").write_bytes(NOTE)
    import_desk(tenant, desk)
    account = {"name": "Ada Quillfeather", "roles": ["approve"]}
    rules = {"never_the_requester": False, "rules": [{"name": "Zanzibar"}]}
    for method, service, path, body in [
        ("PUT", "approval", "/v1/reviewers/ada", account),
        ("PUT", "approval", "/v1/approval-rules", rules),
        ("POST", "api", "/v1/controls/revoke", {"kind": "tool", "name": "zanzibar"}),
    ]:
        answer = tenant.call(method, service, path, json=body)
        assert answer.is_success, answer.text
    waiting, rejected, delivered = (start(tenant, case.id) for case in CASES[:3])
    approval = tenant.approval(waiting)
    vote(tenant, tenant.approval(rejected), decision="reject")
    vote(tenant, tenant.approval(delivered))
    draft = start(tenant, CASES[3].id, notification_action="draft")
    runs = [waiting, *map(tenant.ended, [rejected, delivered, draft])]
    words = mail("I am in Zanzibar.", sender="stranger@example.com")
    taken = tenant.call("POST", "gateway", "/v1/mail", content=words).raise_for_status().json()
    ids = {
        "mail_id": [taken["mail_id"]],
        "run_id": [run["run_id"] for run in runs],
        "case_id": [case.id for case in CASES],
        "approval_id": [approval["approval_id"]],
        "digest": [approval["digest"]],
        "sha256": [sha256(NOTE).hexdigest()],
        "login": ["ada"],
        "tenant_id": [name],
    }
    return SimpleNamespace(name=name, client=tenant, ids=ids)


@pytest.fixture(scope="module")
def stack(postgres, tmp_path_factory):
    """The clock is held, so nothing changes that a request has not changed."""
    url, folder = new_database(postgres), tmp_path_factory.mktemp("surface")
    with held_clock(datetime.now(UTC)), Whole(url, folder / "mailbox").running() as whole:
        whole.furnish = lambda tenant: furnish(whole, tenant, folder)
        whole.owner = whole.furnish("tenant-a")
        yield whole
