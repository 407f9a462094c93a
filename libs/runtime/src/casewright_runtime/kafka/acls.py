"""The least that each user of Kafka must be allowed, derived from the topics."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from aiokafka.client import AIOKafkaClient
from aiokafka.errors import ClusterAuthorizationFailedError, KafkaError, SecurityDisabled, for_code
from aiokafka.protocol.admin import CreateAclsRequest

from casewright_contracts import topics
from casewright_runtime.failures import SetupError
from casewright_runtime.kafka.connection import Brokers

Operation = Literal[
    "Read", "Write", "Create", "Delete", "Describe", "DescribeConfigs", "AlterConfigs"
]

_WORKER = topics.PLAN_REQUESTS.receiver

# Kafka's numbers on the wire.
_RESOURCES = {"topic": 2, "group": 3}
_OPERATIONS = {
    "Read": 3,
    "Write": 4,
    "Create": 5,
    "Delete": 6,
    "Describe": 8,
    "DescribeConfigs": 10,
    "AlterConfigs": 11,
}
_LITERAL = _ALLOW = 3


@dataclass(frozen=True)
class Acl:
    """Kafka takes Read and Write to include Describe."""

    user: str
    operation: Operation
    resource: Literal["topic", "group"]
    name: str


def group_of(service: str) -> str:
    return f"casewright-{service}"


def grants(pools: Iterable[str] = ()) -> list[Acl]:
    """Of the services, of `setup`, of an operator's commands, and of what scales on lag."""
    pools = sorted(set(pools))
    served = _of_services(pools)
    every = list(dict.fromkeys(each.name for each in served if each.resource == "topic"))
    read = [each for each in served if each.operation == "Read"]
    return [
        *served,
        *_on_topics("setup", "Create", every),
        *_on_topics("setup", "Describe", every),
        *_on_topics("setup", "DescribeConfigs", _internal(every)),
        *_on_topics("setup", "AlterConfigs", _internal(every)),
        *_on_topics("operator", "Read", [topics.DEAD_LETTERS]),
        *_on_topics("operator", "Write", [each.name for each in read if each.resource == "topic"]),
        *_on_topics("operator", "Describe", [topics.RESULTS]),
        *(Acl("scaler", "Describe", each.resource, each.name) for each in read),
    ]


def topics_of(user: str, pools: Iterable[str] = (), to: Operation | None = None) -> set[str]:
    own = (each for each in grants(pools) if (each.user, each.resource) == (user, "topic"))
    return {each.name for each in own if to in (None, each.operation)}


def _internal(names: Iterable[str]) -> list[str]:
    return [name for name in names if name not in topics.PUBLIC]


def _of_services(pools: Sequence[str]) -> list[Acl]:
    found = []
    for service in dict.fromkeys(topic.sender for topic in topics.INTERNAL):
        reads = [topic.name for topic in topics.INTERNAL if topic.receiver == service]
        writes = [topic.name for topic in topics.INTERNAL if topic.sender == service]
        if service == topics.PLAN_REQUESTS.sender:
            reads += [topics.REQUESTS]
            writes += [topics.RESULTS, *map(topics.of_pool, pools)]
            # For an erasure, which says how long Kafka keeps its copies.
            found += _on_topics(service, "DescribeConfigs", [*reads, *writes, topics.DEAD_LETTERS])
        found += _of_service(service, reads, writes)
        for pool in pools if service == _WORKER else ():
            found += _of_service(f"{service}.{pool}", [topics.of_pool(pool)], writes)
    return found


def _of_service(user: str, reads: Sequence[str], writes: Sequence[str]) -> list[Acl]:
    return [
        Acl(user, "Read", "group", group_of(user)),
        *_on_topics(user, "Read", reads),
        *_on_topics(user, "Delete", _internal(reads)),
        *_on_topics(user, "Write", [*writes, topics.DEAD_LETTERS]),
    ]


def _on_topics(user: str, operation: Operation, names: Iterable[str]) -> list[Acl]:
    return [Acl(user, operation, "topic", name) for name in names]


async def apply(brokers: Brokers, wanted: Iterable[tuple[str, Acl]]) -> None:
    """Allow each principal its grant. It is safe to repeat, and takes nothing away."""
    client = AIOKafkaClient(**brokers.options)
    try:
        await client.bootstrap()
        for principal, grant in wanted:
            resource, operation = _RESOURCES[grant.resource], _OPERATIONS[grant.operation]
            request = CreateAclsRequest(
                resource, grant.name, _LITERAL, principal, "*", operation, _ALLOW
            )
            ((code, _),) = (await client.send(client.get_random_node(), request)).creation_responses
            if code:
                raise SetupError(_refusal(code))
    except (KafkaError, ValueError) as error:
        raise SetupError(str(await brokers.trouble(error))) from error
    finally:
        await client.close()


def _refusal(code: int) -> str:
    if for_code(code) is ClusterAuthorizationFailedError:
        return "Kafka does not let this user change ACLs. Use one that may alter the cluster."
    if for_code(code) is SecurityDisabled:
        return "Kafka has no authorizer, so ACLs mean nothing to it. Set its authorizer.class.name."
    return f"Kafka refused an ACL: {for_code(code).__name__}. See its log."
