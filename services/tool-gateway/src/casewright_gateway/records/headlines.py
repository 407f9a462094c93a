"""Who a case is about and whether it is closed, as its rulings leave it."""

import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

from casewright_contracts.rulings import RulingLog, is_closed
from casewright_contracts.tools import Headline, Tools
from casewright_contracts.values import Json
from casewright_gateway.records.lookups import FoundRecord
from casewright_runtime.logs import explain

log = logging.getLogger("casewright.gateway")


def headline_of(
    packs: Mapping[str, Tools], case: FoundRecord, logs: Sequence[FoundRecord]
) -> tuple[Headline, Json]:
    """With the body that it was taken from. A pack's fault costs only the name."""
    rulings = RulingLog.model_validate_json(logs[0].body).standing if logs else ()
    body, line, closed = json.loads(case.body), Headline(), False
    try:
        if tools := packs.get(case.pack):
            closed = tools.headline(body).closed
            body = tools.ruled(body, rulings)
            line = tools.headline(body)
    except Exception as error:
        log.error("a case of the %s pack is listed without a name: %s", case.pack, explain(error))
    return replace(line, closed=is_closed(rulings, by_its_fields=closed)), body
