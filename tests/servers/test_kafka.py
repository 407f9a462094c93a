import asyncio
import os
import signal

import psutil
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient, NewTopic

from casewright_cli.servers.kafka import Kafka
from casewright_cli.servers.process import wait_until


async def publish_to_new_topic(address: str, topic: str, value: bytes) -> None:
    admin = AIOKafkaAdminClient(bootstrap_servers=address)
    await admin.start()
    await admin.create_topics([NewTopic(topic, num_partitions=1, replication_factor=1)])
    await admin.close()
    async with AIOKafkaProducer(bootstrap_servers=address, acks="all") as producer:
        await producer.send_and_wait(topic, value)


async def first_message(address: str, topic: str) -> bytes:
    async with AIOKafkaConsumer(
        topic,
        bootstrap_servers=address,
        group_id="reader",
        auto_offset_reset="earliest",
        session_timeout_ms=3000,
        heartbeat_interval_ms=500,
    ) as consumer:
        return (await asyncio.wait_for(consumer.getone(), 30)).value


async def test_a_message_survives_kill_9_and_a_move_to_other_ports(tmp_path):
    folder = tmp_path / "a home, with a comma"
    with Kafka(folder) as first:
        await publish_to_new_topic(first.address, "cases", b"case-1")
        sockets = psutil.Process(first.pid).net_connections()
        assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}
        os.kill(first.pid, signal.SIGKILL)
        assert wait_until(lambda: not first.alive(), 10)

    with Kafka(folder) as second:
        assert second.address != first.address
        assert await first_message(second.address, "cases") == b"case-1"
