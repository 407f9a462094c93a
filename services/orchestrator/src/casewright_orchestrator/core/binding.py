"""A run's contract: the pack's default, then the desk's changes, then the request's narrowing."""

from casewright_contracts.contract import RunContract, Staffing
from casewright_contracts.contract_changes import AuthorityChanges, ContractChanges
from casewright_contracts.messages import ROOT_AGENT
from casewright_contracts.observations import OpenedCase
from casewright_contracts.runs import Status
from casewright_contracts.teams import Team
from casewright_orchestrator.core import staging
from casewright_orchestrator.core.turn import Stop, Turn


def bind_contract(turn: Turn, case: OpenedCase) -> None:
    request, rules = turn.run.request, turn.rules
    only_opens = turn.run.unplanned and not turn.run.action
    if request.mode == "workflow" and rules.default_mode and not only_opens:
        turn.run.packs_mode = rules.default_mode
        request = request.model_copy(update={"mode": rules.default_mode})
    contract = turn.run.contract if only_opens else rules.contracts.get(request.mode)
    if contract is None:
        detail = (
            f"The {case.pack} pack has no mode '{request.mode}'. "
            f"Use one of: {', '.join(rules.contracts)}."
        )
        raise Stop(Status.INVALID_INPUT, "mode_not_available", detail)
    if case.tools:
        declared = [tool.name for tool in case.tools if tool.only_reads]
        contract = _allowing(contract, [*contract.authority.allowed_tools, *declared])
    for changes in case.contracts:
        if request.mode in changes.modes:
            contract = changes.applied_to(contract)
    if request.contract:
        contract = _narrowed(contract, request.contract, request.tenant_id)
    pictures = {spec.name for spec in rules.tools if spec.shows_image}
    if not contract.authority.page_images and pictures & set(contract.authority.allowed_tools):
        allowed = contract.authority.allowed_tools
        contract = _allowing(contract, [name for name in allowed if name not in pictures])
    turn.update_agent(ROOT_AGENT, contract=contract)
    if rules.team and request.mode == "team":
        _seat_supervisor(turn, rules.team, contract)
    turn.record("contract_bound", pack=case.pack, pack_version=rules.version, contract=contract)
    if not turn.run.unplanned:
        staging.enter(turn)


def _seat_supervisor(turn: Turn, team: Team, contract: RunContract) -> None:
    lead, models = team.supervisor, dict(contract.team.models)
    if "all" not in team.named and (for_all := models.pop("all", None)):
        models = dict.fromkeys(team.named, for_all) | models
    if unknown := sorted(models.keys() - team.named.keys()):
        detail = f"The team has no agent '{unknown[0]}'. It has: {', '.join(team.named)}."
        raise Stop(Status.INVALID_INPUT, "unknown_agent", detail)
    if lacking := sorted(set(lead.required_roles) - set(turn.run.roles)):
        detail = f"This team works only for a requester with the role '{lacking[0]}'."
        raise Stop(Status.PERMISSION_DENIED, "role_required", detail, "boundary")
    staffed = contract.model_copy(update={"team": Staffing(models=models)})
    turn.update_agent(ROOT_AGENT, contract=staffed, name=lead.name, model=models.get(lead.name))


def _narrowed(contract: RunContract, changes: ContractChanges, tenant_id: str) -> RunContract:
    wider = list(changes.widenings_of(contract))
    if changes.authority.tenant not in (None, tenant_id):
        wider.append("authority.tenant")
    if wider:
        detail = (
            f"A request may narrow its contract, but this would widen {', '.join(wider)}. "
            "Ask for less, or have the desk change its contract.yaml."
        )
        raise Stop(Status.PERMISSION_DENIED, "contract_widened", detail, "boundary")
    return changes.applied_to(contract)


def _allowing(contract: RunContract, tools: list[str]) -> RunContract:
    authority = AuthorityChanges(allowed_tools=tuple(tools))
    return ContractChanges(authority=authority).applied_to(contract)
