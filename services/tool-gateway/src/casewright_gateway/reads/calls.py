"""Runs one tool call. Whatever the tool does, outages aside, the answer is an observation."""

import asyncio
import logging
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import ValidationError

from casewright_contracts.errors import describe
from casewright_contracts.messages import CallTool
from casewright_contracts.observations import (
    FILES_UNREAD,
    OBSERVATION_BYTES_MAX,
    OPEN_CASE,
    Evidence,
    Fault,
    Observation,
    OpenedCase,
    ToolCall,
)
from casewright_contracts.rulings import RulingLog
from casewright_contracts.tools import CASE, Reading, Tools
from casewright_contracts.values import clean, clean_text
from casewright_gateway.connectors.catalogue import Catalogue
from casewright_gateway.effects.mail.senders import Senders
from casewright_gateway.reads.scope import CaseScope
from casewright_gateway.storage.failures import BucketOutage, FileDamaged
from casewright_runtime.clock import now
from casewright_runtime.failures import Outage
from casewright_runtime.logs import explain

log = logging.getLogger("casewright.gateway")


class ToolRunner:
    def __init__(
        self, packs: Mapping[str, Tools], declared: Catalogue, tool_seconds: float, senders: Senders
    ) -> None:
        self._senders = senders
        self._packs = packs
        self._declared = declared
        self._tools = {
            (pack, tool.spec.name): tool for pack, tools in packs.items() for tool in tools.tools
        }
        self._tool_seconds = tool_seconds

    def goes_out(self, command: CallTool) -> bool:
        """Whether the call goes to one of the user's own systems."""
        return self._declared.allowed(command) is not None

    def recalls(self, command: CallTool) -> Literal["case", "tenant"] | None:
        tool = self._tools.get((command.pack or "", command.call.tool))
        return tool.spec.recalls if tool else None

    async def observe(self, command: CallTool, scope: CaseScope) -> Observation:
        tool = self._tools.get((command.pack or "", command.call.tool))
        seconds = (tool and tool.spec.seconds) or self._tool_seconds
        try:
            answer: Reading[Any] | Fault
            if declared := self._declared.allowed(command):
                answer = await declared.read(command)
            else:
                async with asyncio.timeout(seconds):
                    answer = await self._read(command, scope)
            return _bounded(_observation(command.call, answer, scope))
        except BucketOutage as outage:
            # Raised, it would hold up every read behind this one, and few of them need a file.
            fault = Fault(code="files_unavailable", message=f"{outage}.", retryable=True)
        except FileDamaged as damage:
            fault = Fault(code=damage.code, message=damage.detail, retryable=True)
        except Outage:
            raise
        except TimeoutError:
            message = f"The tool gave no answer within {seconds:g} s."
            fault = Fault(code="tool_timeout", message=message, retryable=True)
        except Exception as error:
            log.error("%s failed in run %s: %s", command.call.tool, command.run_id, explain(error))
            fault = Fault(code="tool_failed", message=clean_text(explain(error)))
        return _bounded(_observation(command.call, fault, scope))

    async def _read(self, command: CallTool, scope: CaseScope) -> Reading[Any] | Fault:
        if command.call.tool == OPEN_CASE:
            return await self._open_case(command.tenant_id, scope)
        if command.pack not in self._packs:
            message = "The gateway does not have this pack. Give all services the same packs."
            return Fault(code="unknown_tool", message=message)
        tool = self._tools.get((command.pack or "", command.call.tool))
        if tool is None:
            # The same for all reasons, so that no tenant learns which tools another has.
            message = "Neither the pack nor the gateway's settings let this tenant read with it."
            return Fault(code="tool_denied", message=message)
        try:
            arguments = tool.spec.arguments.model_validate(command.call.arguments)
        except ValidationError as error:
            return Fault(code="invalid_arguments", message=describe(error))
        return await tool.read(scope, arguments)

    async def _open_case(self, tenant_id: str, scope: CaseScope) -> Reading[OpenedCase] | Fault:
        found = await scope.look_up(CASE, "id", scope.case_id)
        if not found:
            message = "The tenant has no case with this id. Check the id, or import the case."
            return Fault(code="case_not_found", message=message)
        case, pack = found[0].record(), found[0].pack
        # Together, so that they share a query.
        unread, contracts, log, letterhead, mail_waits = await asyncio.gather(
            scope.unread_files(),
            scope.contracts(pack),
            scope.rulings(),
            scope.letterhead(pack),
            scope.mail_waits(),
        )
        if unread:
            message = f"{unread} of the files that the case needs are still being read."
            return Fault(code=FILES_UNREAD, message=message, retryable=True)
        rulings = RulingLog.model_validate(log.body).standing if log else ()
        tools = self._packs.get(pack)
        opened = OpenedCase(
            pack=pack,
            case_id=case.id,
            version=case.version,
            body=tools.ruled(case.body, rulings) if tools else case.body,
            rulings=rulings,
            mail_waits=mail_waits,
            contracts=tuple(contracts),
            tools=self._declared.listed(tenant_id, pack),
            letterhead=self._senders.letterhead(tenant_id, letterhead),
        )
        return Reading(opened, [case.evidence, log.evidence] if log else [case.evidence])


def _observation(call: ToolCall, answer: Reading[Any] | Fault, scope: CaseScope) -> Observation:
    if isinstance(answer, Fault):
        return Observation(call=call, observed_at=now(), error=answer, basis=scope.basis)
    return Observation(
        call=call,
        observed_at=now(),
        # A warning would quote the value that it is about.
        output=clean(answer.output.model_dump(mode="json", warnings=False)),
        evidence=tuple(Evidence.model_validate(clean(vars(e))) for e in answer.evidence),
        basis=scope.basis,
        image=answer.image,
    )


def _bounded(observation: Observation) -> Observation:
    size = len(observation.model_dump_json().encode())
    if size <= OBSERVATION_BYTES_MAX:
        return observation
    fault = Fault(
        code="output_too_large",
        message=f"The tool's answer has {size:,} bytes; the limit is {OBSERVATION_BYTES_MAX:,}.",
    )
    return Observation(call=observation.call, observed_at=observation.observed_at, error=fault)
