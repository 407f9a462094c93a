import gc
import os

import pytest
from hypothesis import settings

from casewright_testing.servers import kafka_server, postgres_server
from tests.support.databases import new_database

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Tests run side by side, so OpenBLAS's own threads would only spin against them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(100_000, 20, 20)

SERVERS = {"postgres", "kafka", "browser"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Tests of every part, with no servers.")


def pytest_ignore_collect(collection_path, config):
    """Importing the other files would take much of the minute that `--quick` has."""
    if not config.option.quick:
        return None
    files = collection_path.rglob("test_*.py") if collection_path.is_dir() else [collection_path]
    return not any(b"pytest.mark.quick" in file.read_bytes() for file in files) or None


def pytest_collection_modifyitems(config, items):
    if config.option.quick:
        config.hook.pytest_deselected(items=[item for item in items if not _is_quick(item)])
        items[:] = filter(_is_quick, items)


def _is_quick(item):
    marks = {mark.name for mark in item.iter_markers()}
    return "quick" in marks and "slow" not in marks and SERVERS.isdisjoint(item.fixturenames)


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
