"""How long the console's list of cases takes to open over HTTP, with a few cases and with many.

.venv/bin/python benchmarks/case_list.py [COUNT]
"""

import asyncio
import statistics
import sys
import tempfile
import time
from pathlib import Path

import asyncpg
import httpx2
from console_queue import TIMES, one_real_approval, signed_in, stack

# Copies of one real case, each with an id, a name and a run of its own. A tenth need a person.
_COPY_RUNS = """
    INSERT INTO orchestrator.runs (
        run_id, tenant_id, request_id, case_id, status, phase, state, ledger_length, ledger_head,
        ledger_seal, created_at)
    SELECT 'run_' || n, tenant_id, 'r' || n, 'K-' || n, status, 'stopped', state, ledger_length,
        ledger_head, ledger_seal, created_at
    FROM orchestrator.runs, generate_series(1, $1) n
"""
_COPY_CASES = """
    INSERT INTO orchestrator.cases (
        tenant_id, case_id, run_id, chase, progress, reason, state, pack, name, words, assignee,
        triaged_run, team, can_wait, triage)
    SELECT tenant_id, 'K-' || n, 'run_' || n, chase, progress, 'concluded',
        CASE WHEN n % 10 = 0 THEN 'needs_person' ELSE state END, pack, 'Pat ' || md5(n::text),
        'k-' || n || ' pat ' || md5(n::text) || ' ' || words, CASE WHEN n % 50 = 0 THEN 'owner' END,
        'run_' || n, 'team' || n % 7, n % 300 > 0, json_build_object('team', 'team' || n % 7)
    FROM orchestrator.cases, generate_series(1, $1) n WHERE case_id = 'C-102'
"""


async def multiply(url: str, count: int) -> None:
    connection = await asyncpg.connect(url)
    try:
        for sql in (_COPY_RUNS, _COPY_CASES):
            await connection.execute(sql, count)
        await connection.execute("VACUUM ANALYZE orchestrator.cases, orchestrator.runs")
    finally:
        await connection.close()


def measure(name: str, browser: httpx2.Client, path: str, beside: float | None = None) -> float:
    times = []
    for _ in range(TIMES):
        start = time.perf_counter()
        page = browser.get(f"/console/{path}").raise_for_status()
        times.append((time.perf_counter() - start) * 1000)
    median, rows = statistics.median(times), page.text.count('class="ticke')
    print(f"{name:28} {rows:2} rows, median {median:4.0f} ms, slowest {max(times):4.0f} ms", end="")
    print(f", {median / beside:.1f} times the short list" if beside else "", flush=True)
    return median


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder, stack(Path(folder) / "home") as urls:
        browser, key = signed_in(urls, "full")
        one_real_approval(urls, browser, key)
        short = measure("the bundled cases", browser, "cases")
        asyncio.run(multiply(urls["database"], count))
        for name, path in {
            f"{count:,} cases": "cases",
            "one state": "cases?state=needs_person",
            "all teams' lists": "attention",
            "one team's list": "attention?team=team3",
            "one handler's": "cases?whose=mine",
            "a search for one case": f"cases?q=K-{count - 1}",
            "a search that finds nothing": "cases?q=nobody",
            "the overview": "overview",
        }.items():
            measure(name, browser, path, short)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
