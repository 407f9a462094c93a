"""The released tutorial's code, installed from outside and run by the real command."""

import re
from importlib import import_module

from tests.end_to_end.outside import decision, until
from tests.pack_kit.author import RELEASED, Author, code_files, mails, write
from tests.support.model_servers import ModelServer, calls, in_turn


def test_the_pack_goes_from_its_folder_to_one_approved_mail(tmp_path):
    author, project = Author(tmp_path), write(tmp_path / "expenses", code_files(RELEASED))
    assert "4 passed" in author.install_and_test(project)

    script = in_turn(calls(("read_limits", {})), calls(("conclude", {"category": "travel"})))
    with ModelServer(script) as server:
        author.omit_bundled_cases()
        stack = author.background("up", "up", "--embedded", "--port", "0", **server.env())
        stack.start()
        try:
            until((author.home / "endpoints.json").exists, "the stack")
            desk = project / "src/expenses/demo"
            runs = author.json("investigate", desk)
            assert list(map(decision, runs)) == ["REPAY", "OVER_LIMIT", "INSUFFICIENT_EVIDENCE"]
            assert not server.requests

            author.run("import", desk)
            (run,) = author.json("submit", "E-3", "--mode", "auto", "--send-after-approval")
            assert (run["status"], run["planner"]) == ("WAITING_APPROVAL", "agent")
            assert "Taxi from the airport" in server.requests[0].text
            assert not mails(author.home)

            until(lambda: author.json("approvals", "list"), "the approval")
            author.run("approvals", "approve", run["effects"][0]["approval_id"])
            until(lambda: mails(author.home), "the mail")
        finally:
            stack.stop()
    (mail,) = mails(author.home)
    assert (mail["To"], mail["Subject"]) == ("cy@example.com", "Expense E-3 will be repaid")


def test_every_released_name_is_in_the_module_that_the_page_gave():
    rows = re.findall(r"^\| `(casewright_\S+)` \| (.*) \|$", RELEASED, re.M)
    promised = [(module, name) for module, names in rows for name in re.findall(r"\w+", names)]
    assert len(promised) > 40
    assert [each for each in promised if not hasattr(import_module(each[0]), each[1])] == []
