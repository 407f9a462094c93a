"""`doctor`'s checks of running services, by the routes that need no key."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

import httpx2
from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.samples import Sample

from casewright_cli.operating import findings, storage_checks
from casewright_cli.operating.findings import Diagnosis
from casewright_runtime.clock import now

_WORRIES = {
    "casewright_steps_overdue": ("Steps overdue", "Check the worker and the gateway."),
    "casewright_effects_unknown": (
        "Runs with an unknown effect",
        "Find out whether it arrived, then `casewright runs resume RUN --outcome …`.",
    ),
    "casewright_effects_waiting_for_setup": (
        "Effects that a fault of the set-up holds back",
        "The gateway's log names it, and so does `casewright runs show`.",
    ),
    "casewright_mailboxes_failing": (
        "Mailboxes that are down or refuse the login",
        "The console's Mail page names the cause. Their mail is taken once they answer.",
    ),
    "casewright_mail_unmatched": ("Mails that wait for their case", "See the console's Mail page."),
    "casewright_restores_unreconciled": ("Restores not reconciled", "Run `casewright reconcile`."),
    "casewright_emergency_stops": (
        "Emergency stops that hold effects back",
        "See `casewright controls list`, and end one with `casewright controls lift stop`.",
    ),
    "casewright_messages_parked_total": ("Messages parked", "See `casewright dead-letters list`."),
}


async def services(urls: Mapping[str, str]) -> list[Diagnosis]:
    looks = await asyncio.gather(*(_service(name, url) for name, url in urls.items()))
    found = [finding for each, _ in looks for finding in each]
    metrics = {sample.name: sample.value for _, samples in looks for sample in samples}
    found += storage_checks.storage(metrics)
    return found + _keys({name: samples for name, (_, samples) in zip(urls, looks, strict=True)})


async def _service(name: str, url: str) -> tuple[list[Diagnosis], list[Sample]]:
    check = f"service {name}"
    try:
        local = urlsplit(url).hostname in ("127.0.0.1", "localhost")
        async with httpx2.AsyncClient(base_url=url, timeout=20, trust_env=not local) as http:
            ready = await http.get("/readyz")
            heard_at = now()
            metrics = await http.get("/metrics")
        cause = None if ready.json()["status"] == "ok" else ready.json()["detail"]
        families = text_string_to_metric_families(metrics.text if metrics.is_success else "")
        samples = [sample for family in families for sample in family.samples]
        date = ready.headers.get("date")
        ahead = (parsedate_to_datetime(date) - heard_at).total_seconds() if date else 0
    except (httpx2.HTTPError, httpx2.InvalidURL):
        fix = "Start it. If it does not stay up, its log names the cause."
        return [Diagnosis(check, "failed", f"Nothing answers at {shown(url)}.", fix)], []
    except (ValueError, KeyError, TypeError):
        detail = f"What answers at {shown(url)} is not casewright."
        return [Diagnosis(check, "failed", detail, "Mend the URL, or the proxy before it.")], []
    found = findings.clock(name, ahead)
    if cause:
        found.append(
            Diagnosis(check, "failed", f"Not ready: {cause}", "Mend what it cannot reach.")
        )
    else:
        found.append(Diagnosis(check, "ok", "It is ready."))
    for metric, (what, fix) in _WORRIES.items():
        if (count := sum(sample.value for sample in samples if sample.name == metric)) > 0:
            found.append(Diagnosis(check, "warning", f"{what}: {count:.0f}.", fix))
    return found, samples


def shown(url: str) -> str:
    """Without a user and a password."""
    scheme, separator, rest = url.partition("://")
    return scheme + separator + rest.rpartition("@")[2] if separator else url.rpartition("@")[2]


def _keys(samples: Mapping[str, list[Sample]]) -> list[Diagnosis]:
    """Whatever one holder of a key signs with, every other must be able to verify."""
    held: dict[str, dict[str, dict[tuple[str, str], float]]] = defaultdict(dict)
    for name, own in samples.items():
        for sample in (each for each in own if each.name == "casewright_key_signs"):
            key = sample.labels["key_id"], sample.labels["fingerprint"]
            held[sample.labels["setting"]].setdefault(name, {})[key] = sample.value
    found = [
        Diagnosis(
            "keys",
            "failed",
            f"{other} lacks the CASEWRIGHT_{setting.upper()} ({key[0]}) that {name} signs with.",
            "Give both the same keys, restart them, and replay the dead letters.",
        )
        for setting, holders in held.items()
        for name, keys in holders.items()
        for key in (key for key, signs in keys.items() if signs)
        for other in holders
        if key not in holders[other]
    ]
    if shared := sum(len(holders) > 1 for holders in held.values()):
        return found or [Diagnosis("keys", "ok", f"The services agree on {shared} shared keys.")]
    return [Diagnosis("keys", "skipped", "No two services that share a key gave their metrics.")]
