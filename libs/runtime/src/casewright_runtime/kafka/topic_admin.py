"""Creates the topics, and keeps case contents in the internal ones no longer than recovery needs.

A short retention would lose the messages of a service that is down for longer. So each consumer
deletes what its group has committed, and the retention only bounds what nobody ever takes.

Kafka removes a file only once a newer one follows it, and begins that only for a new record. So
each sender also writes a filler into every partition now and then, which consumers drop.
"""

import logging
from collections.abc import Iterable, Sequence
from datetime import timedelta

from aiokafka import TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewTopic, RecordsToDelete
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import (
    KafkaError,
    TopicAlreadyExistsError,
    TopicAuthorizationFailedError,
    for_code,
)
from faststream.kafka import KafkaBroker

from casewright_contracts import topics
from casewright_contracts.messages import RequestApproval
from casewright_runtime.bus import FILLER_KEY, PACKET_BYTES_MAX, TopicRetention
from casewright_runtime.failures import SetupError
from casewright_runtime.kafka.connection import DENIALS, GRANT_ACLS, Brokers, denied

ALL_TOPICS = (*topics.PUBLIC, *(topic.name for topic in topics.INTERNAL))

TRIM_SECONDS = 300
SEGMENT_SECONDS = 600
"""How long a file of an internal topic takes new records."""

BROKER_DELAY = timedelta(minutes=6)
"""By default a broker looks for files to remove every five minutes, and then waits one more."""

_NEVER_ASKED_FOR_AGAIN = (*topics.PUBLIC, topics.TOPIC_OF[RequestApproval].name)
_DAY_MS = 86_400_000
_SET_ON_THE_TOPIC = 1

log = logging.getLogger("casewright.kafka")


async def create_topics(
    kafka: Brokers | str,
    partitions: int,
    replicas: int | None,
    pools: Iterable[str] = (),
    days: int = 7,
) -> None:
    """Create the topics that are not there yet. By default each has a copy on three brokers."""
    brokers = Brokers.at(kafka)
    names = [*ALL_TOPICS, *map(topics.of_pool, set(pools))]
    admin = AIOKafkaAdminClient(**brokers.options)
    try:
        await admin.start()
        replicas = replicas or min(3, len((await admin.describe_cluster())["brokers"]))
        answer = await admin.create_topics(
            [NewTopic(n, partitions, replicas, None, _config(n, replicas, days)) for n in names]
        )
        for name, code, *detail in answer.topic_errors:
            if for_code(code) is TopicAuthorizationFailedError:
                raise SetupError(f"Kafka does not let this user create {name}. {GRANT_ACLS}")
            if code and for_code(code) is not TopicAlreadyExistsError:
                why = f"{for_code(code).__name__} {detail}"
                raise SetupError(f"Kafka refused to create {name}: {why}")
        made = {name for name, code, *_ in answer.topic_errors if not code}
        new = {name: _config(name, replicas, days) for name in made}
        await _shorten_segments(admin, [n for n in names if n not in topics.PUBLIC], new)
    except KafkaError as error:
        raise SetupError(str(await brokers.trouble(error))) from error
    finally:
        await admin.close()


def _config(topic: str, replicas: int, days: int) -> dict[str, str]:
    config = {
        "min.insync.replicas": str(min(2, replicas)),
        "retention.ms": str(days * _DAY_MS),
        # Kafka deletes only whole segments, and by default one stays open for a week.
        "segment.ms": str(_DAY_MS),
    }
    if replicas == 1 and topic in _NEVER_ASKED_FOR_AGAIN:
        # With no second copy, only the disk keeps what was acknowledged through a power cut.
        config["flush.messages"] = "1"
    if topic == topics.REQUESTS:
        # The broker then holds a request to its limit of size as it is, unpacked.
        config["compression.type"] = "uncompressed"
    else:
        config["max.message.bytes"] = str(PACKET_BYTES_MAX + 1024)
    return config


async def _shorten_segments(
    admin: AIOKafkaAdminClient, names: Sequence[str], new: dict[str, dict[str, str]]
) -> None:
    """A step of its own: it reaches topics that exist, and some hosted brokers refuse it."""
    own = await _configs(admin, [name for name in names if name not in new], only_own=True) | new
    # The request replaces all that is set on a topic. A length that an operator chose stays.
    changes = [
        ConfigResource(
            ConfigResourceType.TOPIC, name, own[name] | {"segment.ms": str(SEGMENT_SECONDS * 1000)}
        )
        for name in names
        if own.get(name, {}).get("segment.ms") == str(_DAY_MS)
    ]
    answers = await admin.alter_configs(changes) if changes else []
    refused = any(code for answer in answers for code, *_ in answer.resources)
    if refused or set(names) - own.keys():
        log.warning(
            "Kafka did not let segment.ms be shortened, so handled messages stay in its files "
            "for up to a day. If it has ACLs: %s",
            GRANT_ACLS,
        )


async def _configs(
    admin: AIOKafkaAdminClient, names: Sequence[str], *, only_own: bool = False
) -> dict[str, dict[str, str]]:
    """Of the topics that this user may look at."""
    asked = [ConfigResource(ConfigResourceType.TOPIC, name) for name in names]
    return {
        name: {
            setting: value
            for setting, value, _, source, *_ in entries
            if source == _SET_ON_THE_TOPIC or not only_own
        }
        for answer in await admin.describe_configs(asked)
        for code, _, _, name, entries in answer.resources
        if not code
    }


async def kept(admin: AIOKafkaAdminClient, names: Sequence[str]) -> list[TopicRetention]:
    """How long what is written now can stay in the broker's files, by the broker's own settings."""
    configs = await _configs(admin, names)

    def longest(of: Sequence[str], setting: str) -> timedelta | None:
        values = [int(configs.get(name, {}).get(setting, -1)) for name in of]
        known = 0 <= min(values) <= max(values) < 2 * 36_500 * _DAY_MS
        return timedelta(milliseconds=max(values)) if known else None

    found = []
    internal = [name for name in names if name not in topics.PUBLIC]
    for group in (internal, *([name] for name in topics.PUBLIC if name in names)):
        retention, segment = longest(group, "retention.ms"), longest(group, "segment.ms")
        at_most = retention + segment + BROKER_DELAY if retention and segment else None
        if group is internal:
            # One round for the filler, one to see it committed, and one to delete up to it.
            usually = segment and segment + timedelta(seconds=3 * TRIM_SECONDS) + BROKER_DELAY
            found.append(TopicRetention("casewright.internal.*", at_most, usually))
        else:
            found.append(TopicRetention(group[0], at_most))
    return found


class Trimmer:
    """Every five minutes, each service deletes what its group had committed the round before.

    That group is `casewright-SERVICE`, and all its replicas may do this. Kafka removes a file only
    once a newer one follows it, so each sender then writes an empty record with the key
    `casewright-filler` into every partition.
    """

    def __init__(
        self, broker: KafkaBroker, group: str, reads: Sequence[str], writes: Sequence[str]
    ) -> None:
        self._broker = broker
        self._group = group
        self._reads = set(reads) - set(topics.PUBLIC)
        self._writes = sorted(set(writes) - set(topics.PUBLIC))
        self._committed: dict[TopicPartition, RecordsToDelete] = {}

    async def trim(self) -> None:
        admin = self._broker.config.admin_client
        # Those of the round before: a broker that restarts may forget its very last commits.
        due, offsets = self._committed, await admin.list_consumer_group_offsets(self._group)
        self._committed = {
            partition: RecordsToDelete(committed.offset)
            for partition, committed in offsets.items()
            if partition.topic in self._reads and committed.offset > 0
        }
        for topic in await admin.describe_topics(self._writes) if self._writes else ():
            for each in topic["partitions"]:
                await self._broker.publish(
                    None, topic["topic"], key=FILLER_KEY, partition=each["partition"]
                )
        # An operator may have set the group back meanwhile, to have messages handled again.
        due = {
            partition: min(before, self._committed[partition], key=lambda it: it.before_offset)
            for partition, before in due.items()
            if partition in self._committed
        }
        try:
            if due:
                await admin.delete_records(due)
        except DENIALS as error:
            raise denied(error) from error
