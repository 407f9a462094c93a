"""Times `casewright investigate` on generated desks of several sizes, each in a new home.

.venv/bin/python benchmarks/desk.py 1000 10000
"""

import asyncio
import csv
import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import asyncpg
import psutil

from casewright_cli.packs import demo_folder
from casewright_cli.servers.postgres import Postgres

_BYTES = """
    SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables
    WHERE relname IN ('runs', 'ledger')
"""


def write_desk(folder: Path, size: int) -> None:
    """The bundled cases over and over, without their files. One in ten has a duplicate."""
    demo = demo_folder("claims")
    shutil.copy(demo / "policies.yaml", folder)
    with (demo / "cases.csv").open(encoding="utf-8") as file:
        models = list(csv.DictReader(file))
    with (folder / "cases.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(models[0]))
        writer.writeheader()
        for number in range(size):
            twin = number - (number % 20 == 1)
            changes = {"case_id": f"B-{number}", "insured_ref": f"REF {twin}"}
            writer.writerow(models[twin % len(models)] | changes)


def cpu_seconds() -> float:
    """Of the commands that have ended, each with its PostgreSQL."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


async def stored_bytes(url: str) -> int:
    connection = await asyncpg.connect(url)
    try:
        return int(await connection.fetchval(_BYTES))
    finally:
        await connection.close()


def measure(size: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as output:
        desk = Path(scratch, "desk")
        desk.mkdir()
        write_desk(desk, size)
        command = [Path(sys.executable).with_name("casewright"), "investigate", desk, "--json"]
        started, peak, used = time.monotonic(), 0, cpu_seconds()
        process = psutil.Popen([*command, "--home", Path(scratch, "home")], stdout=output)
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.1)
        seconds, used = time.monotonic() - started, cpu_seconds() - used
        with Postgres(Path(scratch, "home", "postgres")) as postgres:
            stored = asyncio.run(stored_bytes(postgres.url))
        output.seek(0)
        decided = sum(json.loads(line)["result"] is not None for line in output)
    if decided != size:
        raise subprocess.SubprocessError(f"only {decided} of {size} cases were decided")
    return {
        "cases": size,
        "seconds": round(seconds, 1),
        "cpu_seconds": round(used, 1),
        "kb_per_run": round(stored / size / 1000, 1),
        "peak_mb": peak // 2**20,
    }


if __name__ == "__main__":
    for argument in sys.argv[1:] or ["1000"]:
        print(json.dumps(measure(int(argument))), flush=True)
