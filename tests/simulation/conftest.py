import pytest

from tests.simulation.seeds import simulator
from tests.support.databases import new_database


@pytest.fixture(scope="module")
def play(postgres):
    with simulator(new_database(postgres)) as play:
        yield play
