"""A worker pool has a topic of its own, such as `casewright.internal.plan-requests.slow`.

`setup` creates it, and an orchestrator does not start without it. There can be 16 pools. An agent's
name counts in every pack that has it. If nobody serves a pool, its agent fails after its
`timeout_seconds` with an error that names the pool, and a retry goes to the same pool.
"""

import re
from typing import Annotated

from pydantic import BeforeValidator
from pydantic_settings import NoDecode

POOLS_MAX = 16

_POOL = r"[a-z][a-z0-9-]{0,31}"
_PAIR = re.compile(rf"\s*([a-z][a-z0-9_]*)\s*=\s*({_POOL})\s*")
_POOL_NAMES = "A pool's name has up to 32 small letters, digits or hyphens"


def _pool(text: str | None) -> str | None:
    if text and not re.fullmatch(_POOL, text):
        raise ValueError(f"write one pool, such as slow. {_POOL_NAMES}")
    return text or None


def _by_agent(given: object) -> object:
    if not isinstance(given, str):
        return given
    pools: dict[str, str] = {}
    for part in filter(str.strip, given.split(",")):
        if not (pair := _PAIR.fullmatch(part)):
            raise ValueError(f"write it as AGENT=POOL,AGENT=POOL. {_POOL_NAMES}")
        if pools.setdefault(pair[1], pair[2]) != pair[2]:
            raise ValueError(f"{pair[1]} is in two pools. Give it one")
    if len(set(pools.values())) > POOLS_MAX:
        raise ValueError(f"name at most {POOLS_MAX} pools. Agents can share one")
    return pools


Pool = Annotated[str | None, BeforeValidator(_pool)]
AgentPools = Annotated[dict[str, str], NoDecode, BeforeValidator(_by_agent)]
