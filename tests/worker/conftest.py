import os

import pytest

from tests.support.model_servers import ANTHROPIC, OPENAI, ModelServer, calls
from tests.worker.rig import PROMPT, Worker, asking


@pytest.fixture
def server(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "OPENAI_", "CASEWRIGHT_")):
            monkeypatch.delenv(name)
    with ModelServer(calls(("look_up", {"id": "7"}))) as server:
        for name, value in server.env(model=None).items():
            if not name.startswith("CASEWRIGHT_"):
                monkeypatch.setenv(name, value)
        yield server


@pytest.fixture(params=[ANTHROPIC, OPENAI])
def model(request):
    return request.param


@pytest.fixture
async def start(server):
    """Starts workers. In every test, the calls that they report are those that the server saw."""
    workers = []

    def start(model=None, planner=None, **settings):
        workers.append(Worker(planner or asking(PROMPT), model=model, **settings))
        return workers[-1]

    yield start
    for worker in workers:
        await worker.service.drain()
        worker.runtime.tracer.close()
    reported = [answer.spent for worker in workers for answer in worker.answers if answer.spent]
    assert sum(spent.calls for spent in reported) == len(server.requests) - server.limited
