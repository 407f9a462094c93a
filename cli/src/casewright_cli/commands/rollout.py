"""`rollout`: give a planner autonomy stage by stage, on evidence."""

from pathlib import Path
from typing import Annotated

import typer

from casewright.client import segment
from casewright_cli.commands.client_options import ClientOptions, with_client_options
from casewright_cli.failure import BadUsage
from casewright_cli.views import rollouts
from casewright_cli.views.output import print_json, say
from casewright_contracts.errors import BadInput
from casewright_contracts.values import Json

app = typer.Typer(help="Take a planner from shadow to narrow autonomy.", no_args_is_help=True)

Pack = Annotated[str, typer.Argument(help="Such as claims.")]
Planner = Annotated[str, typer.Argument(help="workflow, agent, auto or team.")]
By = Annotated[str, typer.Option(help="The person who answers for it.")]
Reason = Annotated[str | None, typer.Option(help="Kept for good, so quote no case.")]
To = Annotated[str, typer.Option(help="shadow, read-only, supervised or narrow-autonomous.")]
GatesFile = Annotated[
    Path | None, typer.Option("--gates", exists=True, dir_okay=False, help="The gates, in YAML.")
]


@app.command()
@with_client_options
def start(
    options: ClientOptions,
    pack: Pack,
    planner: Planner,
    by: By,
    model: Annotated[str | None, typer.Option(help="Instead of the worker's default.")] = None,
    incumbent: Annotated[str, typer.Option(help="The planner to compare it with.")] = "workflow",
    gates: GatesFile = None,
) -> None:
    """Begin in shadow: it runs beside the incumbent, and is only compared."""
    limits = read_gates(gates) if gates else {}
    _change(options, pack, planner, "start", by=by, model=model, incumbent=incumbent, gates=limits)


@app.command("list")
@with_client_options
def list_rollouts(options: ClientOptions) -> None:
    """List the tenant's rollouts."""
    with options.connect("to_read") as client:
        found = client.get("api", "/v1/rollouts")["items"]
    if options.as_json:
        print_json(found)
    else:
        rollouts.show_list(found)


@app.command()
@with_client_options
def show(options: ClientOptions, pack: Pack, planner: Planner) -> None:
    """Show the stage, the gates, disagreements, and samples that wait for review."""
    with options.connect("to_read") as client:
        _show(options, client.get("api", _path(pack, planner)))


@app.command("gates")
@with_client_options
def set_gates(
    options: ClientOptions,
    pack: Pack,
    planner: Planner,
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="The gates, in YAML.")],
    by: By,
) -> None:
    """Replace the gates. What the file leaves out takes its default."""
    _change(options, pack, planner, "gates", by=by, gates=read_gates(file))


@app.command()
@with_client_options
def promote(
    options: ClientOptions,
    pack: Pack,
    planner: Planner,
    to: To,
    by: By,
    allow: Annotated[
        list[str] | None, typer.Option(help="An action type for the standing approval.")
    ] = None,
    daily_cap: Annotated[int | None, typer.Option(help="How many of them in a day (UTC).")] = None,
    sample: Annotated[float, typer.Option(help="The share to review afterwards.")] = 0.1,
    reason: Reason = None,
) -> None:
    """Go up one stage, if the gates are met."""
    if bool(allow) != (daily_cap is not None):
        raise BadUsage("A standing approval needs both --allow and --daily-cap.")
    standing = {"types": allow, "daily_cap": daily_cap, "sample": sample} if allow else None
    stage = to.replace("-", "_")
    _change(options, pack, planner, "promote", to=stage, by=by, reason=reason, standing=standing)


@app.command()
@with_client_options
def demote(
    options: ClientOptions, pack: Pack, planner: Planner, to: To, by: By, reason: Reason = None
) -> None:
    """Go down to any lower stage, at once."""
    _change(options, pack, planner, "demote", to=to.replace("-", "_"), by=by, reason=reason)


@app.command()
@with_client_options
def review(
    options: ClientOptions,
    pack: Pack,
    planner: Planner,
    approval_id: str,
    verdict: Annotated[str, typer.Argument(help="passed or failed.")],
    by: By,
) -> None:
    """Say whether a sampled action was right. `approvals show` shows it."""
    _change(options, pack, planner, "reviews", approval_id=approval_id, verdict=verdict, by=by)


@app.command()
@with_client_options
def end(
    options: ClientOptions, pack: Pack, planner: Planner, by: By, reason: Reason = None
) -> None:
    """End the rollout. A person approves each of the planner's actions, as before it."""
    with options.connect("to_read") as client:
        body = {"by": by, "reason": reason}
        answer = client.call("POST", "api", f"{_path(pack, planner)}/end", json=body)
    if options.as_json:
        print_json([answer])
    else:
        say(f"The rollout of {pack}/{planner} has ended. A person approves each of its actions.")


def _change(options: ClientOptions, pack: str, planner: str, verb: str, **body: object) -> None:
    method = "PUT" if verb == "gates" else "POST"
    with options.connect("to_read") as client:
        _show(options, client.call(method, "api", f"{_path(pack, planner)}/{verb}", json=body))


def _show(options: ClientOptions, rollout: Json) -> None:
    if options.as_json:
        print_json([rollout])
    else:
        rollouts.show(rollout)


def _path(pack: str, planner: str) -> str:
    return f"/v1/rollouts/{segment(pack)}/{segment(planner)}"


def read_gates(file: Path) -> Json:
    from casewright_intake.limits import YAML_BYTES_MAX
    from casewright_intake.yaml_files import load_yaml

    try:
        with file.open("rb") as opened:
            gates = load_yaml(str(file), opened.read(YAML_BYTES_MAX + 1))
    except BadInput as error:
        raise BadUsage(f"{error}\nNothing was changed.") from None
    if not isinstance(gates, dict):
        raise BadUsage(f"{file} holds no gates. It needs the key 'promotion:' or 'rollback:'.")
    return gates
