"""`adr`: write a planner's autonomy decision record."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError

from casewright.client import segment
from casewright_cli import packs
from casewright_cli.commands.client_options import ClientOptions, with_client_options
from casewright_cli.commands.rollout import GatesFile, read_gates
from casewright_cli.evaluation.interview import interview
from casewright_cli.failure import BadUsage
from casewright_cli.views.output import note, print_json
from casewright_contracts.errors import BadInput, describe
from casewright_contracts.rollouts import Gates
from casewright_evaluation.decision_records.answer_files import as_yaml, read_answers
from casewright_evaluation.decision_records.measured import Measured, read_results
from casewright_evaluation.decision_records.questions import Answers, Packs
from casewright_evaluation.decision_records.record import GatesSource, make_record

_BYTES_MAX = 2**24


@with_client_options
def adr(
    options: ClientOptions,
    file: Annotated[
        Path | None,
        typer.Argument(exists=True, dir_okay=False, help="The answers, in YAML. Else it asks."),
    ] = None,
    results: Annotated[
        list[Path] | None,
        typer.Option("--eval", exists=True, dir_okay=False, help="What `eval --json` printed."),
    ] = None,
    gates: GatesFile = None,
    out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write the Markdown here.")
    ] = None,
    save: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Keep the answers in this new file.")
    ] = None,
    template: Annotated[bool, typer.Option("--template", help="Print a file to fill in.")] = False,
    submit: Annotated[
        bool, typer.Option("--submit", help="Store it in the tenant. A veto blocks promotion.")
    ] = False,
) -> None:
    """Write the autonomy decision record of a pack's planner."""
    from casewright_evaluation.decision_records.markdown import as_markdown
    from casewright_orchestrator.core.state import Phase

    installed = packs.rules()
    if template:
        if file or results or gates or save or submit or options.as_json:
            raise BadUsage("--template prints YAML. It goes with --out and nothing else.")
        _check_targets(None, out, [])
        _write(out, as_yaml({}, installed))
        return
    _check_targets(out, save, [file, gates, *(results or ())])
    limits, source = _gates(gates)
    try:
        answers = _answers(file, save, installed)
        measured = [each for path in results or () for each in _results(path, answers["pack"])]
    except BadInput as error:
        raise BadUsage(f"{error}\nNo record was written.") from None

    pack, planner = answers["pack"], answers["planner"]
    parts = answers, installed[pack], list(Phase), measured
    if submit:
        with options.connect("to_read") as client:
            for rollout in client.get("api", "/v1/rollouts")["items"]:
                if (rollout["pack"], rollout["planner"]) == (pack, planner):
                    limits, source = Gates.model_validate(rollout["gates"]), "rollout"
            record = make_record(*parts, limits, source)
            stored = record.for_rollout().model_dump(mode="json")
            client.call("PUT", "api", f"/v1/rollouts/{segment(pack)}/{planner}/record", json=stored)
        if gates and source == "rollout":
            note(f"The record states the rollout's own gates, not those of {gates}.")
        outcome = "Its veto blocks promotion" if record.vetoes else "It holds no veto"
        note(f"Stored as the record of {pack}/{planner}. {outcome}.")
    else:
        record = make_record(*parts, limits, source)

    for warning in record.warnings:
        note(f"Warning: {warning}")
    if out or not options.as_json:
        _write(out, as_markdown(record))
    if options.as_json:
        print_json([{**record.model_dump(mode="json"), "digest": record.digest}])


def _check_targets(out: Path | None, new: Path | None, inputs: list[Path | None]) -> None:
    """Before the first question, so that nobody answers in vain."""
    for path in filter(None, (out, new)):
        if not path.parent.is_dir():
            raise BadUsage(f"Cannot write {path}: there is no folder {path.parent}.")
    if new and new.exists():
        raise BadUsage(f"{new} exists already. Name a new file.")
    if out and out.resolve() in [path.resolve() for path in (new, *inputs) if path]:
        raise BadUsage(f"--out would overwrite {out}. Name another file.")


def _answers(file: Path | None, save: Path | None, installed: Packs) -> Answers:
    from casewright_intake.yaml_files import load_yaml

    answers: dict[str, str] = {}
    try:
        if file:
            answers |= read_answers(str(file), load_yaml(str(file), _read(file)), installed)
        else:
            answers.update(interview(installed))
    finally:
        if save and answers:
            _write(save, as_yaml(answers, installed))
    return answers


def _results(file: Path, pack: str) -> list[Measured]:
    from casewright_intake.text import decode

    return read_results(str(file), decode(str(file), _read(file)), pack)


def _gates(file: Path | None) -> tuple[Gates, GatesSource]:
    if file is None:
        return Gates(), "defaults"
    try:
        return Gates.model_validate(read_gates(file)), "file"
    except ValidationError as error:
        raise BadUsage(f"{file}: {describe(error)}") from None


def _read(file: Path) -> bytes:
    try:
        with file.open("rb") as opened:
            content = opened.read(_BYTES_MAX + 1)
    except OSError as error:
        raise BadUsage(f"Cannot read {file}: {error.strerror}.") from None
    if len(content) > _BYTES_MAX:
        raise BadUsage(f"{file} is too large to hold answers or results.")
    return content


def _write(file: Path | None, text: str) -> None:
    if file is None:
        sys.stdout.buffer.write(text.encode())
        return
    try:
        file.write_text(text, encoding="utf-8")
    except OSError as error:
        raise BadUsage(f"Cannot write {file}: {error.strerror}.") from None
    note(f"Wrote {file}.")
