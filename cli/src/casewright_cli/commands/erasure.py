"""`erase` and `retention`: removing a case's personal data, and shrinking what is old."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Annotated

import typer

from casewright.client import Client, Service
from casewright.errors import CasewrightError, InvalidRequest, NotFound
from casewright_cli.commands.client_options import ClientOptions, with_client_options
from casewright_cli.failure import BadUsage, Failure
from casewright_cli.stack.home import Home
from casewright_cli.views.output import print_json, say
from casewright_contracts.values import Json, clean_text

retention = typer.Typer(help="Shrink old runs, approvals and intents.", no_args_is_help=True)

Yes = Annotated[bool, typer.Option("--yes", help="Do not ask for confirmation.")]

_RETIRED: dict[str, Service] = {"runs": "api", "approvals": "approval", "intents": "gateway"}


@with_client_options
def erase(options: ClientOptions, case_id: str, yes: Yes = False) -> None:
    """Remove a case's personal data from every service, for good. Needs the role admin.

    It ends by saying what remains, and until when (`remains` in --json). Over
    HTTP, post the `case_id` to `/v1/erasures/runs`, `/v1/erasures/records` and
    `/v1/erasures/runs` once more, and then, with that answer's `run_ids`, to
    `/v1/erasures/approvals`.
    """
    case = {"case_id": clean_text(case_id)}
    _confirm(f"Erase {case['case_id']} with its files, runs and approvals", yes)
    with options.connect("to_read") as client:
        first = client.call("POST", "api", "/v1/erasures/runs", json=case)
        with _resumable():
            records = _erase_records(client, case, has_runs=bool(first["run_ids"]))
            # A run that began meanwhile may have read the records. No later one can.
            second = client.call("POST", "api", "/v1/erasures/runs", json=case)
            body = {**case, "run_ids": second["run_ids"]}
            approvals = client.call("POST", "approval", "/v1/erasures/approvals", json=body)
        kafka = _kafka_copies(client, options)
    runs = {
        "runs": first["erased"] + second["erased"],
        "cancelled": first["cancelled"] + second["cancelled"],
    }
    also_in = records.pop("address_also_in", [])
    counts = {**runs, **records, **approvals}
    remains = [*kafka, *_other_copies(also_in)]
    if options.as_json:
        print_json([{**case, **counts, **({"remains": remains} if any(counts.values()) else {})}])
    elif any(counts.values()):
        say(f"Erased {case['case_id']}. {_in_words(counts)}.")
        say("Take it out of your own folder too, or the next import brings it back.")
        say("What remains (docs/audit.md has the whole list):")
        for each in remains:
            say(f"- {each}")
    else:
        say(f"Nothing was left of {case['case_id']}.")


def _kafka_copies(client: Client, options: ClientOptions) -> list[str]:
    try:
        copies = client.call("GET", "api", "/v1/erasures/copies")["kafka"]
    except CasewrightError:
        return ["Messages in Kafka, until its retention ends. It did not say when that is."]
    if not copies and not options.url and (Home(options.home).path / "kafka").exists():
        return [
            "Messages in this home's Kafka, which deletes them only while `up` runs: "
            "once they are 8 days old at the latest."
        ]
    return [_kafka_copy(**copy) for copy in copies]


def _kafka_copy(topic: str, until: str | None, usually_until: str | None, **_: object) -> str:
    limit = f"until {_time(until)} at the latest" if until else "with no limit that Kafka names"
    if usually_until:
        limit = f"until about {_time(usually_until)} if the services keep running, else {limit}"
    return f"Messages in Kafka's {topic}, {limit}."


def _time(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def _other_copies(also_in: list[str]) -> Iterator[str]:
    if also_in:
        yield (
            f"Its e-mail address, in: {', '.join(also_in)}. Erase those that are cases. Take the "
            "others out of your folder, import it, and repeat this command."
        )
    yield "Backups, exports, sent mail and a home's dead-letters.jsonl, until you delete them."
    yield "Its mail, in your mailbox and in a home's inbox/taken, until you delete it there."
    yield "Its id and those of its runs, for good."


@retention.command("run")
@with_client_options
def run_retention(
    options: ClientOptions,
    days: Annotated[int, typer.Option(min=0, help="What ended within so many days stays.")],
    yes: Yes = False,
) -> None:
    """Shrink the tenant's old runs, approvals and intents to tombstones. Needs the role admin."""
    _confirm(f"Remove the contents of all that ended more than {days} days ago", yes)
    counts = dict.fromkeys(_RETIRED, 0)
    with options.connect("to_read") as client:
        for what, service in _RETIRED.items():
            body: Json = {"days": days}
            while True:
                swept = client.call("POST", service, f"/v1/retention/{what}", json=body)
                counts[what] += swept["retired"]
                if swept["next"] is None:
                    break
                body["cursor"] = swept["next"]
    if options.as_json:
        print_json([counts])
    else:
        say(f"Retired. {_in_words(counts)}.")


def _erase_records(client: Client, case: Json, *, has_runs: bool) -> Json:
    try:
        return client.call("POST", "gateway", "/v1/erasures/records", json=case)
    except NotFound as error:
        # Somebody has asked about a case that was never imported.
        if has_runs and error.code == "case_not_found":
            return {}
        raise


@contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except (InvalidRequest, NotFound):
        raise
    except CasewrightError as failure:
        raise Failure(
            f"{failure}\nThe erasure is not complete. Repeat the command to finish it."
        ) from None


def _confirm(what: str, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise BadUsage("This cannot be undone, and there is no terminal to ask on. Pass --yes.")
    if not typer.confirm(f"{what}? This cannot be undone", err=True):
        raise Failure("Nothing was changed.")


def _in_words(counts: Json) -> str:
    return ", ".join(f"{name}: {count:,}" for name, count in counts.items()).capitalize()
