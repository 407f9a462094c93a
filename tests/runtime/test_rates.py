"""Whom a request is counted against."""

import asyncio
from types import SimpleNamespace

import pytest

from casewright_runtime.access import Access
from casewright_runtime.clock import now
from casewright_runtime.delegated_tokens import LIFE, DelegatedToken
from casewright_runtime.http.limits import DOUBTED_WAITING_MAX, Rates, address_of
from casewright_runtime.http.problems import HttpProblem
from casewright_runtime.roles import DEV_KEY
from casewright_runtime.signing import KeyRing, new_key

pytestmark = pytest.mark.quick

KEY = KeyRing.parse(new_key())
RATE = 0.001
"""A burst of one request, and none after it."""


class NoKeys:
    lookups = 0

    async def rows(self, sql, **parameters):
        self.lookups += 1
        await asyncio.sleep(0)
        return [SimpleNamespace(tenant_id="t", roles=[])] if "dev_key" in sql else []


@pytest.fixture
def database():
    return NoKeys()


@pytest.fixture
def rates(database):
    access = Access(database, accepts_dev_key=True)
    access.accept_delegated_tokens(KEY)
    return Rates(RATE, access)


def delegated(login):
    fields = {"tenant_id": "t", "name": login, "roles": [], "clearance": None}
    return DelegatedToken(key_id=login, until=now() + LIFE, **fields).signed(KEY)


async def passes(rates, key, address="192.0.2.1"):
    try:
        await rates.count(key, address)
    except HttpProblem:
        return False
    return True


async def test_made_up_keys_count_against_their_address_and_spare_its_honest_callers(rates):
    assert [await passes(rates, key) for key in ("a", "b", "cwv.c.d")] == [True, False, False]
    assert [await passes(rates, key) for key in (DEV_KEY, delegated("kim"), None)] == [True] * 3
    assert await passes(rates, "d", "192.0.2.2")


async def test_a_reviewers_delegated_tokens_share_one_bucket(rates):
    answers = [await passes(rates, delegated(login)) for login in ("kim", "kim", "lee")]
    assert answers == [True, False, True]


async def test_a_flood_of_made_up_keys_does_not_all_reach_the_database(rates, database):
    await passes(rates, "first")
    await asyncio.gather(*(passes(rates, f"key {number}") for number in range(1000)))
    assert database.lookups == 1 + DOUBTED_WAITING_MAX


def test_an_ipv6_network_is_one_address():
    hosts = ("2001:db8::1", "2001:db8::2", "::ffff:192.0.2.1", "192.0.2.1", "2001:db8:1::1")
    assert len({address_of({"client": (host, 1)}) for host in hosts}) == 3
