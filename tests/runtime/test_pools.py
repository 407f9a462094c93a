import pytest
from pydantic import TypeAdapter, ValidationError

from casewright_contracts import topics
from casewright_runtime.bus import Packet
from casewright_runtime.failures import SetupError
from casewright_runtime.kafka.bus import KafkaBus, create_topics
from casewright_runtime.pools import POOLS_MAX, AgentPools, Pool
from casewright_runtime.signing import KeyRing, new_key
from casewright_runtime.wire import Wire

pytestmark = pytest.mark.quick

TOO_MANY = ",".join(f"a{n}=p{n}" for n in range(POOLS_MAX + 1))


def test_pools_are_read_by_agent():
    read = TypeAdapter(AgentPools).validate_python(" evidence = slow,policy=slow,")

    assert read == {"evidence": "slow", "policy": "slow"}


@pytest.mark.parametrize(
    ("kind", "text", "advice"),
    [
        (AgentPools, "evidence", "AGENT=POOL"),
        (AgentPools, "evidence=Slow pool", "small letters"),
        (AgentPools, "evidence=a,evidence=b", "two pools"),
        (AgentPools, TOO_MANY, "at most"),
        (Pool, "a,b", "one pool"),
    ],
)
def test_a_bad_setting_says_how_to_write_it(kind, text, advice):
    with pytest.raises(ValidationError, match=advice):
        TypeAdapter(kind).validate_python(text)


def test_a_request_left_in_the_outbox_for_a_pool_that_is_gone_goes_to_the_usual_workers():
    key, kept = KeyRing.parse(new_key()), topics.of_pool("kept")
    wire = Wire({topics.PLAN_REQUESTS.name: key, kept: key})

    assert wire.sign(Packet(kept, b"", b"{}")).topic == kept
    assert wire.sign(Packet(topics.of_pool("gone"), b"", b"{}")).topic == topics.PLAN_REQUESTS.name


async def test_a_service_does_not_start_without_its_pools_topic(kafka):
    await create_topics(kafka, partitions=2, replicas=1)
    bus = KafkaBus(kafka, "test", ["never-made"])

    with pytest.raises(SetupError, match=r"never-made.*CASEWRIGHT_AGENT_POOLS"):
        await bus.start()
    await bus.stop()
