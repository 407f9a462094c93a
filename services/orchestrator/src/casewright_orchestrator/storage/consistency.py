"""Compares a run's row and state with its ledger, once the chain itself has verified."""

import json
from collections.abc import Sequence

from casewright_contracts.runs import FOLLOWS_EFFECT, OWN_ACTION, OWN_LETTER
from casewright_contracts.values import Json, sha256
from casewright_orchestrator.storage.ledger import REMOVALS, ChainLink
from casewright_runtime.connections import Row

_IDS = ("tenant_id", "request_id", "case_id")
_UNPLANNED = {"letter": OWN_LETTER, "action": OWN_ACTION, "follows": FOLLOWS_EFFECT}


def disagreement(row: Row, links: Sequence[ChainLink]) -> str | None:
    """A run must agree with its ledger in its ids, final status, decision code and tombstone.

    So must the bytes and the outcome of each effect. The wording of its result is not compared: the
    ledger holds that as it was proposed.
    """
    try:
        return _compare(row, json.loads(row.state), links)
    except (ValueError, LookupError, TypeError, AttributeError):
        return "the run's state is damaged"


def _compare(row: Row, state: Json, links: Sequence[ChainLink]) -> str | None:
    def payloads(*kinds: str) -> list[Json]:
        return [json.loads(link.payload or "") for link in links if link.kind in kinds]

    if (row.ledger_length, row.ledger_head) != (links[-1].seq, links[-1].hash):
        return "the run does not point at the end of its ledger"
    ids = [getattr(row, name) for name in _IDS]
    if (row.run_id, row.status, row.phase, ids) != (
        *(state["run_id"], state["status"], state["phase"]),
        [state["request"][name] for name in _IDS],
    ):
        return "the run's row differs from its state"
    if removals := payloads(*REMOVALS):
        if fault := next((each["fault"] for each in removals if each.get("fault")), None):
            return f"before its erasure, {fault}"
        same = removals[-1]["state"] == sha256(row.state)
        return None if same else "the run's tombstone was changed"
    if state.get("removed"):
        return "the run's state was emptied without an erasure"
    if ids != [payloads("requested")[0]["request"][name] for name in _IDS]:
        return "the run's request differs from its ledger"
    if row.phase == "stopped" and [row.status] != [e["status"] for e in payloads("stopped")[-1:]]:
        return "the run's status differs from its ledger"
    allowed = [each["proposal"] for each in payloads("allowed")]
    concluded = [each["result"] for each in allowed if each["action"] == "conclude"]
    # In format 1 its fields were at the top.
    requested, origin = payloads("requested")[0], state.get("origin", state)
    if name := next((each for each in _UNPLANNED if origin.get(each) != requested.get(each)), None):
        return f"the run's {name} differs from its ledger"
    unplanned = [code for name, code in _UNPLANNED.items() if origin.get(name)]
    decided = unplanned or map(_decision, concluded[-1:])
    if _decision(state["result"]) not in (None, *decided):
        return "the run's decision differs from its ledger"
    asked = {each["approval_id"]: each["digest"] for each in payloads("approval_requested")}
    ended = {each["approval_id"]: each["status"] for each in payloads("effect_ended")}
    effects = {each["approval_id"]: each for each in state["effects"]}
    if any(asked.get(name) != sha256(each["action"]["text"]) for name, each in effects.items()):
        return "an effect of the run differs from its ledger"
    if any(effects.get(name, {}).get("status") != status for name, status in ended.items()):
        return "an effect's outcome differs from the run's ledger"
    return None


def _decision(result: Json | None) -> str | None:
    return result["decision"]["code"] if result else None
