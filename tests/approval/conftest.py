import pytest

from casewright_approval import service
from tests.support.bench import TENANT, Bench


@pytest.fixture
async def bench(admin_url):
    async with Bench(service, admin_url).running() as bench:
        yield bench


@pytest.fixture
async def secret(bench):
    return await bench.access.webhook_secret(TENANT)
