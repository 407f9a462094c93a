import pytest

from casewright_runtime.database import Database
from casewright_runtime.schema.provision import ServiceSchema, provision
from tests.runtime.support import NOTES
from tests.support.bench import role_url


@pytest.fixture
async def url(admin_url):
    """The URL of a service's own role, in a database that is set up."""
    url = role_url(admin_url, NOTES.name)
    await provision(admin_url, [ServiceSchema(NOTES, url)])
    return url


@pytest.fixture
async def database(url):
    database = Database(url, NOTES.name)
    yield database
    await database.close()


@pytest.fixture
async def admin(admin_url, url):
    database = Database(admin_url, NOTES.name)
    yield database
    await database.close()
