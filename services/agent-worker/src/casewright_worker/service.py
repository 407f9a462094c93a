"""Puts the agent-worker together."""

from collections.abc import Mapping

from pydantic import Field

from casewright_contracts.planners import Planners
from casewright_runtime.service import Runtime, Service
from casewright_runtime.settings import Key, ServiceSettings
from casewright_worker.planning import Planning

NAME = "agent-worker"


class Settings(ServiceSettings):
    key_plan_requests: Key = Field(description="Signs plan requests.")
    key_proposals: Key = Field(description="Signs the worker's proposals.")


def build(runtime: Runtime, settings: Settings, packs: Mapping[str, Planners]) -> Service:
    return Service(handle=Planning(runtime, packs).handle)
