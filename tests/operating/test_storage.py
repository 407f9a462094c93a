"""The database's growth and free space, from the orchestrator's metrics to `doctor`'s words."""

import re
import shutil

import pytest
from prometheus_client.parser import text_string_to_metric_families

from casewright_cli.operating import service_checks, storage_checks
from casewright_orchestrator import service
from tests.support.bench import Bench, eventually

GIB = 2**30


async def test_growth_is_the_mean_since_the_oldest_size_that_was_noted(admin_url, tmp_path):
    async with Bench(service, admin_url, {}, database_disk=str(tmp_path)).running() as bench:
        await eventually(lambda: bench.admin.rows("SELECT 1 FROM database_sizes"))
        await bench.admin.rows(
            "INSERT INTO database_sizes"
            " SELECT day - 4, at - interval '4 days', bytes - 4000000 FROM database_sizes"
        )
        families = text_string_to_metric_families((await bench.http.get("/metrics")).text)
    metrics = {sample.name: sample.value for family in families for sample in family.samples}
    assert metrics["casewright_database_growth_bytes_per_day"] == pytest.approx(1e6, rel=0.2)
    free = shutil.disk_usage(tmp_path).free
    assert metrics["casewright_database_free_bytes"] == pytest.approx(free, abs=GIB)


async def test_doctor_fails_a_database_that_nears_the_size_of_its_disk(admin_url):
    async with Bench(service, admin_url, {}, database_disk="100MiB").running() as bench:
        found = await service_checks.services({"orchestrator": str(bench.http.base_url)})
    (storage,) = [finding for finding in found if finding.check == "storage"]
    size, free = re.search(r"holds (\S+) MiB .* (\S+) MiB are free", storage.detail).groups()
    assert (storage.status, round(float(size) + float(free))) == ("failed", 100)


@pytest.mark.parametrize(
    ("growth", "free", "status", "says"),
    [
        (GIB, 10 * GIB, "warning", "about 10 days"),
        (GIB, 100 * GIB, "ok", "about 100 days"),
        (-GIB, GIB, "ok", "more than ten years"),
        (GIB, float("nan"), "ok", "CASEWRIGHT_DATABASE_DISK"),
    ],
)
def test_doctor_warns_a_month_before_the_disk_is_full(growth, free, status, says):
    measured = {"bytes": GIB, "growth_bytes_per_day": growth, "free_bytes": free}
    (found,) = storage_checks.storage({f"casewright_database_{k}": v for k, v in measured.items()})
    assert (found.status, says in found.detail) == (status, True)
