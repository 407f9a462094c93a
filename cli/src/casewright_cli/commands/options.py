"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from pydantic import TypeAdapter, ValidationError

from casewright_contracts.models import ModelName
from casewright_contracts.values import TenantId


class Mode(StrEnum):
    workflow = "workflow"
    agent = "agent"
    team = "team"
    auto = "auto"


def _tenant_id(text: str | None) -> str | None:
    try:
        return text if text is None else TypeAdapter[str](TenantId).validate_python(text)
    except ValidationError:
        raise typer.BadParameter("use up to 64 letters, digits, dots, hyphens or _") from None


def _model_name(text: str | None) -> str | None:
    try:
        return text if text is None else TypeAdapter[str](ModelName).validate_python(text)
    except ValidationError:
        raise typer.BadParameter("write it as PROVIDER:NAME, such as anthropic:NAME") from None


HomeDir = Annotated[
    Path | None,
    typer.Option("--home", envvar="CASEWRIGHT_HOME", help="The folder for stored data."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Url = Annotated[
    str | None,
    typer.Option(
        envvar="CASEWRIGHT_URL", help="The runs API of another stack. The key decides the tenant."
    ),
]
ApiKey = Annotated[
    str | None, typer.Option(envvar="CASEWRIGHT_API_KEY", help="By default, the home's own.")
]
Tenant = Annotated[
    str | None, typer.Option(callback=_tenant_id, help="The tenant of the home to act in.")
]
ModeOption = Annotated[Mode, typer.Option(help="Who does the thinking.")]
Model = Annotated[
    str | None,
    typer.Option(
        callback=_model_name,
        metavar="NAME",
        help="PROVIDER:NAME, such as anthropic:NAME. By default, CASEWRIGHT_MODEL.",
    ),
]
AgentModels = Annotated[
    list[str] | None,
    typer.Option(
        "--agent-model",
        metavar="NAME[=MODEL]",
        help="Switch one agent of the team, or `all`, from code to a model. Can be repeated.",
    ),
]
Folder = Annotated[Path, typer.Argument(help="A desk folder.", show_default=False)]
Most = Annotated[int, typer.Option(min=1, help="Show no more than this many.")]
