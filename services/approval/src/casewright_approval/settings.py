"""The approval service's settings."""

from urllib.parse import urlsplit

from pydantic import AnyHttpUrl, Field, SecretStr, ValidationInfo, field_validator

from casewright_runtime.settings import DatabaseUrl, Key, ServiceSettings

LOOPBACK_HOSTS = ("127.0.0.1", "::1", "localhost")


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
    oidc_client_id: str | None = Field(
        default=None, description="The console's client id at the OpenID provider."
    )
    oidc_client_secret: SecretStr | None = Field(
        default=None, description="The console's client secret at the OpenID provider."
    )

    @field_validator("oidc_issuer")
    @classmethod
    def _is_safe_to_ask(cls, issuer: str | None) -> str | None:
        url = urlsplit(issuer or "")
        schemes = ("https", "http") if url.hostname in LOOPBACK_HOSTS else ("https",)
        if issuer and not (url.hostname and url.scheme in schemes):
            raise ValueError("write it as https://HOST/PATH; only loopback may use http")
        return issuer

    @field_validator("oidc_client_id")
    @classmethod
    def _comes_with_an_issuer(cls, client_id: str | None, info: ValidationInfo) -> str | None:
        if "oidc_issuer" in info.data and bool(client_id) != bool(info.data["oidc_issuer"]):
            raise ValueError("set this and CASEWRIGHT_OIDC_ISSUER together")
        return client_id
