"""What docker-compose.yml gives each container, checked without Docker."""

import json
import os
import re
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from casewright_cli.main import app
from casewright_cli.setup_settings import SetupSettings
from casewright_cli.wiring import SERVICES, database_setting, read_settings

COMPOSE = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())
CONTAINERS = COMPOSE["services"]
SETTINGS = {name: each.settings_type for name, each in SERVICES.items()} | {"setup": SetupSettings}


@pytest.fixture(scope="module")
def secrets():
    return json.loads(CliRunner().invoke(app, ["secrets", "--json"]).stdout)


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
    assert held == keys | passwords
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
    assert {name for name, each in CONTAINERS.items() if "healthcheck" not in each} == {"setup"}
