"""The orchestrator's settings."""

from datetime import timedelta
from typing import Annotated

from pydantic import BeforeValidator, ByteSize, DirectoryPath, Field, IPvAnyNetwork
from pydantic_settings import NoDecode

from casewright_runtime.pools import AgentPools
from casewright_runtime.settings import DatabaseUrl, Key, ServiceSettings
from casewright_runtime.upload_links import opens_only_here


def _listed(given: object) -> object:
    return given.replace(",", " ").split() if isinstance(given, str) else given


class Settings(ServiceSettings):
    orchestrator_database_url: DatabaseUrl = Field(description="Its own role in PostgreSQL.")
    key_plan_requests: Key = Field(description="Signs plan requests.")
    key_proposals: Key = Field(description="Signs the worker's proposals.")
    key_tool_commands: Key = Field(description="Signs commands to the gateway.")
    key_observations: Key = Field(description="Signs the gateway's answers.")
    key_approval_requests: Key = Field(description="Signs requests for approval.")
    key_approvals: Key = Field(description="Signs reviewers' decisions.")
    key_ledger: Key = Field(description="Chains the ledger. Keep old keys for as long as old runs.")
    runs_at_once: int = Field(
        default=256,
        ge=1,
        description="Workflows at work across all replicas, and as many agents and teams. "
        "The rest queue, and each free place goes to the tenant with the fewest runs at work. "
        "The default keeps one orchestrator busy. Raise it for more replicas or slow models; lower "
        "it to keep runs quick while one tenant floods the system.",
    )
    database_disk: ByteSize | DirectoryPath | None = Field(
        default=None,
        union_mode="left_to_right",
        description="For the free space: a folder on PostgreSQL's disk, or the room that the "
        "database has in all, such as `100GiB`: the disk's size, less the write-ahead log and "
        "other databases. `up` and Compose set it.",
    )
    approval_seconds: float = Field(
        default=3 * 24 * 3600,
        gt=0,
        le=366 * 24 * 3600,
        description="How long an approval waits for a person.",
    )
    wait_seconds: float = Field(
        default=30, ge=0, description="How long a request waits for its run before it answers 202."
    )
    automatic_runs: bool = Field(
        default=True, description="Start runs after changes, to remind and to escalate."
    )
    quiet_seconds: float = Field(
        default=3,
        gt=0,
        le=24 * 3600,
        description="How long a changed case must stay unchanged before it is investigated again.",
    )
    state_webhooks: bool = Field(default=True, description="Post the tenants' state web hooks.")
    webhook_networks: Annotated[tuple[IPvAnyNetwork, ...], NoDecode, BeforeValidator(_listed)] = (
        Field(
            default=(),
            description="`10.1.0.0/16,10.2.3.4`: where a tenant's state web hook may lead, also "
            "by plain HTTP. Elsewhere it needs HTTPS and a public address. `up` allows loopback.",
        )
    )
    agent_pools: AgentPools = Field(
        default={},
        description="`AGENT=POOL,AGENT=POOL`: a team's agents with workers of their own.",
    )
    approval_url: str | None = Field(
        default=None, description="Tells clients where approval is. Upload links begin with it."
    )
    upload_url: str | None = Field(
        default=None,
        pattern=r"^https?://[^\s/?#]+[^\s?#]*$",
        description="Where readers of letters reach approval, if not at `CASEWRIGHT_APPROVAL_URL`.",
    )
    mail_by_smtp: bool = Field(
        default=False,
        description="Letters leave this machine, so they get no link to a loopback "
        "`CASEWRIGHT_APPROVAL_URL`. `up` and Compose set it.",
    )
    gateway_url: str | None = Field(default=None, description="Tells clients where the gateway is.")
    jaeger_url: str | None = Field(default=None, description="Tells clients where Jaeger's UI is.")

    @property
    def url_for_readers(self) -> str | None:
        """What the upload link in a letter begins with. None if a letter gets no link."""
        if self.upload_url or not self.approval_url:
            return self.upload_url
        is_dead = self.mail_by_smtp and opens_only_here(self.approval_url)
        return None if is_dead else self.approval_url

    @property
    def quiet(self) -> timedelta:
        return timedelta(seconds=self.quiet_seconds)

    @property
    def pools(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.agent_pools.values()))
