"""What docker-compose.yml gives each container, checked without Docker."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
import yaml
from confluent_kafka import KafkaException, Producer
from typer.testing import CliRunner

from casewright_cli.command_line import build_app
from casewright_cli.operating.setup_settings import SetupSettings
from casewright_cli.servers.kafka import Kafka
from casewright_cli.servers.kafka_programs import class_path, find_java
from casewright_cli.servers.process import LOOPBACK, free_port
from casewright_cli.wiring import SERVICES, database_setting, read_settings

ROOT = Path(__file__).parents[2]
KAFKA_CONFIGS = "/opt/kafka/bin/kafka-configs.sh"
COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
CONTAINERS = COMPOSE["services"]
SETTINGS = {name: each.settings_type for name, each in SERVICES.items()} | {"setup": SetupSettings}


@pytest.fixture(scope="module")
def secrets():
    return json.loads(CliRunner().invoke(build_app(), ["secrets", "--json"]).stdout)


def environment(container, secrets):
    def substitute(match):
        name, operator, default = match.groups()
        if operator == "+":
            return default if secrets.get(name) else ""
        return secrets[name] if operator == "?" else secrets.get(name, default)

    return {
        name: re.sub(r"\$\{(\w+):([?+-])([^}]*)\}", substitute, str(value))
        for name, value in CONTAINERS[container]["environment"].items()
    }


@pytest.mark.parametrize("name", SETTINGS)
def test_the_environment_satisfies_the_settings_and_holds_nothing_else(name, secrets, monkeypatch):
    given = environment(name, secrets)
    for variable in [each for each in os.environ if each.startswith("CASEWRIGHT_")]:
        monkeypatch.delenv(variable)
    for variable, value in given.items():
        monkeypatch.setenv(variable, value)

    read_settings(SETTINGS[name])

    assert set(given) <= {f"CASEWRIGHT_{field.upper()}" for field in SETTINGS[name].model_fields}
    assert not any("$" in value for value in given.values())
    assert "env_file" not in CONTAINERS[name]


@pytest.mark.parametrize("name", SERVICES)
def test_a_service_holds_only_its_own_secrets(name, secrets):
    given, schema = environment(name, secrets), SERVICES[name].schema
    keys = {variable for variable in given if variable.startswith("CASEWRIGHT_KEY_")}
    passwords = {f"{schema.name.upper()}_PASSWORD"} if schema else set()

    held = {secret for secret, value in secrets.items() if value in " ".join(given.values())}

    assert CONTAINERS[name]["command"] == ["serve", name]
    assert held == keys | passwords | {"KAFKA_PASSWORD"}
    assert all(given[key] == secrets[key] for key in keys)


@pytest.mark.parametrize("name", [name for name, each in SERVICES.items() if each.schema])
def test_setup_creates_the_role_that_the_service_uses(name, secrets):
    variable = f"CASEWRIGHT_{database_setting(SERVICES[name].schema).upper()}"
    assert environment(name, secrets)[variable] == environment("setup", secrets)[variable]


def test_the_console_reaches_its_peers_and_shares_its_public_address_with_the_letters(secrets):
    public = "https://desk.example.com"
    env = secrets | {"CASEWRIGHT_APPROVAL_URL": public}
    console = environment("approval", env)
    for peer, url, key in (
        ("orchestrator", "CASEWRIGHT_API_URL", "CASEWRIGHT_KEY_APPROVALS"),
        ("tool-gateway", "CASEWRIGHT_GATEWAY_URL", "CASEWRIGHT_KEY_PROOF"),
    ):
        (published,) = CONTAINERS[peer]["ports"]
        assert console[url] == f"http://{peer}:{published.rpartition(':')[2]}"
        assert console[key] == environment(peer, env)[key]
    for each in (console, environment("orchestrator", env)):
        assert each["CASEWRIGHT_APPROVAL_URL"] == public


def test_ports_are_published_on_loopback_only():
    ports = [port for container in CONTAINERS.values() for port in container.get("ports", [])]
    assert ports
    assert all(port.startswith("127.0.0.1:") for port in ports)


def test_whatever_keeps_running_has_a_health_check():
    unchecked = {name for name, each in CONTAINERS.items() if "healthcheck" not in each}
    assert unchecked == {"setup", "kafka-login"}


def test_the_gateway_can_write_its_embedding_model_to_a_volume():
    dockerfile = (ROOT / "deploy/Dockerfile").read_text()
    (home,) = re.findall(r"--home-dir (\S+)", dockerfile)
    (owned,) = re.findall(r"install -d -o casewright -g casewright (.+)", dockerfile)
    mounted = dict(each.split(":") for each in CONTAINERS["tool-gateway"]["volumes"])

    assert f"{home}/.cache" in mounted.values()
    assert set(mounted.values()) <= set(owned.split())
    assert set(mounted) <= set(COMPOSE["volumes"])


def test_the_worker_knows_the_host_by_the_name_in_the_manual():
    manual = (ROOT / "docs/deployment.md").read_text()
    (host,) = re.findall(r"OPENAI_BASE_URL=http://([^:]+):", manual)
    assert f"{host}:host-gateway" in CONTAINERS["agent-worker"]["extra_hosts"]


class ComposeKafka(Kafka):
    """A real broker with the container's settings, moved to free ports of loopback."""

    def __init__(self, folder):
        super().__init__(folder)
        self.ports = {9092: self.port, 9093: self._controller_port}
        self.ports |= {9094: free_port(), 19092: free_port()}

    def moved(self, text):
        address = r"(?:kafka|127\.0\.0\.1)?:(\d{4,5})"
        return re.sub(address, lambda found: f"{LOOPBACK}:{self.ports[int(found[1])]}", text)

    def _listeners(self, controller):
        # As the image turns variables into properties.
        return {
            name[6:].lower().replace("___", "-").replace("_", "."): self.moved(str(value))
            for name, value in CONTAINERS["kafka"]["environment"].items()
            if name != "KAFKA_LOG_DIRS"
        }


def test_the_broker_needs_the_login_wherever_the_host_can_reach_it(tmp_path, secrets):
    listeners = CONTAINERS["kafka"]["environment"]["KAFKA_LISTENERS"]
    reachable = re.findall(rf"://(?!{LOOPBACK})[^:]*:(\d+)", listeners)
    given, java = environment("setup", secrets), find_java()
    login = {"security.protocol": "SASL_PLAINTEXT", "sasl.mechanism": "SCRAM-SHA-512"}
    login |= {f"sasl.{n}": given[f"CASEWRIGHT_KAFKA_{n.upper()}"] for n in ("username", "password")}
    tool = shlex.join([str(java), "-cp", str(class_path(java)), "kafka.admin.ConfigCommand"])
    *shell, script = CONTAINERS["kafka-login"]["entrypoint"]

    assert reachable == ["19092", "9092"]
    with ComposeKafka(tmp_path) as kafka:
        script = kafka.moved(script).replace("$$", "$").replace(KAFKA_CONFIGS, tool)
        subprocess.run([*shell, script], env=environment("kafka-login", secrets), check=True)
        for port in reachable:
            address = {"bootstrap.servers": kafka.moved(f":{port}"), "log_level": 0}
            assert Producer(address | login).list_topics(timeout=30).brokers
            with pytest.raises(KafkaException):
                Producer(address).list_topics(timeout=1)
