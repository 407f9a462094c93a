"""pytest fixtures for tests against a whole stack. In conftest.py:

pytest_plugins = ["casewright_testing.fixtures"]
"""

from collections.abc import Iterator, Mapping

import pytest

from casewright_testing.servers import kafka_server, postgres_server
from casewright_testing.stack import Stack, Tenant, running_stack


@pytest.fixture(scope="session")
def casewright_settings() -> Mapping[str, str]:
    """Override it with a dict to give the services settings.

    Their `CASEWRIGHT_*` variables are ignored, so no test reaches your real mail server.
    """
    return {}


@pytest.fixture(scope="session")
def casewright_postgres(tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    """A superuser's URL, of the first of these servers that is available.

    1. The one in `CASEWRIGHT_TEST_POSTGRES`. Use a throwaway server, because the stack sets the
       passwords of casewright's roles.
    2. A container, if Docker answers and `testcontainers` 4.15 or newer is installed. The project's
       own tests have not run this way.
    3. A local server, as `up` runs.
    """
    with postgres_server(tmp_path_factory.mktemp("postgres")) as url:
        yield url


@pytest.fixture(scope="session")
def casewright_kafka(tmp_path_factory: pytest.TempPathFactory) -> Iterator[str | None]:
    """A broker's address. Override it with None for a quicker stack that has no Kafka.

    It is chosen as PostgreSQL is, starting with the `host:port` in `CASEWRIGHT_TEST_KAFKA`. Use a
    throwaway broker, because the stack consumes its topics.
    """
    with kafka_server(tmp_path_factory.mktemp("kafka")) as address:
        yield address


@pytest.fixture(scope="session")
def casewright_stack(
    tmp_path_factory: pytest.TempPathFactory,
    casewright_postgres: str,
    casewright_kafka: str | None,
    casewright_settings: Mapping[str, str],
) -> Iterator[Stack]:
    """The four services, started once for all tests, in a thread and a new database."""
    folder = tmp_path_factory.mktemp("casewright")
    with running_stack(folder, casewright_postgres, casewright_kafka, casewright_settings) as stack:
        yield stack


@pytest.fixture
def casewright_tenant(casewright_stack: Stack) -> Iterator[Tenant]:
    """A new tenant for each test, so that none sees another's cases."""
    with casewright_stack.new_tenant() as tenant:
        yield tenant
