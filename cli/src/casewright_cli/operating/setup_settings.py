"""The settings of `casewright setup` and `casewright acls`."""

from pydantic import Field, SecretStr

from casewright_runtime.pools import AgentPools
from casewright_runtime.settings import DatabaseUrl, KafkaSettings


class TopicSettings(KafkaSettings):
    agent_pools: AgentPools = Field(
        default={}, description="As for the orchestrator. Each pool gets a topic."
    )


class SetupSettings(TopicSettings):
    admin_database_url: DatabaseUrl = Field(
        description="A user who may create roles and schemas. `keys` uses it too; no service does."
    )
    orchestrator_database_url: DatabaseUrl = Field(description="The role to create for it.")
    gateway_database_url: DatabaseUrl = Field(description="The role to create for it.")
    approval_database_url: DatabaseUrl = Field(description="The role to create for it.")
    key_ledger: SecretStr | None = Field(
        default=None, description="As for the orchestrator. `keys` seals its changes with it."
    )
    kafka_partitions: int = Field(
        default=12, ge=1, description="Of each new topic: the most replicas that can share it."
    )
    kafka_replicas: int | None = Field(
        default=None,
        ge=1,
        description="Of each new topic. Without it 3, or as many as there are brokers. "
        "Of several, 2 must be in sync.",
    )
    kafka_retention_days: int = Field(
        default=7, ge=1, le=36_500, description="Of each new topic. Messages hold case contents."
    )
