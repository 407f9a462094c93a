"""How an MCP server is reached: as a subprocess, or at a URL."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class McpProgram:
    command: Sequence[str] = field(repr=False)
    environment: Mapping[str, str] = field(repr=False)
    folder: Path


@dataclass(frozen=True)
class McpAddress:
    url: str = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)
