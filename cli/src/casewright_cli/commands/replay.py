"""`replay`."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from pydantic import TypeAdapter, ValidationError

from casewright_cli import packs
from casewright_cli.commands.client_options import ClientOptions, with_client_options
from casewright_cli.failure import BadUsage, Failure
from casewright_cli.views import replays
from casewright_cli.views.output import note, print_json
from casewright_contracts.errors import BadInput
from casewright_contracts.values import Id

if TYPE_CHECKING:
    from casewright_orchestrator.replay.histories import History


def _ids(given: list[str] | None) -> list[str] | None:
    try:
        return TypeAdapter(list[Id]).validate_python([t.encode().decode() for t in given or ()])
    except (ValidationError, UnicodeError):
        raise typer.BadParameter("an id has 1 to 200 printable characters") from None


@with_client_options
def replay(
    options: ClientOptions,
    runs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RUN]...", callback=_ids, help="By default, every run."),
    ] = None,
    policies: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Suppose that this was policies.yaml.")
    ] = None,
    contract: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Suppose that this was contract.yaml.")
    ] = None,
    cases: Annotated[
        list[str] | None,
        typer.Option("--case", callback=_ids, help="Only this case's runs. Can be repeated."),
    ] = None,
    since: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Only from this day on, in UTC.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Also list the runs that come out the same.")
    ] = False,
) -> None:
    """Derive runs again from their ledgers, or ask which decisions a change would alter."""
    from casewright_cli.commands import replay_inputs
    from casewright_orchestrator.replay.histories import RunSelection
    from casewright_orchestrator.replay.ledger_replay import rederive
    from casewright_orchestrator.replay.stand_ins import InstalledPacks
    from casewright_orchestrator.replay.what_if import run_what_if

    packs.import_without_keys()
    code = InstalledPacks(packs.rules(), packs.planners())
    wanted = RunSelection(None, runs or None, cases or None, since and since.replace(tzinfo=UTC))
    source = replay_inputs.read_histories(options, wanted)
    histories = _all_of(source, runs or [], cases or [])
    is_what_if = bool(policies or contract)
    try:
        if is_what_if:
            change = replay_inputs.change_of(policies, contract, code)
            concerned = {} if contract else replay_inputs.packs_with_policies()
            # A run whose ledger is broken names no pack.
            bound = (h for h in histories if contract or h.pack in (*concerned, None))
            found = [run_what_if(each, code, change).model_dump(mode="json") for each in bound]
        else:
            found = [rederive(each, code).model_dump(mode="json") for each in histories]
    except BadInput as bad:
        raise BadUsage(f"{bad}\nNothing was replayed.") from None
    finally:
        source.close()  # It may have started the home's database.
    if not found:
        which = "run of a pack with policies" if policies and not contract else "run"
        raise BadUsage(f"There is no {which} to replay. Check --home, --tenant and the filters.")

    listed = [each for each in found if everything or runs or each["verdict"] != "same"]
    if options.as_json:
        print_json(listed)
    else:
        (replays.show_what_if if is_what_if else replays.show_rederived)(listed)
    note(replays.summary(found, is_what_if=is_what_if))
    if contract and all(each["verdict"] == "same" for each in found):
        note("A contract binds workflow runs only if its `modes` name `workflow`.")
    if different := sum(each["verdict"] == "different" for each in found):
        raise Failure(f"{different:,} of the runs cannot be derived as recorded.")


def _all_of(
    histories: Iterable["History"], runs: list[str], cases: list[str]
) -> Iterator["History"]:
    """A mistyped id must not pass for a run that comes out the same."""
    lacking = {*(f"run {each}" for each in runs), *(f"run of the case {each}" for each in cases)}
    for history in histories:
        lacking -= {f"run {history.run_id}", f"run of the case {history.case_id}"}
        yield history
    if lacking:
        raise BadUsage(f"There is no {min(lacking)}. Check the id, --tenant and the filters.")
