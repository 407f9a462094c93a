import pytest

from tests.gateway.gateway import Gateway


@pytest.fixture
async def gateway(admin_url, tmp_path):
    async with Gateway(admin_url, tmp_path / "mailbox").running() as running:
        yield running
