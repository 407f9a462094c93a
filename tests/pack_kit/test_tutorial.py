"""The tutorial's own code and commands, on a real stack."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from runpy import run_path

import pytest
from reportlab.pdfgen.canvas import Canvas

import casewright
from casewright_cli.commands.pack import TEMPLATES
from tests.end_to_end.outside import until
from tests.manual.pages import DOCS
from tests.pack_kit.author import TUTORIAL, Author, code_files, mails, write

GATEWAY = "http://localhost:8082"
FIRST = re.search(r"```python\n(.*?)```", TUTORIAL, re.S)[1]
MORE = """
from casewright import HTTP, ActionPlan, Effect, Money, Triage


class Part(Frozen):
    share: Decimal


@pack.triage
def team(expense, decision):
    return Triage(team="finance", about=expense.category)


@pack.action("Repay a part")
def repay_part(expense, form: Part):
    money = Money(amount=form.share * limit_for(expense.category))
    arguments = money.model_dump(mode="json")
    return ActionPlan([Effect(type="pay", channel=HTTP, arguments=arguments, at_stake=money)], "")


@pack.tool
def rate_of(category: str) -> int:
    return {"meals": 1}[category]


@pack.check
def has_rate(expense, decision):
    rate_of(expense.category)
"""


@pytest.mark.quick
def test_the_first_pack_is_short():
    assert len(FIRST.splitlines()) < 40


@pytest.mark.quick
@pytest.mark.parametrize("code", [FIRST, code_files(TUTORIAL)["expenses.py"]], ids=["first", "all"])
def test_its_tests_pass(code, tmp_path, monkeypatch):
    write(tmp_path, code_files(TUTORIAL) | {"expenses.py": code})
    monkeypatch.syspath_prepend(tmp_path)
    found = run_path(str(tmp_path / "test_expenses.py"))
    tests = [each for name, each in found.items() if name.startswith("test_")]
    assert len(tests) == 3
    try:
        for test in tests:
            test()
    finally:
        sys.modules.pop("expenses", None)


@pytest.mark.skipif(not shutil.which("curl"), reason="The page's commands need curl.")
def test_its_commands_lead_to_approved_mail_and_mistakes_are_explained(tmp_path):
    author = Author(tmp_path)
    author.omit_bundled_cases()
    whole = code_files(TUTORIAL)["expenses.py"].replace("\nTOOLS = ", f"{MORE}\nTOOLS = ")
    write(tmp_path, {"first.py": FIRST, "expenses.py": whole})
    receipt = Canvas(str(tmp_path / "receipt.pdf"))
    receipt.drawString(72, 720, "Cafe Lyon, lunch for one with coffee. Total 38.50 EUR")
    receipt.save()
    stack = author.background(
        "up", "up", "--embedded", "--port", "0", CASEWRIGHT_PACKS="first,expenses"
    )
    stack.start()
    try:
        until((author.home / "endpoints.json").exists, "the stack")
        urls = json.loads((author.home / "endpoints.json").read_text())
        key = author.run("keys", "create").stdout.strip()
        put, upload = re.findall(r"^curl .*", TUTORIAL.replace("\\\n", ""), re.M)

        def curl(command):
            words = shlex.split(command.replace("$KEY", key).replace(GATEWAY, urls["gateway"]))
            subprocess.run([*words, "--noproxy", "*"], cwd=tmp_path, check=True)

        curl(put.replace('"expenses"', '"first"').replace("E-1", "F-1"))
        (run,) = author.json("submit", "F-1", "--send-after-approval")
        assert (run["status"], mails(author.home)) == ("WAITING_APPROVAL", [])
        until(lambda: author.json("approvals", "list"), "the approval")
        author.run("approvals", "approve", run["effects"][0]["approval_id"])
        (mail,) = until(lambda: mails(author.home), "the mail")
        assert mail["To"] == "ada@example.com"
        assert "We will repay 38.5" in mail.get_body(["plain"]).get_content()

        with casewright.Client(urls["api"], api_key=key) as client:
            curl(put)
            bare = client.investigate("E-1")
            assert bare.status == "ESCALATED" and "No receipt shows" in bare.stop_detail
            assert "E-1" in [each["case_id"] for each in author.json("cases", "list")]
            curl(upload)
            result = client.investigate("E-1").result
            assert result.decision.code == "REPAY"
            assert any(each.ref.startswith("file://") for each in result.evidence)
            assert client.get_standing("E-1").triage.team == "finance"

            paying = client.propose_action("E-1", "repay_part", {"share": "0.5"})
            client.approve(*client.approvals_of(paying), reviewer="robin")
            (effect,) = client.wait_for_run(paying.run_id).effects
            assert effect.status == "failed" and "give `effects.pay` a `url`" in effect.detail

            client.put_case("E-1", {"category": "hotel"}, pack="expenses")
            detail = client.investigate("E-1").stop_detail
            assert re.search(r"'rate_of' raised KeyError at expenses.py:\d+\. Mend it", detail)
            assert "hotel" not in detail

            table = "id,email,category,amount\nE-2,bo@example.com,meals,12.00\n"
            write(tmp_path / "desk", {"expenses.csv": table, "E-2/receipt.txt": "Total 12.00"})
            author.env["CASEWRIGHT_PACKS"] = "expenses"
            author.run("import", "desk")
            assert client.investigate("E-2").result.decision.code == "REPAY"
            write(tmp_path / "desk", {"expenses.csv": table.replace("12.00", "99.00")})
            assert "fields changed" in author.run("import", "desk").stdout
    finally:
        stack.stop()


def promised():
    reference = (DOCS / "reference/python.md").read_text("utf-8")
    return set(re.findall(r"^### (\w+)$", reference.partition("\n## Tests\n")[0], re.M))


@pytest.mark.quick
def test_the_reference_lists_what_casewright_exports_for_packs():
    others = {"ApiError", "AsyncClient", "CasewrightError", "Client", "govern", "verify_webhook"}
    assert promised() == set(casewright.__all__) - others


@pytest.mark.quick
def test_the_tutorial_and_the_template_import_from_the_front_door():
    code = "\n".join([TUTORIAL, *(file.read_text() for file in TEMPLATES.rglob("*.py.tmpl"))])
    imports = re.findall(r"^from (casewright\S*) import (\([^)]*\)|.*)", code, re.M)
    assert {module for module, _ in imports} == {"casewright", "casewright_testing"}
    used = (re.findall(r"\w+", names) for module, names in imports if module == "casewright")
    assert set().union(*used) <= promised()


@pytest.mark.parametrize(
    ("names", "allowed"),
    [
        ([], set()),
        (sorted(promised()), {"casewright_contracts", "casewright_intake", "casewright_planning"}),
    ],
)
def test_the_names_load_only_when_used_and_load_no_server_code(names, allowed):
    code = f"import sys, casewright; [getattr(casewright, name) for name in {names}];"
    code += "print(*{module.split('.')[0] for module in sys.modules})"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert {each for each in loaded if each.startswith("casewright_")} == allowed
    assert not loaded & {"fastapi", "faststream", "sqlalchemy", "asyncpg", "pydantic_ai"}
