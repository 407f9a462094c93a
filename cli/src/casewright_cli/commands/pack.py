"""`pack`: start a pack of your own, and see which are installed."""

import keyword
import re
import shlex
import sys
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import Annotated

import typer

from casewright_cli import packs
from casewright_cli.commands.options import AsJson, HomeDir
from casewright_cli.failure import BadUsage, Failure
from casewright_cli.views.output import out, plain, print_json, say, table
from casewright_contracts.values import Json

app = typer.Typer(help="Start a pack of your own, or list the packs.", no_args_is_help=True)

TEMPLATES = Path(__file__).parent.parent / "templates" / "pack"
NAME_LENGTH_MAX = 40

_NAME = re.compile(r"[a-z][a-z0-9]*([_-][a-z0-9]+)*")


@app.command()
def new(
    name: Annotated[str, typer.Argument(help="Such as `leave-requests`.", show_default=False)],
    folder: Annotated[
        Path | None, typer.Option("--dir", help="A new or empty folder. By default, ./NAME.")
    ] = None,
    home: HomeDir = None,
    as_json: AsJson = False,
) -> None:
    """Write a small working pack, with a sample desk and a test."""
    module, folder = _module_for(name), folder or Path(name)
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise BadUsage(f"{folder} is not an empty folder. Name a new one with --dir.")
        written = _write(folder, name, module)
    except OSError as error:
        raise BadUsage(f"Cannot write {error.filename or folder}: {error.strerror}.") from None
    commands = _next_commands(folder.resolve(), module, home)
    if as_json:
        where = str(folder.resolve())
        print_json([{"name": name, "folder": where, "files": written, "next": commands}])
        return
    say(f"The pack '{name}' is in {folder}.", "bold")
    say("Install it beside casewright, test it, and run it on its sample desk:\n")
    for command in commands:
        say(f"  {command}")


@app.command("list")
def list_packs(home: HomeDir = None, as_json: AsJson = False) -> None:
    """The installed packs, each loaded to see whether it works."""
    found = [_described(pack) for pack in packs.installed()]
    if as_json:
        print_json(found)
    else:
        rows = table("Pack", "From", "Modes", "Its desk folder")
        for each in found:
            source = f"{each['distribution']} {each['version']}"
            last = plain("Broken.", "red") if each["error"] else plain(each["expects"])
            rows.add_row(plain(each["name"]), plain(source), ", ".join(each["modes"]), last)
        out.print(rows)
    if errors := [each["error"] for each in found if each["error"]]:
        raise Failure("\n".join(errors))


def _described(pack: packs.Installed) -> Json:
    known = {"name": pack.name, "distribution": pack.distribution, "version": pack.version}
    try:
        rules, _, tools = pack.load("rules"), pack.load("planners"), pack.load("tools")
    except Failure as failure:
        return {**known, "modes": [], "expects": None, "error": str(failure)}
    return {**known, "modes": list(rules.contracts), "expects": tools.expects, "error": None}


def _module_for(name: str) -> str:
    module = name.replace("-", "_")
    if not _NAME.fullmatch(name) or len(name) > NAME_LENGTH_MAX or keyword.iskeyword(module):
        raise BadUsage(
            f"That cannot name a pack. Use up to {NAME_LENGTH_MAX} small letters, digits and "
            "single hyphens or underscores, with a letter first, and no Python keyword."
        )
    if any(pack.name.replace("-", "_") == module for pack in packs.installed()):
        raise BadUsage(f"A pack '{name}' is installed already. Choose another name.")
    # Installing the pack would replace a distribution of its name.
    if module in sys.stdlib_module_names or find_spec(module) or any(distributions(name=module)):
        raise BadUsage(f"'{name}' is taken by a Python module or package. Choose another name.")
    return module


def _write(folder: Path, name: str, module: str) -> list[str]:
    written = []
    for template in sorted(TEMPLATES.rglob("*.tmpl")):
        path = template.relative_to(TEMPLATES).with_suffix("").as_posix().replace("MODULE", module)
        text = Template(template.read_text("utf-8")).substitute(name=name, module=module)
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, "utf-8")
        written.append(path)
    return written


def _next_commands(folder: Path, module: str, home: Path | None) -> list[str]:
    """With this interpreter's paths: a pack in any other environment would not be found."""
    python = sys.executable
    script = Path(python).with_name("casewright")
    install = [python, "-m", "pip", "install"]
    if not find_spec("pip"):
        install = ["uv", "pip", "install", "--python", python]
    investigate = ["investigate", str(folder / "src" / module / "demo")]
    commands = [
        [*install, "pytest", "-e", str(folder)],
        [python, "-m", "pytest", str(folder)],
        [str(script) if script.exists() else "casewright", *investigate],
    ]
    if home:
        commands[-1] += ["--home", str(home)]
    return [shlex.join(command) for command in commands]
