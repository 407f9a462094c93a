"""How long the console's queue takes to open over HTTP, empty and with many approvals waiting.

.venv/bin/python benchmarks/console_queue.py [COUNT]
"""

import asyncio
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

import asyncpg
import httpx2

from casewright.client import Client
from casewright_cli.desks.upload import upload_desk
from casewright_cli.stack.admin import ask_access
from casewright_runtime.roles import Role

TIMES = 20

# Copies of one real approval, each with a case, recipient, risk and deadline of its own.
_COPY = """
    INSERT INTO approval.approvals (
        approval_id, tenant_id, run_id, status, case_id, digest, action, result, requested_by,
        requested_at, expires_at, asked_until, escalates_at, type, channel, risk)
    SELECT 'apr_' || n, tenant_id, 'run_' || n, status, 'K-' || n, digest,
        regexp_replace(replace(replace(action, case_id, 'K-' || n),
            '"risk":"low"', '"risk":"' || its.risk || '"'), '"to":"', '"to":"' || n || '.'),
        result, requested_by, requested_at, its.deadline, its.deadline,
        CASE WHEN n % 5000 = 0 THEN now() END, type, channel, its.risk
    FROM approval.approvals, generate_series(1, $1) n, LATERAL (SELECT
        CASE WHEN n % 50 = 0 THEN 'high' WHEN n % 10 = 0 THEN 'medium' ELSE 'low' END AS risk,
        now() + interval '1 day' + (n * 7919 % 250000) * interval '1 second' AS deadline) its
"""
_DEEP = "SELECT approval_id FROM approval.approvals ORDER BY expires_at DESC OFFSET 100 LIMIT 1"


@contextmanager
def stack(home: Path) -> Iterator[dict[str, str]]:
    command = [Path(sys.executable).with_name("casewright"), "up", "--embedded", "--port", "0"]
    with subprocess.Popen([*command, "--home", home], stdout=subprocess.DEVNULL) as up:
        try:
            while not (home / "endpoints.json").exists():
                if up.poll() is not None:
                    raise SystemExit("The stack did not start.")
                time.sleep(0.2)
            yield json.loads((home / "endpoints.json").read_text())
        finally:
            up.terminate()


def signed_in(urls: dict[str, str], tenant_id: str) -> tuple[httpx2.Client, str]:
    _, key = ask_access(urls["database"], lambda a: a.create_key(tenant_id, "bench", list(Role)))
    browser = httpx2.Client(base_url=urls["approval"], trust_env=False, timeout=60)
    link = browser.post("/v1/sign-in-links", json={}, headers={"X-API-Key": key}).json()["url"]
    browser.post("/console/sign-in/link", data={"token": link.rpartition("/")[2]})
    return browser, key


def one_real_approval(urls: dict[str, str], browser: httpx2.Client, key: str) -> None:
    with Client(urls["api"], key) as client:
        upload_desk(client, Path(str(files("casewright_claims") / "demo")), replace=False)
    browser.post(
        f"{urls['api']}/v1/cases/C-102/investigations",
        headers={"X-API-Key": key, "Idempotency-Key": "bench"},
        json={"notification_action": "send_after_approval"},
    ).raise_for_status()
    for _ in range(300):
        if "One action waits" in browser.get("/console/queue").text:
            return
        time.sleep(0.2)
    raise SystemExit("The demo's case C-102 gave no approval.")


async def multiply(url: str, count: int) -> str:
    """Gives an approval near the queue's end."""
    connection = await asyncpg.connect(url)
    try:
        await connection.execute(_COPY, count - 1)
        return str(await connection.fetchval(_DEEP))
    finally:
        await connection.close()


async def vacuum(url: str) -> None:
    connection = await asyncpg.connect(url)
    try:
        await connection.execute("VACUUM ANALYZE approval.approvals")
    finally:
        await connection.close()


def measure(name: str, browser: httpx2.Client, **query: str) -> None:
    times = []
    for _ in range(TIMES):
        start = time.perf_counter()
        page = browser.get("/console/queue", params=query).raise_for_status()
        times.append((time.perf_counter() - start) * 1000)
    rows = page.text.count('class="open ')
    print(f"{name:28} {rows:2} rows, median {statistics.median(times):4.0f} ms", end=", ")
    print(f"slowest {max(times):4.0f} ms", flush=True)


def measure_views(browser: httpx2.Client, count: int, deep: str) -> None:
    measure(f"{count:,} waiting", browser)
    measure("by risk", browser, order="risk")
    measure("high risk only", browser, risk="high")
    measure("escalated only", browser, escalated="true")
    measure("a search for one case", browser, q=f"K-{count - 1}")
    measure("a search that finds nothing", browser, q="no such thing")
    measure("a page near the end", browser, after=deep)


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder, stack(Path(folder) / "home") as urls:
        (empty, _), (full, key) = signed_in(urls, "empty"), signed_in(urls, "full")
        one_real_approval(urls, full, key)
        measure("an empty queue", empty)
        deep = asyncio.run(multiply(urls["database"], count))
        print("Straight after all arrived at once:")
        measure_views(full, count, deep)
        asyncio.run(vacuum(urls["database"]))
        print("After a vacuum, which PostgreSQL starts by itself within a minute:")
        measure_views(full, count, deep)


if __name__ == "__main__":
    wanted = int(sys.argv[1]) if sys.argv[1:] else 100_000
    if wanted <= 100:
        raise SystemExit("Give a count above 100.")
    main(wanted)
