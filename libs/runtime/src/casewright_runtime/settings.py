"""Settings that all services share. Each is read from `CASEWRIGHT_` and its name in capitals."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PlainValidator, SecretStr
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from casewright_runtime.signing import KeyRing

RETENTION_DAYS_MAX = 36_500


def _postgres_url(url: SecretStr) -> SecretStr:
    if not url.get_secret_value().startswith(("postgresql://", "postgres://")):
        raise ValueError("write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE")
    return url


Key = Annotated[KeyRing, NoDecode, PlainValidator(KeyRing.parse)]
DatabaseUrl = Annotated[SecretStr, AfterValidator(_postgres_url)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="CASEWRIGHT_", env_ignore_empty=True, extra="ignore", hide_input_in_errors=True
    )


class ServiceSettings(Settings):
    host: str = Field(default="127.0.0.1", description="The address that HTTP listens on.")
    port: int = Field(default=8080, ge=1, le=65535, description="The port that HTTP listens on.")
    kafka: str = Field(default="127.0.0.1:9092", description="Brokers, as `host:port,host:port`.")
    otlp_url: str | None = Field(
        default=None, description="Where spans go by OTLP: `http://jaeger:4318/v1/traces`."
    )
    zipkin_url: str | None = Field(
        default=None, description="Where spans go as Zipkin JSON, for a Jaeger without OTLP."
    )
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = Field(
        default="INFO", description="The least level that is logged."
    )
    requests_per_second: float = Field(
        default=500,
        gt=0,
        description="HTTP requests for each API key and replica, in bursts of four seconds' worth.",
    )
    trusted_proxies: str = Field(
        default="127.0.0.1,::1",
        description="Addresses or networks, with commas, whose `X-Forwarded-For` is believed.",
    )
    retention_days: int | None = Field(
        default=None,
        ge=1,
        le=RETENTION_DAYS_MAX,
        description="Days after which ended runs, approvals and intents shrink to tombstones. "
        "Without it, all is kept.",
    )

    @property
    def pools(self) -> tuple[str, ...]:
        """The pools of workers that this service sends to, or the one that it serves."""
        return ()
