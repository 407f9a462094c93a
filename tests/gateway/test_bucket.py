"""Files in a bucket, on a real S3 server."""

import asyncio
import io
import json
import socket
import zipfile
from contextlib import closing, suppress
from datetime import timedelta

import pytest

from casewright_cli.failure import BadUsage
from casewright_cli.operating import bucket_checks
from casewright_cli.servers.process import LOOPBACK, free_port
from casewright_cli.wiring import read_settings
from casewright_contracts.messages import FilesRead
from casewright_contracts.observations import FILES_UNREAD, OPEN_CASE
from casewright_contracts.values import sha256
from casewright_gateway.documents import reader_job
from casewright_gateway.documents.texts import Texts
from casewright_gateway.storage import objects
from casewright_gateway.storage.bucket import Bucket
from casewright_gateway.storage.failures import BucketOutage
from casewright_gateway.storage.settings import BucketSettings
from tests.end_to_end.outside import MISSING, Case, decision, write_desk
from tests.gateway.gateway import Gateway
from tests.gateway.library_pack import loan
from tests.operating import commands
from tests.support import specimens
from tests.support.bench import TENANT, eventually
from tests.support.databases import sql
from tests.support.s3 import BUCKET, S3, SECRET
from tests.support.whole import Whole, import_desk

NOTE, OLD = b"Returned with a torn cover.", b"Lent before there was a bucket."
NOTICE = specimens.text_pdf(["Overdue notice", "The book Emma was due on 3 March."])


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    with S3(tmp_path_factory.mktemp("s3")) as server:
        yield server


class Line:
    """The way to the server, which a test can cut."""

    def __init__(self, port):
        self._port = port
        self.is_cut = False
        self.refused = 0

    async def serve(self, *near):
        far = await asyncio.open_connection(LOOPBACK, self._port)
        await asyncio.gather(self._carry(near[0], far[1]), self._carry(far[0], near[1]))

    async def _carry(self, reader, writer):
        with closing(writer), suppress(OSError):
            while data := await reader.read(65536):
                if self.is_cut:
                    self.refused += 1
                    return
                writer.write(data)


@pytest.fixture
async def line(s3):
    line = Line(s3.port)
    with closing(await asyncio.start_server(line.serve, LOOPBACK, 0)) as server:
        line.url = f"http://{LOOPBACK}:{server.sockets[0].getsockname()[1]}"
        yield line


@pytest.fixture
def readers(monkeypatch):
    """Files wait in the queue while `held` is true."""
    claim = Texts.claim

    class Readers:
        held = True

    async def claim_unless_held(texts, *arguments):
        while Readers.held:
            await asyncio.sleep(0.02)
        return await claim(texts, *arguments)

    monkeypatch.setattr(Texts, "claim", claim_unless_held)
    monkeypatch.setattr(reader_job, "LEASE", timedelta(seconds=0.6))
    monkeypatch.setattr(reader_job, "DAMAGED_RETRY_AFTER", timedelta(seconds=0.3))
    return Readers


def gateway_on(admin_url, tmp_path, settings):
    return Gateway(admin_url, tmp_path, tool_seconds=20, file_readers=1, **settings)


def download(gateway, content, rest="", **options):
    return gateway.http.get(f"/v1/case-files/{sha256(content)}{rest}?case_id=L-1", **options)


def erase(gateway, case_id="L-1"):
    return gateway.http.post("/v1/erasures/records", json={"case_id": case_id})


def problem(answer):
    return answer.status_code, answer.json()["code"]


def holders(s3, settings, content):
    """The tenant of each object that has these bytes."""
    return sorted(k.split("/")[-2] for k, v in s3.objects(settings).items() if v == content)


async def test_replicas_share_the_bucket_tenants_do_not_and_older_files_stay(
    s3, admin_url, tmp_path, readers
):
    settings = s3.settings()
    async with gateway_on(admin_url, tmp_path, {}).running() as before:
        await before.load(loan("L-1"), loan("L-2"), scans={"L-1/old": OLD})
        async with (
            gateway_on(admin_url, tmp_path, settings).running() as one,
            gateway_on(admin_url, tmp_path, settings).running() as two,
        ):
            sent = [each.upload(c) for c in (NOTE, OLD, b"") for each in (one, two, one, two)]
            assert {answer.status_code for answer in await asyncio.gather(*sent)} == {200}
            for content in (NOTE, OLD, b""):
                assert (await download(two, content)).content == content
            in_database = await one.admin.rows("SELECT content FROM files")
            assert NOTE not in [row.content for row in in_database]
            assert holders(s3, settings, OLD) == []
            unset = await download(before, NOTE)
            assert unset.status_code == 503 and "CASEWRIGHT_S3_URL" in unset.text

            other = await one.headers("tenant-b")
            asked = {"sha256": [sha256(NOTE)]}
            unknown = await two.http.post("/v1/files/missing", json=asked, headers=other)
            assert unknown.json()["missing"] == [sha256(NOTE)]
            await one.load(loan("L-1"), headers=other)
            assert (await download(two, NOTE, headers=other)).status_code == 404
            await one.upload(NOTE, headers=other)
            await one.upload(b"", "L-2")

            assert (await erase(two)).status_code == 200
            assert holders(s3, settings, NOTE) == ["tenant-b"]
            assert holders(s3, settings, b"") == [TENANT]  # L-2 has it too.
            assert (await download(one, NOTE, headers=other)).content == NOTE
            assert await one.admin.rows("SELECT FROM loose_objects LIMIT 1") == []


async def test_an_outage_is_retryable_and_leaves_no_verdict_and_no_object(
    s3, line, admin_url, tmp_path, readers, monkeypatch
):
    settings = s3.settings(s3_url=line.url)
    monkeypatch.setattr(objects, "SWEEP_SECONDS", 0.1)
    async with gateway_on(admin_url, tmp_path, settings).running() as gateway:
        await gateway.load(loan("L-1"), scans={"L-1/notice.pdf": NOTICE})
        line.is_cut, readers.held = True, False
        await eventually(lambda: line.refused >= 2)
        answers = await asyncio.gather(
            gateway.upload(NOTE),
            download(gateway, NOTICE),
            gateway.post_folder({"loans.json": json.dumps((loan("L-1"),)).encode()}),
        )
        assert {(*problem(a), a.headers["Retry-After"]) for a in answers} == {
            (503, "unavailable", "2")
        }
        assert (await gateway.read(OPEN_CASE)).error.code == FILES_UNREAD
        assert len((await gateway.case())["files"]) == 1

        line.is_cut = False
        await gateway.expect(FilesRead, 30)
        assert "Emma" in (await download(gateway, NOTICE, "/pages/1/text")).text

        line.is_cut = True
        fault = (await gateway.read("look", sha256=sha256(NOTICE), number=1)).error
        assert (fault.code, fault.retryable) == ("files_unavailable", True)
        line.is_cut = False
        page = await download(gateway, NOTICE, "/pages/1")
        assert page.headers["content-type"] == "image/jpeg"

        # The upload that failed may have arrived all the same.
        (loose,) = await gateway.admin.rows("SELECT object_key FROM loose_objects")
        s3.client.put_object(Bucket=BUCKET, Key=loose.object_key, Body=NOTE)
        line.is_cut = True
        assert problem(await erase(gateway)) == (503, "unavailable")
        assert holders(s3, settings, NOTICE) == [TENANT]
        line.is_cut = False
        assert (await erase(gateway)).status_code == 200
        assert list(s3.objects(settings).values()) == [NOTE]
        await gateway.admin.rows("UPDATE loose_objects SET spared_until = now() - interval '1 s'")
        await eventually(lambda: not s3.keys(settings))


async def test_other_bytes_are_never_served_or_read_and_sending_the_file_mends_them(
    s3, admin_url, tmp_path, readers, monkeypatch
):
    settings = s3.settings()
    for name, value in commands.variables(settings).items():
        monkeypatch.setenv(name, value)
    async with gateway_on(admin_url, tmp_path, settings).running() as gateway:
        scans = {"L-1/a": NOTE, "L-1/b": OLD, "L-2/c": b"Sound."}
        await gateway.load(loan("L-1"), loan("L-2"), scans=scans)
        keys = {content: key for key, content in s3.objects(settings).items()}
        s3.client.put_object(Bucket=BUCKET, Key=keys[NOTE], Body=NOTE.upper())
        s3.client.delete_object(Bucket=BUCKET, Key=keys[OLD])
        readers.held = False

        assert (await gateway.expect(FilesRead, 30)).case_id == "L-2"
        for content in (NOTE, OLD):
            assert problem(await download(gateway, content)) == (500, "file_damaged")
        assert (await gateway.read(OPEN_CASE)).error.code == FILES_UNREAD
        (finding,) = await bucket_checks.bucket(gateway.url)
        assert (finding.status, finding.detail[-3:]) == ("failed", " 2.")

        await gateway.load(loan("L-1"), loan("L-2"), scans=scans)
        assert (await gateway.expect(FilesRead, 30)).case_id == "L-1"
        for content in (NOTE, OLD):
            assert (await download(gateway, content, "/pages/1/text")).json() == {
                "text": content.decode()
            }
        assert [each.status for each in await bucket_checks.bucket(gateway.url)] == ["ok"]
        await erase(gateway)
        assert list(s3.objects(settings).values()) == [b"Sound."]


async def test_an_upload_that_the_sweep_gave_up_on_is_not_acknowledged(
    s3, admin_url, tmp_path, monkeypatch
):
    settings, put = s3.settings(), Bucket.put

    async def slowly(bucket, key, content):
        await eventually(lambda: has_none("loose_objects"))
        await put(bucket, key, content)

    async def has_none(table):
        return not await gateway.admin.rows(f"SELECT 1 FROM {table}")

    monkeypatch.setattr(Bucket, "put", slowly)
    monkeypatch.setattr(objects, "SPARED_FOR", timedelta())
    monkeypatch.setattr(objects, "SWEEP_SECONDS", 0.05)
    async with gateway_on(admin_url, tmp_path, settings).running() as gateway:
        answer = await gateway.http.put(f"/v1/files/{sha256(NOTE)}", content=NOTE)
        assert problem(answer) == (503, "unavailable")
        assert await has_none("files")
        await eventually(lambda: not s3.keys(settings))


def test_a_desk_is_investigated_exported_examined_and_backed_up(s3, admin_url, tmp_path):
    settings = s3.settings()
    with Whole(admin_url, tmp_path / "mailbox", **settings).running() as whole:
        desk = whole.tenant(TENANT)
        import_desk(desk, write_desk(tmp_path / "desk", [Case("C-1", MISSING)]))
        sent = desk.call("POST", "gateway", "/v1/cases/C-1/documents", files={"file": ("n", NOTE)})
        sent.raise_for_status()
        assert decision(desk.ended(desk.investigate("C-1"))) == MISSING
        exported = desk.call("GET", "approval", "/v1/exports?case_id=C-1").content
    with zipfile.ZipFile(io.BytesIO(exported)) as archive:
        assert NOTE in [archive.read(name) for name in archive.namelist()]
    assert sql(admin_url, "SELECT FROM gateway.files WHERE content IS NOT NULL") == []

    stored = s3.objects(settings)
    env = {"CASEWRIGHT_ADMIN_DATABASE_URL": admin_url}
    (backup,) = commands.lines("backup", tmp_path / "backup", env=env)
    assert backup["files_in_bucket"] == len(stored) > 1

    for key in stored:
        s3.client.delete_object(Bucket=BUCKET, Key=key)
    with pytest.MonkeyPatch.context() as patch:
        assert "S3_URL is not set" in asyncio.run(bucket_checks.bucket(admin_url))[0].detail
        for name, value in commands.variables(settings).items():
            patch.setenv(name, value)
        assert "It lacks tests/" in asyncio.run(bucket_checks.bucket(admin_url))[0].detail


def test_doctor_names_what_is_wrong_with_the_bucket(s3, tmp_path):
    def examined(exit_code, **others):
        settings = s3.settings(**others)
        env = commands.variables(settings)
        found = commands.lines("doctor", "--home", tmp_path, env=env, exit_code=exit_code)
        assert s3.objects(settings) == {}
        assert settings["s3_secret_access_key"] not in str(found)
        return str([each for each in found if each["check"] == "bucket"])

    assert "read back and deleted" in examined(0)
    assert "Mend CASEWRIGHT_S3_SECRET" in examined(1, s3_secret_access_key="hunter2hunter2")
    assert "Mend CASEWRIGHT_S3_ACCESS_KEY_ID" in examined(1, s3_access_key_id="nobody")
    assert "Let the key put" in examined(1, s3_access_key_id="onlooker")
    assert "Start the server" in examined(1, s3_url=f"http://{LOOPBACK}:{free_port()}")
    s3.client.create_bucket(Bucket="keeping")
    s3.client.put_bucket_versioning(Bucket="keeping", VersioningConfiguration={"Status": "Enabled"})
    with closing(Bucket(BucketSettings(**s3.settings(s3_bucket="keeping")))) as bucket:
        assert "keeps old versions" in asyncio.run(bucket_checks._versions(bucket))[0].detail


async def test_only_the_named_server_is_asked_whatever_the_environment_says(s3, monkeypatch):
    decoy, asked, look_up = f"http://{LOOPBACK}:{free_port()}", set(), socket.getaddrinfo

    def only_the_server(host, port, *arguments, **options):
        asked.add((host, port))
        if (host, port) != (LOOPBACK, s3.port):
            raise socket.gaierror
        return look_up(host, port, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_the_server)
    for name in ("AWS_EC2_METADATA_DISABLED", "no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    for name in ("AWS_EC2_METADATA_SERVICE_ENDPOINT", "AWS_ENDPOINT_URL_S3", "http_proxy"):
        monkeypatch.setenv(name, decoy)
    for name, value in {
        "AWS_DEFAULTS_MODE": "auto",
        "AWS_PROFILE": "not-there",
        "AWS_SESSION_TOKEN": "of-another-key",
        "AWS_USE_FIPS_ENDPOINT": "true",
        "AWS_USE_DUALSTACK_ENDPOINT": "true",
    }.items():
        monkeypatch.setenv(name, value)
    with closing(Bucket(BucketSettings(**s3.settings()))) as bucket:
        await bucket.put("note", NOTE)
        assert await bucket.get("note", sha256(NOTE), len(NOTE)) == NOTE
    assert asked == {(LOOPBACK, s3.port)}


async def test_a_silent_server_and_an_absent_bucket_are_outages_not_missing_files(s3):
    with socket.create_server((LOOPBACK, 0)) as silent:
        url = f"http://{LOOPBACK}:{silent.getsockname()[1]}"
        for wrong, cause in (
            ({"s3_url": url, "s3_timeout_seconds": 0.1}, "Timeout"),
            ({"s3_bucket": "not-there"}, "NoSuchBucket"),
        ):
            with (
                closing(Bucket(BucketSettings(**s3.settings(**wrong)))) as bucket,
                pytest.raises(BucketOutage, match=cause),
            ):
                await bucket.get("note", sha256(NOTE), len(NOTE))


@pytest.mark.parametrize(
    ("wrong", "said"),
    [
        ({"s3_url": None}, "CASEWRIGHT_S3_URL too"),
        ({"s3_bucket": None}, "CASEWRIGHT_S3_BUCKET: .*set it"),
        ({"s3_access_key_id": None}, "CASEWRIGHT_S3_ACCESS_KEY_ID: .*set it"),
        ({"s3_secret_access_key": None}, "CASEWRIGHT_S3_SECRET_ACCESS_KEY: .*set it"),
        ({"s3_url": "s3://case-files"}, "CASEWRIGHT_S3_URL: .*write it as"),
        ({"s3_url": f"http://{LOOPBACK}/case-files"}, "with no bucket"),
        ({"s3_url": f"http://me:{SECRET}@{LOOPBACK}"}, "with no bucket or key"),
        ({"s3_url": "http://not a host"}, "CASEWRIGHT_S3_URL"),
        ({"s3_prefix": "../other"}, "CASEWRIGHT_S3_PREFIX"),
    ],
)
def test_nothing_that_is_left_out_is_guessed(s3, wrong, said):
    given = {name: value for name, value in s3.settings(**wrong).items() if value}
    with pytest.raises(BadUsage, match=said) as refusal:
        read_settings(BucketSettings, given)
    assert SECRET not in str(refusal.value)
