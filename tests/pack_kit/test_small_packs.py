"""`Pack`: what it makes of decorated functions, and what it says to an author's mistakes."""

import sys
from dataclasses import replace
from datetime import date
from types import ModuleType

import pytest

from casewright import BadInput, Document, Frozen, Pack, PackError
from casewright_cli import packs
from casewright_testing import UNAVAILABLE, Rehearsal, ScriptedModel, call
from casewright_worker import fingerprints
from tests.pack_kit.author import TUTORIAL, code_files

pytestmark = pytest.mark.quick

CODE = code_files(TUTORIAL)["expenses.py"]
LUNCH = {"email": "ada@example.com", "category": "meals", "amount": "38.50"}


@pytest.fixture
def module(monkeypatch):
    def load(more="", old="", new=""):
        assert old in CODE
        monkeypatch.setitem(sys.modules, "expenses", made := ModuleType("expenses"))
        made.__file__ = "expenses.py"
        exec(compile(f"{CODE.replace(old, new)}\n{more}", "expenses.py", "exec"), vars(made))
        return made

    return load


def desk_of(pack, **fields):
    desk = Rehearsal(pack)
    desk.put_case("E-1", LUNCH | fields)
    desk.add_file("E-1", b"Total 38.50", name="receipt.txt")
    return desk


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ("@pack.tool\ndef rate(day) -> int: ...", "'rate' has no type for `day`.*`day: str`"),
        ("@pack.tool\ndef rate(day: str): ...", "'rate' does not say what it returns"),
        ("@pack.tool\ndef rate(day: 'Day') -> int: ...", "'Day' is not defined. Define or import"),
        ("@pack.tool\ndef rate(*days: str) -> int: ...", "Make it a plain parameter"),
        ("class Db: ...\n@pack.tool\ndef rate(db: Db) -> int: ...", "cannot be stored as JSON"),
        ("@pack.tool\ndef rate(a: str, b: list[Document]) -> int: ...", "Put that first"),
        ("@pack.tool\ndef limit_for() -> int: ...", "called 'limit_for'. Rename one"),
        ("@pack.tool\ndef conclude() -> int: ...", "uses the name 'conclude' itself"),
        ("@pack.effect\ndef tell(case): ...", "Say which decisions"),
        ("@pack.effect('REPAID')\ndef tell(case): ...", "no decision 'REPAID'.*REPAY, OVER_LIMIT"),
        ("@pack.check\ndef fair(case): ...", r"Write `def fair\(case, decision\)`"),
        ("@pack.check\nasync def fair(case, decision): ...", "cannot be async"),
        ("@pack.workflow\ndef again(case): ...", "one workflow"),
        ("@pack.action('Pay')\ndef pay(case, form): ...", "'pay' has no form"),
        ("limit_for('meals')", "outside a run"),
        ("Pack(dict)", "the class of its cases"),
        ("Pack(Expense, settles='REPAY')", "as lists"),
        ("Pack(Expense, settles=['A'], escalates=['A'])", "Keep it in one"),
        ("Pack(Expense).rules", "Nothing decides"),
    ],
)
def test_a_mistake_is_named_as_the_module_loads(module, more, said):
    with pytest.raises(PackError, match=said):
        module(more)


MAIL = 'Mail(to=expense.email, subject="Your expense", body=f"We will repay {expense.amount}.")'


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (".get(category, 0)", "['taxi']", r"'limit_for' raised KeyError at expenses.py:18\. Mend"),
        (".get(category, 0)", ".get('taxi')", "'limit_for' returned what its annotation rules out"),
        ("= limit_for(expense.category)", "= limit_for(3)", "called wrongly: category"),
        ("= limit_for(expense.category)", "= limit_for()", "called wrongly: missing"),
        ('code = "REPAY"', 'code = "PAY"', "no decision 'PAY'. Add it"),
        ("return Decision(", "Decision(", "'decide' returned NoneType. Have it return Decision"),
        ("return None", "return True", "returned bool. Have it return str or None"),
        (MAIL, "Effect(type='pay', channel='bank', arguments={})", "Nothing receives.*Use MAIL"),
    ],
)
def test_a_mistake_is_named_in_a_run(module, old, new, said):
    desk = desk_of(module("from casewright import Effect", old, new).pack)
    with pytest.raises(PackError, match=said):
        desk.investigate("E-1")


@pytest.mark.parametrize("new", [MAIL, "Effect(type='confirm', channel='mail', arguments={})"])
def test_a_mail_to_nobody_goes_to_a_person_and_not_to_approval(module, new):
    desk = desk_of(module("from casewright import Effect", MAIL, new).pack, email="")
    played = desk.investigate("E-1", send=True)
    assert (played.run.stop_reason, played.effects) == ("cannot_act", [])
    assert "'confirm' cannot be sent: `to` must be one mail address" in played.run.stop_detail


def test_a_model_is_held_to_the_checks_and_the_workflow_stands_in(module):
    pack = module(old="Pack(Expense,", new="Pack(Expense, instructions='Decide.',").pack
    model = ScriptedModel(
        call("limit_for", category="meals"), call("conclude", code="REPAY", explanation="Fine.")
    )
    played = desk_of(pack).investigate("E-1", mode="agent", model=model, send=True)
    assert (played.run.status, played.run.planner) == ("WAITING_APPROVAL", "agent")
    assert played.run.result.draft_notification.body == "We will repay 38.50."

    played = desk_of(pack, amount=46).investigate("E-1", mode="agent", model=model, send=True)
    assert (played.refusals[0].check, played.effects) == ("verifier", [])

    played = desk_of(pack).investigate("E-1", mode="agent", model=ScriptedModel(UNAVAILABLE))
    assert (played.decision, played.run.planner) == ("REPAY", "workflow")
    assert not desk_of(pack).investigate("E-1", mode="auto", model=model).prompts


def test_types_survive_the_way_to_an_async_tool_and_back():
    class Stay(Frozen):
        day: date

    pack, got = Pack(Stay, instructions="Decide."), []

    @pack.tool
    async def look(documents: list[Document], day: date, *, year: int = 2030) -> list[Stay]:
        got.extend((each.name, bool(each.problems)) for each in documents)
        return [Stay(day=day.replace(year=year))]

    @pack.check
    def looks(stay, decision):
        assert look(stay.day) == [Stay(day=date(2030, 5, 1))]

    desk = Rehearsal(pack)
    desk.put_case("S-1", {"day": date(2026, 5, 1)})
    desk.add_file("S-1", b"%PDF-1.4 cut off", name="broken.pdf")
    model = ScriptedModel(call("conclude", code="INSUFFICIENT_EVIDENCE", explanation="Unread."))
    assert desk.investigate("S-1", mode="agent", model=model).run.status == "INSUFFICIENT_EVIDENCE"
    assert got == [("broken.pdf", True)]


def test_a_rehearsal_takes_cases_as_the_gateway_does(module):
    desk = desk_of(module().pack)
    desk.put_case("E-1", {"amount": 99})
    played = desk.investigate("E-1")
    assert (played.decision, played.run.result.evidence[0].ref) == ("OVER_LIMIT", "case://E-1@2")
    with pytest.raises(BadInput, match="no such field"):
        desk.put_case("E-1", {"amuont": 1})
    with pytest.raises(LookupError, match="put_case"):
        desk.add_file("E-2", b"Total 1.00")


def test_an_exported_part_takes_the_place_of_the_packs(module):
    made = module()
    made.RULES = replace(made.pack.rules, version="7")
    assert packs.part_of("expenses", "rules").version == "7"
    assert packs.part_of("expenses", "tools").case is made.Expense
    made.other = Pack(made.Expense)
    with pytest.raises(ImportError, match="several packs"):
        packs.part_of("expenses", "planners")


def test_a_rollout_knows_the_planner_by_its_authors_code(module, monkeypatch):
    hashed = []
    monkeypatch.setattr(fingerprints, "_source", hashed.append)
    fingerprints.prompt_digest(module().pack.planners["workflow"])
    assert "expenses" in hashed
