"""How every client reaches Kafka, and why it could not."""

import asyncio
import ssl
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

from aiokafka import errors
from aiokafka.conn import collect_hosts, create_conn
from aiokafka.protocol.metadata import MetadataRequest
from faststream.security import BaseSecurity, SASLPlaintext, SASLScram256, SASLScram512

from casewright_runtime.failures import Outage
from casewright_runtime.settings import KafkaSettings, tls_context

PROBE_SECONDS = 3

GRANT_ACLS = "Grant what `casewright acls` lists."
DENIALS = (errors.TopicAuthorizationFailedError, errors.GroupAuthorizationFailedError)

_LOGINS = {"PLAIN": SASLPlaintext, "SCRAM-SHA-256": SASLScram256, "SCRAM-SHA-512": SASLScram512}


class KafkaTrouble(Outage):
    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(f"{cause} {fix}")
        self.cause = cause
        self.fix = fix


@dataclass(frozen=True)
class Brokers:
    servers: str
    security: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """As aiokafka's arguments. Without any, the connection is plain and anonymous."""

    @classmethod
    def from_settings(cls, settings: KafkaSettings) -> Self:
        security: dict[str, Any] = {}
        if settings.kafka_tls:
            files = settings.kafka_ca_file, settings.kafka_cert_file, settings.kafka_key_file
            security |= {"security_protocol": "SSL", "ssl_context": tls_context(*files)}
        if settings.kafka_password:
            security |= {
                "security_protocol": "SASL_SSL" if settings.kafka_tls else "SASL_PLAINTEXT",
                "sasl_mechanism": settings.kafka_sasl,
                "sasl_plain_username": settings.kafka_username,
                "sasl_plain_password": settings.kafka_password.get_secret_value(),
            }
        return cls(settings.kafka, security)

    @classmethod
    def local(cls, address: str, username: str, password: str) -> Self:
        """The broker of `casewright up`."""
        login = {"sasl_plain_username": username, "sasl_plain_password": password}
        return cls(
            address, {"security_protocol": "SASL_PLAINTEXT", "sasl_mechanism": "PLAIN", **login}
        )

    @classmethod
    def at(cls, kafka: "Brokers | str") -> "Brokers":
        """A bare address is a broker that has neither TLS nor users."""
        return cls(kafka) if isinstance(kafka, str) else kafka

    @property
    def options(self) -> dict[str, Any]:
        return {"bootstrap_servers": self.servers.split(","), **self.security}

    def for_faststream(self) -> BaseSecurity:
        tls = self.security.get("ssl_context")
        if login := _LOGINS.get(self.security.get("sasl_mechanism", "")):
            user = self.security["sasl_plain_username"], self.security["sasl_plain_password"]
            security: BaseSecurity = login(*user, ssl_context=tls, use_ssl=bool(tls))
            return security
        return BaseSecurity(ssl_context=tls, use_ssl=bool(tls))

    def lacks(self, what: str, fix: str = "Run `casewright setup`.") -> KafkaTrouble:
        """Kafka hides a topic from a user with no right to it, so that looks the same."""
        if self.security:
            return KafkaTrouble(
                f"Kafka lacks {what}, or hides it from this user.", f"{fix} {GRANT_ACLS}"
            )
        return KafkaTrouble(f"Kafka lacks {what}.", fix)

    def silent(self) -> KafkaTrouble:
        return KafkaTrouble(
            f"Kafka does not answer at {self.servers}.", "Start it, or set CASEWRIGHT_KAFKA."
        )

    async def trouble(self, error: Exception) -> KafkaTrouble:
        """aiokafka reports every failure to connect alike, so this connects again to learn why."""
        if isinstance(error, DENIALS):
            return denied(error)
        with suppress(ValueError):
            probes = [self._probe(host, port) for host, port, _ in collect_hosts(self.servers)]
            for found in filter(None, await asyncio.gather(*probes)):
                return found
        return self.silent()

    async def _probe(self, host: str, port: int) -> KafkaTrouble | None:
        try:
            async with asyncio.timeout(PROBE_SECONDS):
                connection = await create_conn(host, port, **self.security)
                try:
                    # A broker that wants a login hangs up only at the first real request.
                    await connection.send(MetadataRequest([]))
                finally:
                    connection.close()
        except (errors.KafkaError, OSError, ValueError) as error:
            return self._explain(f"Kafka at {host}:{port}", error)
        return None

    def _explain(self, kafka: str, error: Exception) -> KafkaTrouble | None:
        match error:
            case ssl.SSLCertVerificationError():
                return KafkaTrouble(
                    f"The certificate of {kafka} is not trusted: "
                    f"{error.verify_message.rstrip('.')}.",
                    "Name its CA in CASEWRIGHT_KAFKA_CA_FILE, and a host that the certificate "
                    "names in CASEWRIGHT_KAFKA.",
                )
            case errors.SaslAuthenticationFailed():
                return KafkaTrouble(
                    f"{kafka} refuses the user {self.security['sasl_plain_username']} or its "
                    f"password, by {self.security['sasl_mechanism']}.",
                    "Mend CASEWRIGHT_KAFKA_USERNAME and CASEWRIGHT_KAFKA_PASSWORD.",
                )
            case errors.UnsupportedSaslMechanismError() | errors.IllegalSaslStateError():
                return KafkaTrouble(
                    f"{kafka} offers no login by {self.security['sasl_mechanism']}.",
                    "Mend CASEWRIGHT_KAFKA_SASL, or name another listener.",
                )
            case ssl.SSLError() | ConnectionResetError() | errors.KafkaConnectionError():
                return KafkaTrouble(
                    f"{kafka} hangs up on a "
                    f"{self.security.get('security_protocol', 'PLAINTEXT')} client.",
                    "Check that CASEWRIGHT_KAFKA_TLS, CASEWRIGHT_KAFKA_USERNAME and "
                    "CASEWRIGHT_KAFKA_CERT_FILE are what its listener asks for.",
                )
        return None


def denied(error: Exception) -> KafkaTrouble:
    what = "group" if isinstance(error, errors.GroupAuthorizationFailedError) else "topic"
    return KafkaTrouble(f"Kafka denies this user a {what} that it needs ({error}).", GRANT_ACLS)
