"""The services and commands on servers that insist on TLS, logins and ACLs."""

import asyncio
import os
import re

import pytest
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.errors import GroupAuthorizationFailedError, TopicAuthorizationFailedError
from confluent_kafka import admin as librdkafka
from typer.testing import CliRunner

from casewright_cli.command_line import build_app
from casewright_cli.failure import BadUsage
from casewright_cli.operating import server_checks
from casewright_cli.wiring import read_settings
from casewright_contracts import topics
from casewright_runtime.bus import Packet
from casewright_runtime.database import Database
from casewright_runtime.failures import Outage, SetupError
from casewright_runtime.kafka import acls
from casewright_runtime.kafka.bus import KafkaBus, create_topics
from casewright_runtime.kafka.connection import Brokers
from casewright_runtime.kafka.inspection import lag
from casewright_runtime.schema import ACCESS
from casewright_runtime.settings import KafkaSettings
from tests.deploy.secured import Authority, SecuredKafka, SecuredPostgres
from tests.end_to_end.outside import SERVICES, Shell, effects, http, until
from tests.end_to_end.production import Production

POOLS = {"CASEWRIGHT_AGENT_POOLS": "evidence=slow"}
APPROVALS, COMMANDS = "casewright.internal.approvals", "casewright.internal.tool-commands"


class Here(Shell):
    """Runs commands in this process, which saves each of them seconds of imports."""

    def run(self, *arguments, **env):
        env = dict.fromkeys(os.environ) | self.env | env
        done = CliRunner().invoke(
            build_app(), list(map(str, arguments)), env=env, catch_exceptions=False
        )
        assert done.exit_code == 0, done.stderr
        return done


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture(scope="module")
def stranger(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("stranger"))


@pytest.fixture(scope="module")
def database(tmp_path_factory, authority):
    with SecuredPostgres(tmp_path_factory.mktemp("postgres"), authority) as server:
        yield server


@pytest.fixture(scope="module")
def broker(tmp_path_factory, authority):
    """With the ACLs that the command applies, and no others."""
    with SecuredKafka(tmp_path_factory.mktemp("kafka"), authority) as server:
        server.add_users({grant.user for grant in acls.grants(["slow"])})
        shell = Here(tmp_path_factory.mktemp("administrator"))
        server.printed = shell.json("acls", "--apply", **server.settings("admin"), **POOLS)
        until(lambda: len(held_acls(server)) == len(server.printed), "the broker to have the ACLs")
        asyncio.run(create_topics(reach(server.settings("setup")), 2, 1, ["slow"]))
        yield server


class Secured(Production):
    def __init__(self, folder, broker):
        super().__init__(folder)
        self.shell = Here(folder)
        self.shell.env |= POOLS | {"CASEWRIGHT_EMBEDDING_MODEL": "none"}
        self._unused = {decision: cases[:1] for decision, cases in self._unused.items()}
        self._broker = broker

    def _set_up(self, admin_url, kafka):
        self.shell.env |= self._broker.settings("setup")
        super()._set_up(admin_url, self._broker.by_password)
        self.shell.env |= self._broker.settings("operator")

    def add(self, name, service, port, **env):
        super().add(name, service, port, **self._broker.settings(service), **env)


@pytest.fixture(scope="module")
def stack(tmp_path_factory, database, broker):
    secured = Secured(tmp_path_factory.mktemp("stack"), broker)
    with secured.running(database.url, broker.address):
        yield secured


def reach(variables):
    given = {k.removeprefix("CASEWRIGHT_").lower(): v for k, v in variables.items() if v}
    return Brokers.from_settings(read_settings(KafkaSettings, given))


def held_acls(broker):
    anything = librdkafka.AclBindingFilter(
        librdkafka.ResourceType.ANY,
        None,
        librdkafka.ResourcePatternType.ANY,
        None,
        None,
        librdkafka.AclOperation.ANY,
        librdkafka.AclPermissionType.ANY,
    )
    admin = broker.administrator()
    return admin.describe_acls(anything).result(60)


async def started(brokers, service="approval", pools=()):
    bus = KafkaBus(brokers, service, pools)
    try:
        await bus.start()
    finally:
        await bus.stop()


def test_the_broker_holds_exactly_the_acls_that_were_printed(broker):
    held = held_acls(broker)
    assert {(a.resource_pattern_type.name, a.permission_type.name) for a in held} == {
        ("LITERAL", "ALLOW")
    }
    assert sorted(
        (a.principal, a.operation.name.title().replace("_", ""), a.restype.name.lower(), a.name)
        for a in held
    ) == sorted(tuple(line.values()) for line in broker.printed)


def test_a_request_becomes_a_delivered_mail(stack, broker):
    case = stack.case()
    request = stack.request(case, "send_after_approval")

    stack.kafka.publish(request)
    stack.tenant.approve(stack.kafka.result(request))
    run = stack.kafka.final_result(request)

    assert (run["status"], effects(run)) == ("SUCCEEDED", ["delivered"])
    assert len(stack.mail.to(case)) == 1
    logs = "".join(stack.logs().values())
    assert "is up on port" in logs
    assert "denies" not in logs
    assert not [user for user, password in broker.passwords.items() if password in logs]


@pytest.mark.parametrize("service", SERVICES)
def test_a_service_measures_its_lag(stack, service):
    def lags():
        metrics = http.get(f"{stack._urls[service]}/metrics").text
        return re.findall(r"^casewright_consumer_lag\S+ (\S+)", metrics, re.MULTILINE)

    assert until(lambda: set(lags()) == {"0.0"}, "a lag of nothing")


def test_an_operator_reads_and_replays_a_dead_letter(stack):
    stack.kafka.publish(b"no request")
    code = stack.kafka.dead_letter(b"no request")["code"]

    (replayed,) = stack.shell.json("dead-letters", "replay", "--code", code)

    assert (replayed["topic"], replayed["state"]) == (topics.REQUESTS, "sent")


def test_the_doctor_is_content_with_what_one_service_may_see(stack, broker, tmp_path):
    own = ("KEY_APPROVAL_REQUESTS", "KEY_APPROVALS", "KEY_PROOF", "APPROVAL_DATABASE_URL")
    env = {f"CASEWRIGHT_{name}": stack.shell.env[f"CASEWRIGHT_{name}"] for name in own}

    found = Here(tmp_path).json("doctor", **env, **broker.settings("approval"))

    status = {each["check"]: each["status"] for each in found}
    assert (status["kafka"], status["database approval"]) == ("ok", "ok")


def test_a_backup_is_made_and_restored_over_tls(stack, database, tmp_path):
    shell, file = Here(tmp_path), tmp_path / "backup"
    shell.run("backup", file, **stack._admin)

    urls = {name: url for name, url in stack.shell.env.items() if name.endswith("DATABASE_URL")}
    source = stack._admin["CASEWRIGHT_ADMIN_DATABASE_URL"].partition("?")[0].rpartition("/")[2]
    urls = {
        name: url.replace(f"/{source}?", "/postgres?")
        for name, url in (urls | stack._admin).items()
    }
    shell.run(
        "restore", file, **urls, CASEWRIGHT_KEY_LEDGER=stack.shell.env["CASEWRIGHT_KEY_LEDGER"]
    )

    async def tenants():
        restored = Database(database.url, "access")
        try:
            return str(await restored.rows("SELECT * FROM tenants"))
        finally:
            await restored.close()

    assert stack.tenant_id in asyncio.run(tenants())


@pytest.mark.parametrize(
    ("user", "topic"),
    [
        ("agent-worker", COMMANDS),
        ("agent-worker", topics.PLAN_REQUESTS.name),
        ("tool-gateway", APPROVALS),
        ("orchestrator", APPROVALS),
        ("orchestrator", topics.REQUESTS),
        ("scaler", topics.REQUESTS),
        ("setup", topics.RESULTS),
    ],
)
async def test_a_user_cannot_write_where_it_has_no_business(broker, user, topic):
    async with AIOKafkaProducer(**reach(broker.settings(user)).options) as producer:
        with pytest.raises(TopicAuthorizationFailedError):
            await producer.send_and_wait(topic, b"{}")


@pytest.mark.parametrize(
    ("user", "topic"),
    [("approval", APPROVALS), ("agent-worker", topics.DEAD_LETTERS), ("scaler", COMMANDS)],
)
async def test_a_user_cannot_read_what_it_may_only_write_or_measure(broker, user, topic):
    async with AIOKafkaConsumer(**reach(broker.settings(user)).options) as consumer:
        consumer.assign([TopicPartition(topic, 0)])
        with pytest.raises(TopicAuthorizationFailedError):
            await asyncio.wait_for(consumer.getone(), 60)


async def test_only_its_own_user_and_the_scaler_may_look_at_a_group(broker):
    group, read = "casewright-tool-gateway", [COMMANDS]
    assert list(await lag(reach(broker.settings("scaler")), group, read)) == read
    with pytest.raises(Outage, match=r"denies this user a group.*casewright acls") as raised:
        await lag(reach(broker.settings("orchestrator")), group, read)
    assert isinstance(raised.value.__cause__, GroupAuthorizationFailedError)


async def test_a_service_can_neither_make_topics_nor_grant_itself_more(broker):
    worker = reach(broker.settings("agent-worker"))
    with pytest.raises(SetupError, match="does not let this user create"):
        await create_topics(worker, 1, 1)
    more = acls.Acl("agent-worker", "Write", "topic", APPROVALS)
    with pytest.raises(SetupError, match="does not let this user change ACLs"):
        await acls.apply(worker, [("User:casewright-agent-worker", more)])


async def test_a_denied_write_is_logged_once_with_its_fix(broker, caplog):
    bus = KafkaBus(reach(broker.settings("tool-gateway")), "tool-gateway")
    await bus.start()
    try:
        for _ in range(2):
            assert await bus.publish([Packet(COMMANDS, None, b"{}")]) == [False]
    finally:
        await bus.stop()
    assert caplog.text.count(f"denies this user writing to {COMMANDS}. Grant") == 1


async def test_a_denied_group_is_logged_with_its_fix(broker, caplog):
    bus = KafkaBus(reach(broker.settings("operator")), "intruder")
    consuming = asyncio.create_task(bus.consume([topics.DEAD_LETTERS], pytest.fail))
    try:
        says = "denies this user a group"
        await asyncio.to_thread(until, lambda: says in caplog.text, "the denial", 30)
    finally:
        consuming.cancel()
        await bus.stop()
    assert "casewright acls" in caplog.text


async def test_a_pool_has_a_user_of_its_own(broker):
    pooled = reach(broker.settings("agent-worker.slow"))
    await started(pooled, "agent-worker.slow", ["slow"])
    with pytest.raises(SetupError, match=r"plan-requests, or hides it.*casewright acls"):
        await started(pooled, "agent-worker")


async def test_a_client_certificate_is_a_login(broker, authority, stranger):
    def showing(issuer):
        cert, key = issuer.issue("casewright-approval")
        files = {"KAFKA_CA_FILE": authority.file, "KAFKA_CERT_FILE": cert, "KAFKA_KEY_FILE": key}
        return reach({"KAFKA": broker.by_certificate, **files})

    await started(showing(authority))
    with pytest.raises(SetupError, match="hides it from this user"):
        await started(showing(authority), "orchestrator")
    with pytest.raises(SetupError, match=r"hangs up.*CASEWRIGHT_KAFKA_CERT_FILE"):
        await started(showing(stranger))


@pytest.mark.parametrize(
    ("wrong", "says"),
    [
        ({"PASSWORD": "not-the-password"}, "refuses the user casewright-approval or its password"),
        ({"PASSWORD": "not-the-password", "SASL": "PLAIN"}, "or its password, by PLAIN"),
        ({"SASL": "SCRAM-SHA-256"}, "offers no login by SCRAM-SHA-256"),
        ({"CA_FILE": "{stranger}"}, "is not trusted.*CASEWRIGHT_KAFKA_CA_FILE"),
        ({"CA_FILE": "", "TLS": "true"}, "is not trusted.*CASEWRIGHT_KAFKA_CA_FILE"),
        ({"": "localhost:{port}"}, "is not trusted: Hostname mismatch"),
        ({"CA_FILE": ""}, "hangs up on a SASL_PLAINTEXT client"),
        ({"USERNAME": "", "PASSWORD": ""}, "hangs up on a SSL client"),
        ({"": "{plain}"}, "hangs up on a SASL_SSL client"),
    ],
)
async def test_a_failed_connection_names_its_cause_and_no_secret(
    broker, stranger, wrong, says, caplog
):
    caplog.set_level("DEBUG", "casewright")
    known = {"stranger": stranger.file, "plain": broker.address}
    known["port"] = broker.by_password.partition(":")[2]
    given = broker.settings("approval")
    given |= {f"CASEWRIGHT_KAFKA_{k}".rstrip("_"): v.format(**known) for k, v in wrong.items()}
    brokers = reach(given)

    with pytest.raises(SetupError, match=says) as raised:
        await started(brokers)
    (finding,) = await server_checks.kafka(brokers, [])

    assert f"{finding.detail} {finding.fix}" == str(raised.value)
    shown = f"{raised.value} {brokers!r} {caplog.text}"
    assert (given["CASEWRIGHT_KAFKA_PASSWORD"] or "none given") not in shown


def test_a_command_with_a_wrong_password_says_so_and_nothing_else(broker, tmp_path):
    given = broker.settings("admin") | {"CASEWRIGHT_KAFKA_PASSWORD": "not-the-password"}
    done = Shell(tmp_path).run("acls", "--apply", "--json", exit_code=1, **given)
    assert done.stdout == ""
    assert done.stderr.startswith(f"Kafka at {broker.by_password} refuses the user")
    assert "not-the-password" not in done.stderr


def test_a_plain_password_without_tls_goes_only_to_this_machine():
    login = {"kafka_username": "desk", "kafka_password": "hunter2", "kafka_sasl": "PLAIN"}
    read_settings(KafkaSettings, login | {"kafka": "127.0.0.1:1,localhost:2,[::1]:3"})
    with pytest.raises(BadUsage, match=r"KAFKA_SASL: .*KAFKA_TLS"):
        read_settings(KafkaSettings, login | {"kafka": "127.0.0.1:1,kafka.example:2"})


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ({"USERNAME": "desk"}, "KAFKA_PASSWORD: .*set both"),
        ({"PASSWORD": "hunter2"}, "KAFKA_PASSWORD: .*set both"),
        ({"SASL": "GSSAPI"}, "KAFKA_SASL: .*SCRAM-SHA-512"),
        ({"CA_FILE": "{cert}.missing"}, "KAFKA_CA_FILE: .*file"),
        ({"CA_FILE": __file__}, "KAFKA_CA_FILE: .*PEM"),
        ({"KEY_FILE": "{key}"}, "KAFKA_CERT_FILE: .*set it too"),
        ({"CERT_FILE": "{cert}"}, "KAFKA_CERT_FILE: .*KAFKA_KEY_FILE"),
        ({"CERT_FILE": "{cert}", "KEY_FILE": "{other}"}, "KAFKA_CERT_FILE: .*KAFKA_KEY_FILE"),
    ],
)
def test_settings_that_cannot_work_are_refused_by_name(authority, given, says):
    (cert, key), (_, other) = authority.issue("one"), authority.issue("other")
    with pytest.raises(BadUsage, match=says) as raised:
        reach({f"KAFKA_{k}": v.format(cert=cert, key=key, other=other) for k, v in given.items()})
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("host", "query", "says"),
    [
        ("127.0.0.1", "sslmode=verify-full&sslrootcert={stranger}", "certificate is not trusted"),
        ("localhost", "sslmode=verify-full&sslrootcert={ca}", "not trusted: Hostname mismatch"),
        ("127.0.0.1", "sslmode=verify-full&sslrootcert={ca}.missing", "not a readable PEM file"),
        ("127.0.0.1", "sslmode=verify-full", "has no sslrootcert"),
        ("127.0.0.1", "sslmode=disable", "without TLS"),
    ],
)
async def test_postgres_is_not_used_unless_its_certificate_is_right(
    database, authority, stranger, host, query, says, monkeypatch, tmp_path
):
    monkeypatch.setenv("HOME", str(tmp_path))
    url = database.url.partition("?")[0].replace("127.0.0.1", host)
    url += "?" + query.format(ca=authority.file, stranger=stranger.file)

    (finding,) = await server_checks.database(url, "the URL", ACCESS)

    assert (finding.status, says in finding.detail) == ("failed", True), finding
    connected = Database(url, "access")
    with pytest.raises(Outage, match=says):
        await connected.rows("SELECT 1")
    await connected.close()


async def test_sslrootcert_system_trusts_the_systems_cas_and_no_others(
    database, authority, stranger, monkeypatch
):
    connected = Database(database.url.partition("?")[0] + "?sslrootcert=system", "access")
    monkeypatch.setenv("SSL_CERT_FILE", str(stranger.file))
    with pytest.raises(Outage, match="not trusted"):
        await connected.rows("SELECT 1")
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.file))
    assert await connected.rows("SELECT 1") == [(1,)]
    await connected.close()


async def test_a_postgres_without_tls_is_not_used_in_plain_text_instead(postgres, authority):
    url = f"{postgres}?sslmode=verify-full&sslrootcert={authority.file}"
    (finding,) = await server_checks.database(url, "the URL", ACCESS)
    assert "offers no TLS" in finding.detail
