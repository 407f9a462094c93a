import socket

import pytest

pytest_plugins = ["casewright_testing.fixtures"]


@pytest.fixture(scope="session")
def receiver_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@pytest.fixture(scope="session")
def casewright_settings(receiver_port):
    return {
        "CASEWRIGHT_APPROVAL_WEBHOOK_URL": f"http://127.0.0.1:{receiver_port}/approvals",
        "CASEWRIGHT_QUIET_SECONDS": "0.2",
    }
