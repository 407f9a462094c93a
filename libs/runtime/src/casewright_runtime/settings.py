"""Settings that all services share. Each is read from `CASEWRIGHT_` and its name in capitals."""

import ssl
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    Field,
    FilePath,
    PlainValidator,
    SecretStr,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from casewright_runtime.signing import KeyRing

RETENTION_DAYS_MAX = 36_500


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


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


def tls_context(
    ca: Path | None, cert: Path | None = None, key: Path | None = None
) -> ssl.SSLContext:
    """It checks the server's certificate and name. Nothing turns that off."""
    context = ssl.create_default_context(cafile=ca)
    if cert:
        # With no password given, OpenSSL would ask the terminal for one.
        context.load_cert_chain(cert, key, password="")
    return context


def _holds_a_ca(ca: Path) -> Path:
    try:
        tls_context(ca)
    except OSError:
        raise ValueError("name a readable file of PEM certificates") from None
    return ca


CaFile = Annotated[FilePath, AfterValidator(_holds_a_ca)]


class KafkaSettings(Settings):
    """A validator sees only the fields above its own, so their order matters."""

    kafka: str = Field(default="127.0.0.1:9092", description="Brokers, as `host:port,host:port`.")
    kafka_ca_file: CaFile | None = Field(
        default=None, description="The brokers' CA, as PEM. Without it, the system's are trusted."
    )
    kafka_key_file: FilePath | None = Field(
        default=None, description="The key of the client certificate, as unencrypted PEM."
    )
    kafka_cert_file: FilePath | None = Field(
        default=None, description="A client certificate, as PEM, for brokers that ask for one."
    )
    kafka_tls: bool = Field(
        default=False, description="Connect by TLS. A CA or a client certificate turns it on too."
    )
    kafka_sasl: Literal["SCRAM-SHA-512", "SCRAM-SHA-256", "PLAIN"] = Field(
        default="SCRAM-SHA-512",
        description="How to log in. Also `SCRAM-SHA-256` or, with TLS or on loopback, `PLAIN`.",
    )
    kafka_username: str | None = Field(default=None, description="The user, for SASL.")
    kafka_password: SecretStr | None = Field(default=None, description="That user's password.")

    @field_validator("kafka_cert_file")
    @classmethod
    def _fits_its_key(cls, cert: Path | None, info: ValidationInfo) -> Path | None:
        key = info.data.get("kafka_key_file")
        if key and not cert:
            raise ValueError("set it too, or unset CASEWRIGHT_KAFKA_KEY_FILE")
        try:
            if cert:
                tls_context(None, cert, key)
        except OSError:
            raise ValueError(
                "name a readable PEM certificate, and its unencrypted key in "
                "CASEWRIGHT_KAFKA_KEY_FILE"
            ) from None
        return cert

    @field_validator("kafka_tls")
    @classmethod
    def _follows_from_files(cls, tls: bool, info: ValidationInfo) -> bool:
        return tls or any(info.data.get(name) for name in ("kafka_ca_file", "kafka_cert_file"))

    @field_validator("kafka_sasl")
    @classmethod
    def _hides_the_password(cls, mechanism: str, info: ValidationInfo) -> str:
        hosts = (broker.rpartition(":")[0] for broker in info.data.get("kafka", "").split(","))
        if mechanism == "PLAIN" and not (
            info.data.get("kafka_tls") or all(map(is_loopback, hosts))
        ):
            raise ValueError("PLAIN sends the password as it is, so set CASEWRIGHT_KAFKA_TLS=true")
        return mechanism

    @field_validator("kafka_password")
    @classmethod
    def _goes_with_a_user(
        cls, password: SecretStr | None, info: ValidationInfo
    ) -> SecretStr | None:
        if bool(password) != bool(info.data.get("kafka_username")):
            raise ValueError("set both it and CASEWRIGHT_KAFKA_USERNAME, or neither")
        return password


class ServiceSettings(KafkaSettings):
    host: str = Field(default="127.0.0.1", description="The address that HTTP listens on.")
    port: int = Field(default=8080, ge=1, le=65535, description="The port that HTTP listens on.")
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
