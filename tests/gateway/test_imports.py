import asyncio

from casewright_contracts.messages import CaseChanged
from casewright_contracts.values import sha256
from casewright_runtime.access import Role
from tests.gateway.library_pack import fees, loan, reminder
from tests.support.bench import TENANT


def counts(answer):
    return tuple(answer[name] for name in ("created", "changed", "unchanged", "removed"))


async def changes(gateway):
    return [(each.case_id, each.version) for each in await gateway.all_heard(CaseChanged)]


async def names(gateway):
    return [file["name"] for file in (await gateway.case())["files"]]


async def test_only_changed_data_raises_a_version_and_earlier_ones_are_kept(gateway):
    first = await gateway.load(loan("L-2"), loan("L-1", 7, title="Emma"), reminder("r", "L-1"))
    assert (first["pack"], first["case_ids"]) == ("library", ["L-2", "L-1"])
    assert (counts(first), first["warnings"]) == ((2, 0, 0, 0), ["Mind the gap."])
    assert (await gateway.case())["version"] == 7

    assert counts(await gateway.load(loan("L-1", 7, title="Emma"))) == (0, 0, 1, 0)
    assert counts(await gateway.load(loan("L-1", 7, title="Dune"))) == (0, 1, 0, 0)
    assert counts(await gateway.load(loan("L-1", 7, title="Dune"))) == (0, 0, 1, 0)
    await gateway.load(loan("L-1", 20, title="Dune"))

    assert await changes(gateway) == [("L-1", 8), ("L-1", 20)]
    history = await gateway.admin.rows("SELECT version, body FROM record_history ORDER BY 1")
    assert history == [(7, '{"title":"Emma"}'), (8, '{"title":"Dune"}')]


async def test_parts_raise_their_case_once_and_shared_records_raise_none(gateway):
    await gateway.load(loan("L-1", title="Emma"), loan("L-2"), reminder("r", "L-1"), fees("f"))
    shared = await gateway.load(fees("f", daily=2))
    assert (shared["shared_records_changed"], await changes(gateway)) == (1, [])

    await gateway.load(reminder("r", "L-1", n=2), reminder("s", "L-1"), scans={"L-1/a": b"a"})
    assert await changes(gateway) == [("L-1", 2)]
    assert (await gateway.case())["body"] == {"title": "Emma"}

    await gateway.load(reminder("r", "L-2", n=2))
    assert sorted(await changes(gateway)) == [("L-1", 2), ("L-1", 3), ("L-2", 2)]


async def test_a_version_never_goes_back_when_a_case_is_removed_and_returns(gateway):
    await gateway.load(loan("L-1", 3), loan("L-2"))
    await gateway.upload(b"note")
    assert counts(await gateway.load(loan("L-2"), replace=True)) == (0, 0, 1, 1)
    assert (await gateway.case())["code"] == "case_not_found"
    assert (await gateway.upload(b"more")).status_code == 404

    assert counts(await gateway.load(loan("L-1", 3))) == (1, 0, 0, 0)
    assert ((await gateway.case())["version"], await names(gateway)) == (6, [])
    assert await changes(gateway) == [("L-1", 4), ("L-1", 5)]


async def test_files_count_by_content_and_uploads_outlast_a_replace(gateway):
    scans = {"L-1/in/a.txt": b"a", "L-1/z-copy.txt": b"a", "L-1/empty": b"", "L-1/b": b"b"}
    await gateway.load(loan("L-1"), scans=scans)
    assert await names(gateway) == ["b", "empty", "in/a.txt"]

    added = await gateway.upload(b"new", name="../up/note.txt")
    assert added.json() == {"case_id": "L-1", "version": 2, "sha256": sha256(b"new")}
    assert (await gateway.upload(b"new", name="again.txt")).json()["version"] == 2
    assert (await gateway.upload(b"b")).json()["version"] == 2

    scans = {"L-1/in/a.txt": b"rescanned", "L-1/same": b"new", "L-1/renamed": b""}
    again = await gateway.load(loan("L-1"), scans=scans)
    assert again["files"]["same_name"] == [{"case_id": "L-1", "name": "in/a.txt"}]
    assert "The case keeps both" in again["warnings"][-1]
    assert await names(gateway) == ["b", "empty", "in/a.txt", "in/a.txt", "note.txt"]

    await gateway.load(loan("L-1"), replace=True)
    assert await names(gateway) == ["b", "note.txt"]
    assert await changes(gateway) == [("L-1", 2), ("L-1", 3), ("L-1", 4)]


async def test_uploads_at_the_same_time_each_get_a_version(gateway):
    await gateway.load(loan("2026/L 1"))
    answers = await asyncio.gather(*(gateway.upload(bytes([n]), "2026/L 1") for n in range(20)))
    assert sorted(answer.json()["version"] for answer in answers) == list(range(2, 22))


async def test_bad_imports_name_their_cause_and_store_nothing(gateway):
    async def code(answer):
        return (await answer).json()["code"]

    stranger = await gateway.post_folder({"other.csv": b"x"})
    assert stranger.status_code == 422
    assert "'library' expects a file loans.json." in stranger.json()["detail"]
    broken = await gateway.post_folder({"loans.json": b"["})
    assert broken.json()["problems"][0]["file"] == "loans.json"
    twice = b'[{"kind":"case","id":"L-1","body":{}},{"kind":"case","id":"L-1","body":{}}]'
    assert await code(gateway.post_folder({"loans.json": twice})) == "bad_input"
    assert await code(gateway.post_folder({"loans.json": b"[]"}, pack="nope")) == "unknown_pack"

    post, put, never = gateway.http.post, gateway.http.put, sha256(b"never sent")
    assert await code(put(f"/v1/files/{never}", content=b"other")) == "hash_mismatch"
    assert await code(post("/v1/imports", json={"files": {"loans.json": never}})) == "files_missing"
    assert await code(post("/v1/imports", content=b"\xff{")) == "invalid_request"
    assert await code(gateway.http.get("/v1/cases/a%00b")) == "invalid_request"
    assert await gateway.admin.rows("SELECT 1 FROM records") == []

    await gateway.load(loan("L-1"))
    assert await code(post("/v1/cases/L-1/documents", data={"file": "text"})) == "invalid_request"
    form = {"Content-Type": "multipart/form-data; boundary=x"}
    assert (await post("/v1/cases/L-1/documents", content=b"junk", headers=form)).status_code == 400
    assert (await gateway.http.get("/openapi.json")).status_code == 200


async def test_a_body_is_not_awaited_from_a_stranger_or_past_the_limit(gateway):
    async def status(target, key, length):
        reader, writer = await asyncio.open_connection("127.0.0.1", gateway.http.base_url.port)
        head = f"{target} HTTP/1.1\r\nHost: x\r\nX-API-Key: {key}\r\nContent-Length: {length}"
        writer.write(f"{head}\r\n\r\n".encode())
        line = await asyncio.wait_for(reader.readline(), 5)
        writer.close()
        return int(line.split()[1])

    put = f"PUT /v1/files/{sha256(b'')}"
    read_only = (await gateway.headers(TENANT, [Role.READ]))["X-API-Key"]
    for target in (put, "POST /v1/imports", "POST /v1/files/missing", "POST /v1/cases/1/documents"):
        assert await status(target, "wrong", 1_000_000) == 401
        assert await status(target, read_only, 1_000_000) == 403
    assert await status(put, gateway.http.headers["X-API-Key"], 100 * 2**20 + 1) == 413


async def test_tenants_see_nothing_of_each_other(gateway):
    other = await gateway.headers("tenant-b")
    await gateway.load(loan("L-1", keys=["ada"]), scans={"L-1/a": b"secret"})

    assert (await gateway.http.get("/v1/cases/L-1", headers=other)).status_code == 404
    assert (await gateway.upload(b"x", headers=other)).status_code == 404
    hashes = {"sha256": [sha256(b"secret")]}
    asked = await gateway.http.post("/v1/files/missing", json=hashes, headers=other)
    assert asked.json() == {"missing": hashes["sha256"]}
    assert (await gateway.read("open_case", tenant="tenant-b")).error.code == "case_not_found"
    found = await gateway.read("find", tenant="tenant-b", kind="case", value="ada")
    assert found.output["found"] == []

    await gateway.load(loan("L-9"), replace=True, headers=other)
    assert (await gateway.case())["version"] == 1


async def test_unstorable_values_and_the_longest_ids_are_stored(gateway):
    longest = "".join(chr(0x1F300 + n * 37 % 700) for n in range(200))
    key = "\x00" + "".join(sha256(str(n)) for n in range(200))
    record = loan(longest, keys=[key, key], text="a\x00\ud800", number=float("nan"), big=1e22)
    await gateway.load(record, scans={f"{longest}/a\x00": b"a"})

    case = await gateway.case(longest)
    assert case["body"] == {"text": "a\ufffd\ufffd", "number": None, "big": 1e22}
    assert case["files"][0]["name"] == "a\ufffd"
    found = await gateway.read("find", kind="case", value=key)
    assert [each["id"] for each in found.output["found"]] == [longest]
    assert counts(await gateway.load(record)) == (0, 0, 1, 0)


async def test_a_dry_run_stores_nothing_and_only_its_changes_are_applied(gateway):
    await gateway.load(loan("L-1", title="Emma"))
    wanted = loan("L-1", title="Dune"), loan("L-2")
    seen = await gateway.load(*wanted, scans={"L-2/a": b"a"}, dry_run=True)
    assert [(each["case_id"], each["change"]) for each in seen["cases"]] == [
        ("L-1", "changed"),
        ("L-2", "new"),
    ]
    assert ((await gateway.case())["body"], await changes(gateway)) == ({"title": "Emma"}, [])

    other = await gateway.post_folder({"loans.json": b"[]"}, expect=seen["digest"])
    assert other.json()["code"] == "changes_differ"
    applied = await gateway.load(*wanted, scans={"L-2/a": b"a"}, expect=seen["digest"])
    assert applied == seen | {"dry_run": False}
