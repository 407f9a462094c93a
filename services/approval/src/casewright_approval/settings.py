"""The approval service's settings."""

from pydantic import AnyHttpUrl, Field, SecretStr

from casewright_runtime.settings import DatabaseUrl, Key, ServiceSettings


class Settings(ServiceSettings):
    approval_database_url: DatabaseUrl = Field(
        description="PostgreSQL, as the approval service's own role."
    )
    key_approval_requests: Key = Field(
        description="Signs the orchestrator's requests for approval, and their withdrawals."
    )
    key_approvals: Key = Field(description="Signs the decisions that go to the orchestrator.")
    key_proof: Key = Field(
        description="Signs the proof of an approval. Only approval and tool-gateway hold it."
    )
    approval_webhook_url: AnyHttpUrl | None = Field(
        default=None, description="Where a signed `approval.requested` is posted, for all tenants."
    )
    api_url: str | None = Field(default=None, description="Where the console finds the runs API.")
    gateway_url: str | None = Field(
        default=None, description="Where the console finds the gateway."
    )
    jaeger_url: str | None = Field(default=None, description="Where reviewers find Jaeger's UI.")
    approval_url: str | None = Field(
        default=None, description="Where browsers find this service, for the links that it makes."
    )
    oidc_issuer: str | None = Field(
        default=None, description="The issuer URL of an OpenID Connect provider, for signing in."
    )
    oidc_client_id: str | None = Field(default=None, description="The console's id there.")
    oidc_client_secret: SecretStr | None = Field(
        default=None, description="The console's secret there."
    )
