"""A run's contract: the pack's default, then the desk's changes, then the request's narrowing."""

from casewright_contracts.contract import RunContract
from casewright_contracts.contract_changes import AuthorityChanges, ContractChanges
from casewright_contracts.messages import ROOT_AGENT
from casewright_contracts.observations import OpenedCase
from casewright_contracts.runs import Status
from casewright_orchestrator.core import rollout_policy
from casewright_orchestrator.core.teams import members
from casewright_orchestrator.core.turn import Stop, StopWholeRun, Turn


def check_pack(turn: Turn) -> StopWholeRun | None:
    """Before its rules are used. After an upgrade the run goes on, and the ledger says so."""
    run = turn.run
    if (rules := turn.world.packs.get(run.pack or "")) is None:
        detail = f"The pack '{run.pack}' is not installed. Install it, then resume."
        return StopWholeRun(Status.RETRYABLE_ERROR, "pack_not_installed", detail)
    if run.pack_version != rules.version:
        if run.pack_version is not None:
            turn.record("pack_upgraded", before=run.pack_version, after=rules.version)
        run.pack_version = rules.version
    return members.check_team(turn) if run.has_team else None


def bind_contract(turn: Turn, case: OpenedCase) -> Stop | None:
    request, rules = turn.run.request, turn.rules
    only_opens = turn.run.unplanned and not turn.run.origin.action
    if request.mode == "workflow" and rules.default_mode and not only_opens:
        turn.run.opening.packs_mode = rules.default_mode
        request = request.model_copy(update={"mode": rules.default_mode})
    contract = turn.run.contract if only_opens else rules.contracts.get(request.mode)
    if contract is None:
        detail = (
            f"The {case.pack} pack has no mode '{request.mode}'. "
            f"Use one of: {', '.join(rules.contracts)}."
        )
        return Stop(Status.INVALID_INPUT, "mode_not_available", detail)
    if case.tools:
        declared = [tool.name for tool in case.tools if tool.only_reads]
        contract = _allowing(contract, [*contract.authority.allowed_tools, *declared])
    for changes in case.contracts:
        if request.mode in changes.modes:
            contract = changes.applied_to(contract)
    if request.contract:
        if stop := _widening(contract, request.contract, request.tenant_id):
            return stop
        contract = request.contract.applied_to(contract)
    pictures = {spec.name for spec in rules.tools if spec.shows_image}
    if not contract.authority.page_images and pictures & set(contract.authority.allowed_tools):
        allowed = contract.authority.allowed_tools
        contract = _allowing(contract, [name for name in allowed if name not in pictures])
    turn.update_agent(ROOT_AGENT, contract=contract)
    if (
        rules.team
        and request.mode == "team"
        and (stop := members.seat_supervisor(turn, rules.team))
    ):
        return stop
    turn.record("contract_bound", pack=case.pack, pack_version=rules.version, contract=contract)
    if not turn.run.unplanned:
        rollout_policy.enter(turn)
    return None


def _widening(contract: RunContract, changes: ContractChanges, tenant_id: str) -> Stop | None:
    wider = list(changes.widenings_of(contract))
    if changes.authority.tenant not in (None, tenant_id):
        wider.append("authority.tenant")
    if wider:
        detail = (
            f"A request may narrow its contract, but this would widen {', '.join(wider)}. "
            "Ask for less, or have the desk change its contract.yaml."
        )
        return Stop(Status.PERMISSION_DENIED, "contract_widened", detail, "boundary")
    return None


def _allowing(contract: RunContract, tools: list[str]) -> RunContract:
    authority = AuthorityChanges(allowed_tools=tuple(tools))
    return ContractChanges(authority=authority).applied_to(contract)
