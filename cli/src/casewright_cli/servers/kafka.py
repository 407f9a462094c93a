"""Apache Kafka as one KRaft node on loopback."""

import base64
import secrets
import shutil
from pathlib import Path

from casewright_cli.servers.kafka_programs import class_path, find_java
from casewright_cli.servers.process import LOOPBACK, bare_environment, free_port, require_free_port
from casewright_cli.servers.server import Server, run_tool

SETTINGS = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.listener.names": "CONTROLLER",
    "auto.create.topics.enable": "false",
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 3000,
    "offsets.topic.num.partitions": 1,
    "offsets.topic.replication.factor": 1,
    "transaction.state.log.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "share.coordinator.state.topic.num.partitions": 1,
    "share.coordinator.state.topic.replication.factor": 1,
    "share.coordinator.state.topic.min.isr": 1,
    # After kill -9 the new broker is refused until the old one's session has run out.
    "broker.session.timeout.ms": 3000,
    "broker.heartbeat.interval.ms": 250,
    # The default of 128 MB would take a third of the heap.
    "log.cleaner.dedupe.buffer.size": 8 * 2**20,
    # Each partition's indexes are sparse files of this size, which a copy of the home fills in.
    "log.index.size.max.bytes": 2**20,
    "num.network.threads": 2,
    "num.io.threads": 4,
}
JVM_OPTIONS = (
    "-Xms64m",
    "-Xmx384m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:+ExitOnOutOfMemoryError",
    "-Djava.awt.headless=true",
    "-Djava.net.preferIPv4Stack=true",
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
    "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd'T'HH:mm:ss.SSSZ",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
    "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info",
)
# The port accepts connections well before the broker can serve them; this line follows both.
READY_LINE = "Kafka Server started"


class Kafka(Server):
    """Open to all, for tests and benchmarks. `up` runs `PrivateKafka`."""

    name = "kafka"

    def __init__(self, folder: Path, port: int = 0) -> None:
        super().__init__(folder)
        self.port = port or free_port()
        self._controller_port = free_port()

    @property
    def address(self) -> str:
        return f"{LOOPBACK}:{self.port}"

    def _launch(self) -> None:
        require_free_port(self.port, "Kafka")
        require_free_port(self._controller_port, "Kafka's controller")
        java = find_java()
        jvm: list[str | Path] = [java, *JVM_OPTIONS, "-cp", class_path(java)]
        if not (self.folder / "data").exists():
            self._format(jvm)
        self._spawn(
            [*jvm, "kafka.Kafka", self._write_settings("data")],
            cwd=self.folder,
            env=bare_environment(),
        )

    def _ready(self) -> bool:
        return self._child is not None and READY_LINE in self._child.log_tail(200)

    def _format(self, jvm: list[str | Path]) -> None:
        # Formatted under another name, so that an interrupted attempt is never taken for data.
        draft = self.folder / "data.new"
        shutil.rmtree(draft, ignore_errors=True)
        cluster_id = base64.urlsafe_b64encode(secrets.token_bytes(16)).decode().rstrip("=")
        options = [f"--cluster-id={cluster_id}", f"--config={self._write_settings(draft.name)}"]
        run_tool(
            [*jvm, "kafka.tools.StorageTool", "format", *options],
            failure=f"Cannot create Kafka's log in {self.folder}. Try another --home.",
            cwd=self.folder,
            env=bare_environment(),
        )
        draft.rename(self.folder / "data")

    def _write_settings(self, data_name: str) -> str:
        controller = f"{LOOPBACK}:{self._controller_port}"
        settings = SETTINGS | {
            # Relative, because Kafka would split a home's path at any comma in it.
            "log.dirs": data_name,
            # A static quorum is not stored with the data, so the ports may change between runs.
            "controller.quorum.voters": f"1@{controller}",
            **self._listeners(controller),
        }
        file = self.folder / "server.properties"
        file.touch()
        file.chmod(0o600)
        file.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        return file.name

    def _listeners(self, controller: str) -> dict[str, str]:
        return {"listeners": f"PLAINTEXT://{self.address},CONTROLLER://{controller}"}
