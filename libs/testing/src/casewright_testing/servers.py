"""Real servers for tests: the one named in the environment, else Docker's, else a local one.

A test that needs a server fails without one. It is never skipped.
"""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path

POSTGRES_IMAGE = "postgres:17.6-alpine"
KAFKA_IMAGE = "confluentinc/cp-kafka:7.9.0"


@cache
def docker_answers() -> bool:
    if not (os.environ.get("DOCKER_HOST") or Path("/var/run/docker.sock").exists()):
        return False
    if not find_spec("testcontainers"):
        return False
    import docker

    try:
        with closing(docker.from_env(timeout=3)) as client:
            return bool(client.ping())
    except (docker.errors.DockerException, OSError):
        return False


@contextmanager
def postgres_server(folder: Path) -> Iterator[str]:
    """Yields a superuser's DSN, `postgresql://…`."""
    if given := os.environ.get("CASEWRIGHT_TEST_POSTGRES"):
        yield given
    elif docker_answers():
        from testcontainers.community.postgres import PostgresContainer

        container = PostgresContainer(POSTGRES_IMAGE, dbname="postgres", driver=None)
        with container.with_command("postgres -c max_connections=200"):
            yield container.get_connection_url()
    else:
        from casewright_cli.servers.postgres import Postgres

        with Postgres(folder) as postgres:
            yield postgres.url


@contextmanager
def kafka_server(folder: Path) -> Iterator[str]:
    """Yields a bootstrap address, `host:port`."""
    if given := os.environ.get("CASEWRIGHT_TEST_KAFKA"):
        yield given
    elif docker_answers():
        from testcontainers.community.kafka import KafkaContainer

        container = KafkaContainer(KAFKA_IMAGE).with_kraft()
        container.with_env("KAFKA_AUTO_CREATE_TOPICS_ENABLE", "false")
        container.with_env("KAFKA_GROUP_MIN_SESSION_TIMEOUT_MS", "3000")
        try:
            yield container.start(timeout=120).get_bootstrap_server()
        finally:
            container.stop()
    else:
        from casewright_cli.servers.kafka import Kafka

        with Kafka(folder) as kafka:
            yield kafka.address
