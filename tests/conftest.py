import gc
import os

import pytest
from hypothesis import settings

from tests.support.databases import new_database
from tests.support.servers import kafka_server, postgres_server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Tests run side by side, so OpenBLAS's own threads would only spin against them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(100_000, 20, 20)


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    with postgres_server(tmp_path_factory.mktemp("postgres")) as url:
        yield url


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    with kafka_server(tmp_path_factory.mktemp("kafka")) as address:
        yield address


@pytest.fixture
def admin_url(postgres):
    """The administrator's URL of a new, empty database."""
    return new_database(postgres)
