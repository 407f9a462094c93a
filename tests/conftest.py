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

QUICK = ("cli", "fields", "intake", "orchestrator", "planning", "rollout", "teams")
"""The folders of `--quick`, which also leaves out their tests that need a server."""


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Tests of the core, with no servers.")


def pytest_configure(config):
    if config.option.quick and not config.option.file_or_dir:
        config.args[:] = [f"tests/{folder}" for folder in QUICK]


def pytest_collection_modifyitems(config, items):
    if config.option.quick:
        slow = {item for item in items if {"postgres", "kafka", "browser"} & set(item.fixturenames)}
        config.hook.pytest_deselected(items=list(slow))
        items[:] = [item for item in items if item not in slow]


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
