"""The campaigns' own view of Kafka, through a client that shares no code with the services'."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager

from confluent_kafka import Consumer, Producer, TopicPartition

from casewright_cli.stack.home import Endpoints
from casewright_cli.stack.processes import PARTITIONS
from tests.campaigns.checks import require

SECONDS = 30

Offsets = Mapping[tuple[str, int], int]


class Broker:
    def __init__(self, stack: Endpoints) -> None:
        assert stack.kafka and stack.kafka_login
        self._connection = {
            "bootstrap.servers": stack.kafka,
            "security.protocol": "SASL_PLAINTEXT",
            "sasl.mechanism": "PLAIN",
            "sasl.username": stack.kafka_login.username,
            "sasl.password": stack.kafka_login.password,
        }

    def ends(self, *topics: str) -> Offsets:
        with self._reader() as reader:
            latest = [TopicPartition(t, n, -1) for t in topics for n in range(PARTITIONS)]
            found = reader.offsets_for_times(latest, SECONDS)
        return {(each.topic, each.partition): each.offset for each in found}

    def count(self, topic: str) -> int:
        return sum(self.ends(topic).values())

    def committed(self, service: str, topic: str, partition: int) -> int:
        """Asks for a group's offset without joining the group."""
        with self._reader(f"casewright-{service}") as reader:
            return max(0, reader.committed([TopicPartition(topic, partition)], SECONDS)[0].offset)

    def publish(self, topic: str, partition: int, value: bytes) -> None:
        with self._writer() as writer:
            writer.produce(topic, value, partition=partition)

    def repeat(self, starts: Offsets) -> int:
        """Publish again all that came since `starts`, the newest first."""
        ends = self.ends(*{topic for topic, _ in starts})
        wanted = sum(ends.values()) - sum(starts.values())
        with self._reader() as reader:
            reader.assign([TopicPartition(*place, offset) for place, offset in starts.items()])
            found = reader.consume(wanted, SECONDS)
        with self._writer() as writer:
            for each in reversed(found):
                writer.produce(
                    each.topic() or "",
                    each.value(),
                    each.key(),
                    partition=each.partition() or 0,
                    headers=each.headers(),
                )
        return len(found)

    @contextmanager
    def _writer(self) -> Iterator[Producer]:
        producer = Producer({**self._connection, "log_level": 0})
        yield producer
        require(producer.flush(SECONDS) == 0, "Kafka did not take the campaign's messages")

    def _reader(self, group: str = "campaigns") -> closing[Consumer]:
        settings = {"group.id": group, "enable.auto.commit": False, "log_level": 0}
        return closing(Consumer({**self._connection, **settings}))
