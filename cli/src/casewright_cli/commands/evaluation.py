"""`eval`: the same golden cases through several modes and models."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from pydantic import TypeAdapter, ValidationError

from casewright.client import Client
from casewright_cli import packs, reports
from casewright_cli.commands.client_options import ClientOptions, with_client_options
from casewright_cli.commands.desks import own_tenant
from casewright_cli.commands.options import AgentModels, Mode
from casewright_cli.commands.planner_options import request_fields
from casewright_cli.desks.upload import desk_files, upload_desk
from casewright_cli.evaluation import trials
from casewright_cli.evaluation.golden_files import GoldenSet, read_golden
from casewright_cli.failure import BadUsage, Failure
from casewright_cli.stack import connection
from casewright_cli.stack.home import Home
from casewright_cli.views.output import note, print_json
from casewright_cli.views.scores import show_scores
from casewright_contracts.models import ModelName
from casewright_contracts.runs import Faults
from casewright_contracts.values import Json
from casewright_evaluation import report, wording
from casewright_evaluation.thresholds import Side, Threshold, worse_than_workflow

Bounds = Annotated[
    list[str] | None,
    typer.Option(metavar="FIGURE=N", help="Exit with 1 unless this holds. Can be repeated."),
]


@with_client_options
def evaluate(
    options: ClientOptions,
    folder: Annotated[
        Path | None,
        typer.Argument(help="A desk folder. Without one, the cases of --tenant or --url."),
    ] = None,
    expected: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="The right answers. By default, the workflow's."),
    ] = None,
    pack: Annotated[
        str | None, typer.Option(metavar="NAME", help="Use the golden set that this pack ships.")
    ] = None,
    modes: Annotated[
        str, typer.Option(metavar="M,M", help="Any of workflow, agent, team and auto.")
    ] = "workflow",
    models: Annotated[
        str | None,
        typer.Option("--models", "--model", metavar="A,B", help="For each mode but the workflow."),
    ] = None,
    agent_models: AgentModels = None,
    repeat: Annotated[int, typer.Option(min=1, max=100, help="Runs of each case.")] = 1,
    inject: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FAULT=SHARE",
            help="Fail this share of calls: tool_error, tool_timeout or model_error.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="Chooses the calls to fail.")] = 0,
    at_least: Bounds = None,
    at_most: Bounds = None,
    not_worse: Annotated[
        bool, typer.Option("--not-worse", help="Exit with 1 if a mode is worse than the workflow.")
    ] = False,
    at_once: Annotated[int, typer.Option(min=1, help="Cases under way together.")] = 8,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write an .html report.")
    ] = None,
) -> None:
    """Score modes and models on golden cases, against the workflow. Nothing is sent."""
    contenders = _contenders(modes, models, agent_models)
    plan = trials.EvaluationPlan(contenders, repeat, _faults(inject or (), seed), at_once)
    thresholds = [*_thresholds(at_least, "at least"), *_thresholds(at_most, "at most")]
    if not_worse and contenders == [trials.WORKFLOW]:
        raise BadUsage("--not-worse compares with the workflow. Add another of the --modes.")
    if pack:
        if folder or expected:
            raise BadUsage("--pack brings its own folder and answers. Give it, or them.")
        folder = packs.golden_folder(pack)
        expected = folder / "expected.csv"
    inputs = _check_desk(folder, contenders, options) if folder else []
    if out:
        if out.suffix.lower() not in (".html", ".htm"):
            raise BadUsage(f"--out {out}: the name must end in .html. For data, use --json.")
        reports.check_target(out, inputs)
    given = read_golden(expected) if expected else None

    with _cases(options, folder, given, at_once) as (client, golden):
        scores = trials.evaluate(client, golden, plan)

    breaches = [breach for threshold in thresholds for breach in threshold.breaches(scores)]
    breaches += worse_than_workflow(scores) if not_worse else ()
    if options.as_json:
        print_json(score.model_dump(mode="json") for score in scores)
    else:
        show_scores(scores)
    for warning in wording.warnings(scores):
        note(f"Warning: {warning}")
    if out:
        title = f"the {pack} golden set" if pack else (folder.resolve().name if folder else None)
        page = report.html(title or scores[0].tenant_id, scores, breaches)
        reports.write_whole(out, lambda draft: draft.write_text(page, "utf-8", "replace"))
        note(f"The report is in {out}")
    if breaches:
        raise Failure("\n".join(f"Check failed: {breach}" for breach in breaches))


@contextmanager
def _cases(
    options: ClientOptions, folder: Path | None, golden: GoldenSet | None, at_once: int
) -> Iterator[tuple[Client, GoldenSet]]:
    if folder is None:
        if golden is None:
            raise BadUsage("Give a desk FOLDER, or --pack NAME, or --expected for stored cases.")
        with options.connect("to_work") as client:
            yield client, golden
        return
    # Not the tenant of `investigate`, where an import could make a waiting approval stale.
    home, tenant = Home(options.home), f"eval-{own_tenant(folder)}"
    with (
        connection.home_stack(home, "to_work") as stack,
        connection.client_of(home, stack, tenant) as client,
    ):
        held = upload_desk(client, folder, replace=True)["case_ids"]
        if golden is None:
            if not held:
                raise BadUsage(f"{folder} holds no cases.")
            golden = trials.workflows_answers(client, held, at_once)
        asked = {case.case_id for case in golden.cases}
        trials.refuse_unknown(golden, asked - set(held), str(folder))
        if unasked := set(held) - asked:
            note(f"Not run, as {golden.name} has no answer for them: {trials.named(unasked)}.")
        # Versions count within a tenant, so those of the golden set mean nothing in this one.
        yield client, replace(golden, cases=[replace(c, case_version=None) for c in golden.cases])


def _check_desk(folder: Path, contenders: Sequence[Json], options: ClientOptions) -> list[Path]:
    if options.tenant or options.url:
        raise BadUsage(
            "A folder is evaluated in the home, in a tenant of its own. Leave out either the "
            "folder, or --tenant and --url (CASEWRIGHT_URL)."
        )
    pack, files = desk_files(folder)
    rules = packs.rules()[pack]
    offered = rules.contracts
    for mode in (each["mode"] for each in contenders):
        if mode not in offered and not (mode == "workflow" and rules.default_mode):
            raise BadUsage(f"The {pack} pack has no mode '{mode}'. It has: {', '.join(offered)}.")
    return list(files.values())


def _contenders(modes: str, models: str | None, switches: Sequence[str] | None) -> list[Json]:
    wanted, names = _listed(modes), _listed(models or "")
    if not wanted or not set(wanted) <= set(Mode):
        raise BadUsage(f"--modes {modes[:100]}: use any of {', '.join(Mode)}, split by commas.")
    try:
        TypeAdapter(list[ModelName]).validate_python(names)
    except ValidationError:
        raise BadUsage("--models: write each as PROVIDER:NAME, such as anthropic:NAME.") from None
    if names and wanted == ["workflow"]:
        raise BadUsage("--models needs a mode that thinks with one. Add --modes workflow,agent.")
    if switches and "team" not in wanted:
        raise BadUsage("--agent-model switches an agent of a team. Add team to --modes.")
    team = switches or (["all"] if names else None)
    return [
        request_fields(mode, model, team if mode == "team" else None)
        for mode in wanted
        for model in (names if names and mode != "workflow" else [None])
    ]


def _listed(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))


def _faults(given: Sequence[str], seed: int) -> Faults | None:
    kinds = [name for name in Faults.model_fields if name != "seed"]
    shares = dict(each.partition("=")[::2] for text in given for each in _listed(text))
    how = f"--inject: write FAULT=SHARE, with one of {', '.join(kinds)} and a share from 0 to 1."
    if not shares.keys() <= set(kinds):
        raise BadUsage(how)
    try:
        faults = Faults.model_validate({**shares, "seed": seed})
    except ValidationError:
        raise BadUsage(how) from None
    if faults.tool_error + faults.tool_timeout > 1:
        raise BadUsage("--inject: tool_error and tool_timeout must not add up to more than 1.")
    return faults if shares else None


def _thresholds(given: Sequence[str] | None, side: Side) -> Iterator[Threshold]:
    for text in given or ():
        try:
            yield Threshold.parse(text, side)
        except ValueError as error:
            raise BadUsage(f"--{side.replace(' ', '-')} {text[:100]}: {error}") from None
