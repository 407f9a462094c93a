"""Times `casewright investigate` on generated desks of several sizes, each in a new home.

.venv/bin/python benchmarks/desk.py 1000 10000
"""

import csv
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from casewright_cli.packs import demo_folder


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


def measure(size: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as output:
        desk = Path(scratch, "desk")
        desk.mkdir()
        write_desk(desk, size)
        command = [Path(sys.executable).with_name("casewright"), "investigate", desk, "--json"]
        started, peak = time.monotonic(), 0
        process = psutil.Popen([*command, "--home", Path(scratch, "home")], stdout=output)
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.1)
        seconds = time.monotonic() - started
        output.seek(0)
        decided = sum(json.loads(line)["result"] is not None for line in output)
    if decided != size:
        raise subprocess.SubprocessError(f"only {decided} of {size} cases were decided")
    return {"cases": size, "seconds": round(seconds, 1), "peak_mb": peak // 2**20}


if __name__ == "__main__":
    for argument in sys.argv[1:] or ["1000"]:
        print(json.dumps(measure(int(argument))), flush=True)
