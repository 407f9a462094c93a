import json
from decimal import Decimal

import pytest

from casewright_contracts.errors import BadInput
from casewright_contracts.observations import OpenedCase
from casewright_gateway.records.contract_file import contract_record
from casewright_runtime.access import Role
from tests.gateway.library_pack import loan
from tests.support.bench import TENANT

pytestmark = pytest.mark.quick

LOANS = {"loans.json": json.dumps([loan("L-1")]).encode()}
WHOLE = b"""\
run_id: run_01J...
goal:
  type: resolve_support_case
  success: "case is answered or escalated with evidence"
authority:
  tenant: tenant-a
  allowed_tools: [get, find]
  forbidden_effects: [issue_refund, change_order, send_reply]
budgets:
  wall_clock_seconds: 90
  model_calls: 8
  tool_calls: 12
  cost_usd: 0.35
termination:
  max_replans: 2
  no_progress_steps: 3
  on_ambiguity: escalate
"""
BY_MODE = b"- modes: agent\n  budgets: {cost_usd: $0.10}\n- modes: [auto]\n  authority:\n"


async def contracts(gateway):
    return OpenedCase.model_validate((await gateway.read("open_case")).output).contracts


async def test_a_contract_comes_with_the_case_until_a_replacing_import_lacks_it(gateway):
    await gateway.post_folder(LOANS)
    before = await gateway.read("open_case")
    await gateway.post_folder({**LOANS, "Contract.YML": WHOLE})
    (contract,) = await contracts(gateway)
    assert contract.authority.allowed_tools == ("get", "find")
    assert (contract.budgets.cost_usd, contract.termination.max_replans) == (Decimal("0.35"), 2)
    after = await gateway.read("open_case")
    assert (after.basis, after.evidence) == (before.basis, before.evidence)

    await gateway.post_folder({**LOANS, "contract.yaml": BY_MODE})
    await gateway.post_folder(LOANS)
    found = [(each.modes, each.budgets.cost_usd) for each in await contracts(gateway)]
    assert found == [(("agent",), Decimal("0.10")), (("auto",), None)]

    await gateway.post_folder(LOANS, replace=True)
    assert await contracts(gateway) == ()


async def test_only_an_admin_changes_or_removes_a_contract(gateway):
    clerk = await gateway.headers(TENANT, [Role.IMPORT])
    folder = {**LOANS, "contract.yaml": WHOLE}
    assert (await gateway.post_folder(folder, clerk)).json()["code"] == "role_required"
    assert (await gateway.case())["code"] == "case_not_found"

    await gateway.post_folder(folder)
    commented = {**LOANS, "contract.yaml": b"# Ours.\n" + WHOLE}
    assert (await gateway.post_folder(commented, clerk, replace=True)).status_code == 200
    assert (await gateway.post_folder(LOANS, clerk)).status_code == 200
    richer = {**LOANS, "contract.yaml": WHOLE.replace(b"0.35", b"35")}
    assert (await gateway.post_folder(richer, clerk)).status_code == 403
    assert (await gateway.post_folder(LOANS, clerk, replace=True)).status_code == 403


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (b"model_calls", b"model_cals", "line 11: .*no such key. Did you mean 'model_calls'"),
        (b"budgets", b"budget", "line 9: .*Did you mean 'budgets'"),
        (b"tenant-a", b"northstar", "line 6: .*'northstar'.*'tenant-a'"),
        (b"find]", b"fnd]", "line 7: .*'fnd'. Did you mean 'find'"),
        (b" [get, find]", b"", r"line 7: .*Write \[\] for none"),
        (b"0.35", b"nan", "line 13: `budgets.cost_usd`"),
        (b": 12", b": -1", "line 12: `budgets.tool_calls`"),
        (b"run_id: run_01J...", b"modes: [agnet]", "line 1: `modes`"),
        (WHOLE, b"- modes: agent\n- budgets:\n    cost: 1", "line 3: .*'cost_usd'"),
        (WHOLE, b"be careful", "expected a contract"),
    ],
)
def test_a_fault_is_reported_with_its_line(old, new, said):
    with pytest.raises(BadInput, match=said):
        contract_record({"contract.yaml": WHOLE.replace(old, new)}, TENANT, "p", ["get", "find"])
