"""The local PostgreSQL and Kafka, with TLS, users and the authorizer turned on."""

import os
import secrets

import trustme
from confluent_kafka.admin import (
    AdminClient,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)
from cryptography.hazmat.primitives import serialization

from casewright_cli.servers.kafka import Kafka
from casewright_cli.servers.postgres import Postgres
from casewright_cli.servers.process import LOOPBACK, free_port


class Authority:
    def __init__(self, folder):
        self._ca, self._folder = trustme.CA(), folder
        self.file = folder / "ca.pem"
        self._ca.cert_pem.write_to_path(self.file)

    def issue(self, name):
        """The files of a certificate for 127.0.0.1 and of its key, as Java reads them."""
        leaf = self._ca.issue_cert(LOOPBACK, common_name=name)
        cert, key = self._folder / f"{name}.crt", self._folder / f"{name}.key"
        leaf.cert_chain_pems[0].write_to_path(cert)
        key.write_bytes(
            serialization.load_pem_private_key(leaf.private_key_pem.bytes(), None).private_bytes(
                serialization.Encoding.PEM,
                serialization.PrivateFormat.PKCS8,
                serialization.NoEncryption(),
            )
        )
        return cert, key


class SecuredKafka(Kafka):
    """`address` stays plain and all-powerful: the broker itself and the tests' witnesses use it."""

    def __init__(self, folder, authority):
        super().__init__(folder)
        self.authority = authority
        self.by_password = f"{LOOPBACK}:{free_port()}"
        self.by_certificate = f"{LOOPBACK}:{free_port()}"
        self.passwords = {"admin": secrets.token_hex(8)}

    def administrator(self):
        return AdminClient({"bootstrap.servers": self.address, "log_level": 0})

    def add_users(self, names, mechanism="SCRAM_SHA_512"):
        # With characters that SCRAM, a shell or an encoding could trip over.
        self.passwords |= {name: f"pä,= ${secrets.token_hex(8)}" for name in names}
        how = ScramCredentialInfo(ScramMechanism[mechanism], 4096)
        admin = self.administrator()
        users = [
            UserScramCredentialUpsertion(f"casewright-{name}", how, self.passwords[name].encode())
            for name in names
        ]
        for done in admin.alter_user_scram_credentials(users).values():
            done.result(60)

    def settings(self, user):
        return {
            "CASEWRIGHT_KAFKA": self.by_password,
            "CASEWRIGHT_KAFKA_CA_FILE": str(self.authority.file),
            "CASEWRIGHT_KAFKA_SASL": "PLAIN" if user == "admin" else "",
            "CASEWRIGHT_KAFKA_USERNAME": f"casewright-{user}",
            "CASEWRIGHT_KAFKA_PASSWORD": self.passwords[user],
        }

    def _write_settings(self, data_name):
        file = self.folder / super()._write_settings(data_name)
        settings = dict(line.split("=", 1) for line in file.read_text().splitlines())
        cert, key = self.authority.issue("kafka")
        (self.folder / "keys.pem").write_text(key.read_text() + cert.read_text())
        modules, listener = "org.apache.kafka.common.security", "listener.name.sasl_ssl"
        scram = f"{modules}.scram.ScramLoginModule required;"
        settings["listeners"] += f",SASL_SSL://{self.by_password},SSL://{self.by_certificate}"
        settings |= {
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,"
            "SASL_SSL:SASL_SSL,SSL:SSL",
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS;User:casewright-admin",
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": "keys.pem",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.authority.file,
            "ssl.principal.mapping.rules": "RULE:^.*CN=([^,]+).*$/$1/,DEFAULT",
            "listener.name.ssl.ssl.client.auth": "required",
            "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
            f"{listener}.scram-sha-512.sasl.jaas.config": scram,
            f"{listener}.plain.sasl.jaas.config": f"{modules}.plain.PlainLoginModule required "
            f'user_casewright-admin="{self.passwords["admin"]}";',
        }
        file.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        return file.name


class SecuredPostgres(Postgres):
    """It admits nobody without TLS, so whatever works on it has used TLS."""

    def __init__(self, folder, authority):
        super().__init__(folder)
        self._authority = authority

    @property
    def url(self):
        return f"{super().url}?sslmode=verify-full&sslrootcert={self._authority.file}"

    def _initialise(self, programs, loan):
        super()._initialise(programs, loan)
        owner = self._data.stat()
        for made in self._authority.issue("postgres"):
            copy = self._data / f"server{made.suffix}"
            copy.write_bytes(made.read_bytes())
            copy.chmod(0o600)
            os.chown(copy, owner.st_uid, owner.st_gid)
        (self._data / "postgresql.auto.conf").write_text("ssl = on\n")
        (self._data / "pg_hba.conf").write_text("hostssl all all all scram-sha-256\n")
