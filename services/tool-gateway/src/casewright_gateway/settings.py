"""The tool-gateway's settings."""

from pathlib import Path

from pydantic import Field

from casewright_gateway.mail_in.settings import MailInSettings
from casewright_gateway.storage.settings import BucketSettings
from casewright_runtime.settings import DatabaseUrl, Key, ServiceSettings


class Settings(BucketSettings, MailInSettings, ServiceSettings):
    gateway_database_url: DatabaseUrl = Field(description="PostgreSQL, as the gateway's own role.")
    key_tool_commands: Key = Field(description="Signs the orchestrator's commands to the gateway.")
    key_observations: Key = Field(description="Signs the gateway's answers to the orchestrator.")
    key_proof: Key = Field(description="Signs approvals. Only approval and gateway hold it.")
    tool_seconds: float = Field(
        default=5, gt=0, description="How long one call of a pack's tool may take."
    )
    tools_file: Path | None = Field(
        default=None,
        description="A YAML file that declares your own MCP servers and HTTP endpoints as tools, "
        "and the systems that carry out effects.",
    )
    tool_breaker_failures: int = Field(
        default=5, ge=1, description="Failures in a row after which a declared tool is left alone."
    )
    tool_breaker_seconds: float = Field(
        default=30, gt=0, description="How long it is left alone, before one call tries it again."
    )
    slow_reads_max: int = Field(
        default=2000,
        ge=1,
        description="Slow reads that one replica holds before it pauses. Each declared tool has "
        "an equal share.",
    )
    file_readers: int | None = Field(
        default=None,
        ge=1,
        description="Subprocesses that read files. By default, as many as cores and memory allow.",
    )
    file_seconds: float = Field(
        default=900, gt=0, description="How long one file may take to read."
    )
    file_memory_mb: int = Field(default=3000, ge=256, description="The memory of one reader.")
    effects_at_once: int = Field(
        default=4,
        ge=1,
        description="How many effects of one tenant and type a replica carries out at a time.",
    )
    effect_lease_seconds: float = Field(
        default=10, gt=0, description="How long a silent replica keeps an effect from the others."
    )
    effect_retry_first_seconds: float = Field(
        default=1,
        gt=0,
        description="The wait before an effect's second attempt. It doubles, up to five minutes.",
    )
    effect_retry_for_seconds: float = Field(
        default=3600,
        ge=0,
        description="How long an effect is retried before it is `failed`, or its outcome asked for "
        "before it is `unknown`.",
    )
