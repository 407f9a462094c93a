"""Jaeger keeps the latest 5,000 traces in memory.

It has no login, so every user of the machine can see them. It comes from conda-forge, whose build
predates OTLP, so spans reach it as Zipkin JSON.
"""

from contextlib import closing
from pathlib import Path

from casewright_cli.servers.process import LOOPBACK, free_port, require_free_port
from casewright_cli.servers.programs import conda_prefix
from casewright_cli.servers.server import Server

JAEGER_VERSION = "1.31"
TRACES_MAX = 5_000
# Sockets that cannot be turned off, and that would otherwise listen on every interface.
UNUSED_SOCKETS = (
    "collector.http-server.host-port",
    "http-server.host-port",
    "processor.jaeger-binary.server-host-port",
    "processor.jaeger-compact.server-host-port",
    "processor.zipkin-compact.server-host-port",
    "query.grpc-server.host-port",
)


class Jaeger(Server):
    name = "jaeger"

    def __init__(self, folder: Path, port: int = 0) -> None:
        super().__init__(folder)
        self.port = port or free_port()
        self._zipkin_port = free_port()

    @property
    def url(self) -> str:
        """The UI. `GET {url}/api/traces/ID` reads a trace."""
        return f"http://{LOOPBACK}:{self.port}"

    @property
    def zipkin_url(self) -> str:
        return f"http://{LOOPBACK}:{self._zipkin_port}/api/v2/spans"

    def _launch(self) -> None:
        require_free_port(self.port, "Jaeger")
        require_free_port(self._zipkin_port, "Jaeger's collector")
        prefix = conda_prefix(
            f"jaeger-{JAEGER_VERSION}", f"jaeger-all-in-one {JAEGER_VERSION}.*", title="Jaeger"
        )
        collector_port = free_port()
        ports = {flag: free_port() for flag in UNUSED_SOCKETS} | {
            "admin.http.host-port": free_port(),
            "query.http-server.host-port": self.port,
            "collector.zipkin.host-port": self._zipkin_port,
            "collector.grpc-server.host-port": collector_port,
            "reporter.grpc.host-port": collector_port,
        }
        flags = [f"--{flag}={LOOPBACK}:{port}" for flag, port in ports.items()]
        self._spawn(
            [prefix / "bin" / "jaeger-all-in-one", f"--memory.max-traces={TRACES_MAX}", *flags],
            # Nothing inherited: Jaeger reads any variable that is named like one of its flags.
            env={"JAEGER_DISABLED": "true"},
        )

    def _ready(self) -> bool:
        return _answers(self.port) and _answers(self._zipkin_port)


def _answers(port: int) -> bool:
    import http.client

    try:
        with closing(http.client.HTTPConnection(LOOPBACK, port, timeout=2)) as connection:
            connection.request("HEAD", "/")
            return connection.getresponse().status < 500
    except (OSError, http.client.HTTPException):
        return False
