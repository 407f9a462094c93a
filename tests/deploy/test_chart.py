"""What the Helm chart renders, held to Kubernetes' schemas and to the code. No cluster is used."""

import json
import os
import re
import subprocess
from functools import cache
from importlib.metadata import version
from pathlib import Path

import kubernetes_validate
import pytest
import yaml
from typer.testing import CliRunner

from casewright_cli.command_line import build_app
from casewright_cli.operating.setup_settings import SetupSettings
from casewright_cli.servers.programs import conda_prefix
from casewright_cli.wiring import SERVICES, read_settings
from casewright_runtime.kafka.acls import grants, group_of
from casewright_runtime.kafka.connection import Brokers
from tests.deploy.secured import Authority

CHART = Path(__file__).parents[2] / "deploy" / "chart"
OLDEST_KUBERNETES = "1.30"
WITHOUT_SCHEMA = {"ScaledObject", "TriggerAuthentication"}

VARIANTS = {
    "example": "{}",
    "everything": """
        kafka: {login: certificate}
        agentPools: {evidence: slow, policy: slow}
        s3: {url: "https://s3.example.com:9000", bucket: cases, caSecret: s3-ca}
        image: {pullSecrets: [registry]}
        settings: {CASEWRIGHT_RETENTION_DAYS: 365}
        services:
          orchestrator:
            settings: {CASEWRIGHT_APPROVAL_SECONDS: 2000000, CASEWRIGHT_AUTOMATIC_RUNS: false}
          agent-worker:
            settings: {CASEWRIGHT_MODEL_OPTIONS: {"openai:small": {format: json}}}
            secretSettings: [CASEWRIGHT_OPENAI_API_KEY]
            nodeSelector: {pool: workers}
            podAnnotations: {team: desk}
          tool-gateway:
            settings: {CASEWRIGHT_MAIL_FROM: "$(GATEWAY_PASSWORD) <desk@example.com>"}
            volumes: [{name: tools, configMap: {name: tools}}]
            volumeMounts: [{name: tools, mountPath: /tools}]
    """,
    "least": """
        kafka: {login: none, tls: false, caSecret: ""}
        postgres: {sslmode: disable, caSecret: ""}
        autoscaling: {enabled: false}
        networkPolicy: {clients: [], monitoring: []}
    """,
}
PROTOCOLS = {"example": "SASL_SSL", "everything": "SSL", "least": None}
every_variant = pytest.mark.parametrize("variant", VARIANTS)


def helm(*arguments, values="{}"):
    program = conda_prefix("helm", "kubernetes-helm>=3.14", title="Helm") / "bin" / "helm"
    given = ["--values", CHART / "example-values.yaml", "--values", "-"]
    return subprocess.run(
        [program, *arguments, CHART, *given, "--kube-version", OLDEST_KUBERNETES],
        input=json.dumps(yaml.safe_load(values)),
        env=os.environ | {"KUBECONFIG": os.devnull},
        capture_output=True,
        text=True,
    )


@cache
def rendered(variant):
    done = helm("template", "desk", values=VARIANTS[variant])
    assert done.returncode == 0, done.stderr
    return [each for each in yaml.load_all(done.stdout, yaml.CSafeLoader) if each]


def named(variant, *kinds):
    found = [each for each in rendered(variant) if each["kind"] in kinds]
    return {each["metadata"]["name"].removeprefix("desk-"): each for each in found}


def pods(variant):
    found = named(variant, "Deployment", "Job")
    return {name: each["spec"]["template"]["spec"] for name, each in found.items()}


def user_of(component):
    return component.replace("agent-worker-", "agent-worker.")


@pytest.fixture(scope="module")
def secrets(tmp_path_factory):
    """The Secrets that docs/deployment.md tells an operator to make."""
    authority = Authority(tmp_path_factory.mktemp("authority"))
    made = {name: {"ca.crt": authority.file.read_text()} for name in ("postgres-ca", "kafka-ca")}
    made["s3-ca"] = made["kafka-ca"]
    made["casewright"] = json.loads(
        CliRunner().invoke(build_app(), ["secrets", "--json"]).stdout
    ) | {
        "CASEWRIGHT_SMTP_URL": "smtp://mail.example.com:587",
        "CASEWRIGHT_S3_ACCESS_KEY_ID": "the-key-id",
        "CASEWRIGHT_S3_SECRET_ACCESS_KEY": "the-bucket-key",
        "CASEWRIGHT_OPENAI_API_KEY": "the-model-key",
    }
    for user in {grant.user for grant in grants(["slow"])}:
        cert, key = (file.read_text() for file in authority.issue(user))
        made[f"casewright-{user}"] = {"password": f"of {user}", "tls.crt": cert, "tls.key": key}
    return made


@pytest.fixture
def start(secrets, tmp_path, monkeypatch):
    """Does for a pod what the kubelet would, and reads its settings as its command would."""

    def settings_of(pod):
        (container,) = pod["containers"]
        root = tmp_path / str(len(list(tmp_path.iterdir())))
        root.mkdir()
        volumes = {volume["name"]: volume for volume in pod["volumes"]}
        for mount in container["volumeMounts"]:
            source = volumes[mount["name"]].get("secret", {})
            for item in source.get("items", []):
                file = root / mount["mountPath"].lstrip("/") / item["path"]
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(secrets[source["secretName"]][item["key"]])
        env = {}
        for each in container["env"]:
            assert each["name"] not in env
            if source := each.get("valueFrom", {}).get("secretKeyRef"):
                value = secrets[source["name"]][source["key"]]
            else:
                value = re.sub(
                    r"\$\$|\$\((\w+)\)", lambda m: env[m[1]] if m[1] else "$", each["value"]
                )
            env[each["name"]] = value.replace("/etc/casewright", f"{root}/etc/casewright")
        kind = (
            SERVICES[container["args"][1]].settings_type if container["args"][1:] else SetupSettings
        )
        ours = {name for name in env if name.startswith("CASEWRIGHT_")}
        assert ours <= {f"CASEWRIGHT_{field.upper()}" for field in kind.model_fields}
        for name in [name for name in os.environ if name.startswith("CASEWRIGHT_")]:
            if name != "CASEWRIGHT_CACHE":
                monkeypatch.delenv(name)
        for name in ours:
            monkeypatch.setenv(name, env[name])
        return read_settings(kind)

    return settings_of


@every_variant
def test_the_chart_passes_helms_lint(variant):
    done = helm("lint", "--strict", values=VARIANTS[variant])
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("variant", ["everything", "least"])
def test_what_it_renders_fits_the_schemas_of_kubernetes(variant):
    for each in rendered(variant):
        if each["kind"] not in WITHOUT_SCHEMA:
            assert kubernetes_validate.validate(each, OLDEST_KUBERNETES, strict=True)


def test_the_schemas_refuse_a_misspelt_field():
    deployment = json.dumps(named("example", "Deployment")["approval"])
    misspelt = json.loads(deployment.replace("readinessProbe", "readynessProbe"))
    with pytest.raises(kubernetes_validate.ValidationError, match="readynessProbe"):
        kubernetes_validate.validate(misspelt, OLDEST_KUBERNETES, strict=True)


@every_variant
def test_each_container_accepts_its_settings(variant, start):
    assert set(pods(variant)) >= {*SERVICES, "setup"}
    setup = start(pods(variant)["setup"])
    for name, pod in pods(variant).items():
        settings = start(pod)
        security = Brokers.from_settings(settings).security
        assert security.get("security_protocol") == PROTOCOLS[variant]
        if variant == "example":
            login = security["sasl_plain_username"], security["sasl_plain_password"]
            assert login == (f"casewright-{name}", f"of {name}")
        for field, url in settings:
            if field.endswith("_database_url"):
                address, _, query = url.get_secret_value().partition("?")
                assert getattr(setup, field).get_secret_value().startswith(f"{address}?")
                if variant != "least":
                    assert Path(query.removeprefix("sslmode=verify-full&sslrootcert=")).is_file()


def test_values_reach_the_services_as_they_were_written(start):
    given = {name: start(pod) for name, pod in pods("everything").items()}
    orchestrator, gateway = given["orchestrator"], given["tool-gateway"]

    assert (orchestrator.approval_seconds, orchestrator.automatic_runs) == (2_000_000, False)
    assert orchestrator.agent_pools == given["setup"].agent_pools != {}
    assert (given["agent-worker"].pool, given["agent-worker-slow"].pool) == (None, "slow")
    assert list(given["agent-worker-slow"].model_options) == ["openai:small"]
    assert "$(GATEWAY_PASSWORD)" in str(gateway.mail_from)
    assert (gateway.s3_bucket, gateway.s3_ca_file.name) == ("cases", "ca.crt")
    assert {given[name].retention_days for name in SERVICES} == {365}
    for peer, url in (("orchestrator", "api_url"), ("tool-gateway", "gateway_url")):
        (port,) = named("everything", "Service")[peer]["spec"]["ports"]
        assert getattr(given["approval"], url) == f"http://desk-{peer}:{port['port']}"


@pytest.mark.parametrize("name", [*SERVICES, "agent-worker-slow"])
def test_a_service_holds_only_its_own_secrets(name):
    pod = pods("everything")[name]
    (container,) = pod["containers"]
    wiring = SERVICES[container["args"][1]]
    own = {f"CASEWRIGHT_{f.upper()}" for f in wiring.settings_type.model_fields if f[:4] == "key_"}
    own |= {
        f"{wiring.schema.name.upper()}_PASSWORD" if wiring.schema else "CASEWRIGHT_OPENAI_API_KEY"
    }
    if name == "tool-gateway":
        own |= {f"CASEWRIGHT_{n}" for n in ("SMTP_URL", "S3_ACCESS_KEY_ID", "S3_SECRET_ACCESS_KEY")}

    held = {e["valueFrom"]["secretKeyRef"]["key"] for e in container["env"] if "valueFrom" in e}
    mounted = {volume["secret"]["secretName"] for volume in pod["volumes"] if "secret" in volume}

    assert held == own
    assert {each for each in mounted if not each.endswith("-ca")} == {f"casewright-{user_of(name)}"}
    assert "envFrom" not in container


def test_every_pod_is_restricted():
    for pod in pods("everything").values():
        (container,) = pod["containers"]
        assert pod["securityContext"]["runAsNonRoot"] is True
        assert pod["securityContext"]["seccompProfile"] == {"type": "RuntimeDefault"}
        assert (pod["automountServiceAccountToken"], pod["enableServiceLinks"]) == (False, False)
        assert container["securityContext"] == {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        }
        assert container["image"].endswith(f":{version('casewright')}")


@pytest.mark.parametrize("name", SERVICES)
def test_the_probes_ask_routes_that_exist_on_the_port_that_listens(name, start):
    pod = pods("example")[name]
    (container,) = pod["containers"]
    routes = json.loads((CHART.parents[1] / f"docs/reference/openapi-{name}.json").read_text())
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    settings = start(pod)
    for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
        asked = container[probe]["httpGet"]
        assert asked["path"] in routes["paths"]
        assert (settings.host, settings.port) == ("0.0.0.0", ports[asked["port"]])


def test_the_migration_runs_before_the_services_and_after_its_network_policy():
    job, policy = (
        named("example", kind)["setup"]["metadata"]["annotations"]
        for kind in ("Job", "NetworkPolicy")
    )
    assert job["helm.sh/hook"] == policy["helm.sh/hook"] == "pre-install,pre-upgrade"
    assert int(policy["helm.sh/hook-weight"]) < int(job.get("helm.sh/hook-weight", 0))


def test_each_pod_reaches_only_the_ports_that_it_needs():
    policies, reached = named("everything", "NetworkPolicy"), {}
    for name, workload in named("everything", "Deployment", "Job").items():
        policy = policies[name]["spec"]
        labels = workload["spec"]["template"]["metadata"]["labels"]
        assert policy["podSelector"]["matchLabels"] == labels
        assert policy["policyTypes"] == ["Ingress", "Egress"]
        reached[name] = {port["port"] for rule in policy["egress"] for port in rule["ports"]}
    assert reached == {
        "setup": {53, 9093, 5432},
        "orchestrator": {53, 9093, 5432},
        "approval": {53, 9093, 5432, 8080},
        "tool-gateway": {53, 9093, 5432, 9000, 587, 443},
        "agent-worker": {53, 9093},
        "agent-worker-slow": {53, 9093},
    }


def test_every_pod_reaches_the_ports_that_the_brokers_advertise():
    done = helm("template", "desk", values="kafka: {advertisedPorts: [9093, 31001, 31002]}")
    rendering = yaml.load_all(done.stdout, yaml.CSafeLoader)
    policies = [each["spec"] for each in rendering if each and each["kind"] == "NetworkPolicy"]

    assert len(policies) == len(SERVICES) + 1, done.stderr
    for policy in policies:
        assert [9093, 31001, 31002] in [[p["port"] for p in r["ports"]] for r in policy["egress"]]


def test_with_no_clients_named_only_the_console_may_call_anything():
    policies = {name: each["spec"] for name, each in named("least", "NetworkPolicy").items()}
    console = [{"podSelector": policies["approval"]["podSelector"]}]
    callers = {name: rule["from"] for name, p in policies.items() for rule in p.get("ingress", [])}
    assert callers == {"orchestrator": console, "tool-gateway": console}


def test_each_service_scales_on_the_lag_of_what_it_reads():
    scalers, deployments = named("everything", "ScaledObject"), named("everything", "Deployment")
    assert scalers.keys() == deployments.keys()
    for name, scaler in scalers.items():
        user, spec = user_of(name), scaler["spec"]
        own = [g for g in grants(["slow"]) if (g.user, g.operation) == (user, "Read")]
        watched = {
            (t["metadata"]["consumerGroup"], t["metadata"]["topic"]) for t in spec["triggers"]
        }
        assert watched == {(group_of(user), g.name) for g in own if g.resource == "topic"}
        assert spec["scaleTargetRef"]["name"] == deployments[name]["metadata"]["name"]
        assert "replicas" not in deployments[name]["spec"]
    assert named("least", "Deployment")["approval"]["spec"]["replicas"] == 2


@pytest.mark.parametrize(
    ("variant", "parameters"),
    [("example", {"ca", "username", "password"}), ("everything", {"ca", "cert", "key"})],
)
def test_the_scaler_logs_in_with_entries_that_exist(variant, parameters, secrets):
    (own,) = named(variant, "Secret").values()
    (login,) = named(variant, "TriggerAuthentication").values()
    known = secrets | {own["metadata"]["name"]: own["stringData"]}
    found = {r["parameter"]: known[r["name"]][r["key"]] for r in login["spec"]["secretTargetRef"]}
    assert found.keys() == {"tls", "sasl", *parameters}
    assert found.get("password", "of scaler") == "of scaler"


@pytest.mark.parametrize(
    ("values", "says"),
    [
        ("image: {repository: ''}", "Set image.repository"),
        ("postgres: {caSecret: ''}", "Set postgres.caSecret"),
        ("kafka: {brokers: []}", "Set kafka.brokers"),
        ("kafka: {tls: false, caSecret: '', login: PLAIN}", "Set kafka.tls"),
        ("s3: {url: 'https://s3.example.com'}", "Set s3.bucket"),
        ("services: {aproval: {replicas: 3}}", "aproval"),
    ],
)
def test_values_that_cannot_work_are_refused_by_name(values, says):
    done = helm("template", "desk", values=values)
    assert done.returncode == 1
    assert says in done.stderr
