"""`approvals rules`: who may approve what."""

from pathlib import Path
from typing import Annotated

import typer

from casewright_cli.commands.client_options import ClientOptions, with_client_options
from casewright_cli.failure import BadUsage
from casewright_cli.views.output import note, print_json, say
from casewright_cli.views.runs import minute
from casewright_contracts.errors import BadInput
from casewright_contracts.values import Json

app = typer.Typer(help="Set and show who may approve what.", no_args_is_help=True)

PATH = "/v1/approval-rules"


@app.command("set")
@with_client_options
def set_rules(
    options: ClientOptions,
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="The rules, in YAML.")],
) -> None:
    """Replace the tenant's rules. They apply at once, also to what is pending."""
    rules = read_rules(file)
    with options.connect("running") as client:
        answer = client.call("PUT", "approval", PATH, json=rules)
    for warning in answer["warnings"]:
        note(f"Warning: {warning}")
    if options.as_json:
        print_json([answer])
    else:
        say(f"Version {answer['version']} of the rules is in force.")


@app.command()
@with_client_options
def show(
    options: ClientOptions,
    version: Annotated[int | None, typer.Option(min=1, help="An earlier version.")] = None,
) -> None:
    """Show the rules, as YAML that `set` takes."""
    import yaml

    with options.connect("to_read") as client:
        found = client.get("approval", PATH, version=version)
    if options.as_json:
        print_json([found])
        return
    if found["version"]:
        say(f"# Version {found['version']}, by {found['set_by']}, {minute(found['set_at'])} UTC")
    else:
        say("# No rules are set: one approval by any named reviewer is enough.")
    said = [
        {key: value for key, value in rule.items() if value} for rule in found["rules"]["rules"]
    ]
    rules = {key: value for key, value in found["rules"].items() if value is not None}
    say(yaml.safe_dump(rules | {"rules": said}, sort_keys=False, allow_unicode=True).rstrip())


def read_rules(file: Path) -> Json:
    from casewright_intake.limits import YAML_BYTES_MAX
    from casewright_intake.yaml_files import load_yaml

    try:
        with file.open("rb") as opened:
            rules = load_yaml(str(file), opened.read(YAML_BYTES_MAX + 1))
    except BadInput as error:
        raise BadUsage(f"{error}\nThe rules were not changed.") from None
    if not isinstance(rules, dict):
        raise BadUsage(f"{file} holds no rules. It needs the key 'rules:', with a list under it.")
    return rules
