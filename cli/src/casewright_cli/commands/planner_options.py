"""Who does the thinking, as the flags say and as a request puts it."""

import re
from collections.abc import Sequence

from pydantic import ValidationError

from casewright_cli.failure import BadUsage
from casewright_cli.views.output import note
from casewright_contracts.contract_changes import TeamChanges
from casewright_contracts.values import Json

_SWITCH = re.compile(r"([a-z][a-z0-9_]{0,47})(?:=(.+))?")
_HOW = "write NAME or NAME=MODEL, such as evidence, all or policy=anthropic:NAME."


def request_fields(mode: str, model: str | None, switches: Sequence[str] | None) -> Json:
    if switches and mode != "team":
        raise BadUsage("--agent-model switches an agent of a team. Add --mode team.")
    models = _models(switches or ())
    if mode == "team" and model and not {"default", model} & set(models.values()):
        note(
            f"Warning: no agent uses {model}, unless the desk's contract.yaml switches one. "
            "A team's agents are code until you add --agent-model NAME, or --agent-model all."
        )
    staffed = {"contract": {"team": {"models": models}}} if models else {}
    return {"mode": mode, "model": model, **staffed}


def _models(switches: Sequence[str]) -> dict[str, str]:
    models: dict[str, str] = {}
    for switch in switches:
        parts = _SWITCH.fullmatch(switch)
        if not parts or not _is_model(model := parts[2] or "default"):
            raise BadUsage(f"--agent-model {switch[:100]}: {_HOW}")
        if models.setdefault(parts[1], model) != model:
            raise BadUsage(f"--agent-model gives {parts[1]} two models. Choose one.")
    return models


def _is_model(name: str) -> bool:
    try:
        TeamChanges(models={"agent": name})
    except ValidationError:
        return False
    return True
