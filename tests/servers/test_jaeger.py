import time

import httpx2
import psutil

from casewright_cli.servers.jaeger import Jaeger
from casewright_cli.servers.process import wait_until


def test_a_span_sent_as_zipkin_json_can_be_read_and_all_sockets_are_on_loopback(tmp_path):
    span = {
        "traceId": "ab" * 16,
        "id": "cd" * 8,
        "name": "investigate",
        "timestamp": int(time.time() * 1e6),
        "duration": 1000,
        "localEndpoint": {"serviceName": "worker"},
    }
    with Jaeger(tmp_path) as jaeger, httpx2.Client(trust_env=False) as http:
        http.post(jaeger.zipkin_url, json=[span]).raise_for_status()

        trace_url = f"{jaeger.url}/api/traces/{span['traceId']}"
        assert wait_until(lambda: "investigate" in http.get(trace_url).text, 10)
        sockets = psutil.Process(jaeger.pid).net_connections()
        assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}
