"""The real command line takes every command that the manual gives. Nothing is carried out."""

import argparse
import re
import runpy
import sys
from contextlib import chdir, suppress
from pathlib import Path
from unittest.mock import patch

import pytest
from typer.main import get_command

from casewright_cli.command_line import build_app
from tests.manual import pages
from tests.manual.pages import DOCS, OURS, PAGES, name_of

pytestmark = pytest.mark.quick

TOOLS = {
    "bench": "benchmarks.versus",
    "campaigns": "tests.campaigns",
    "simulate": "tests.simulation",
}
IN_COMPOSE = ("compose", "run", "--rm", "-T", "setup")


def tree(command, path=()):
    yield path, command
    for name, child in getattr(command, "commands", {}).items():
        yield from tree(child, (*path, name))


@pytest.fixture(scope="module")
def parser(tmp_path_factory):
    """The command line with its deeds taken out, in a folder for the reader's files."""
    root = get_command(build_app())
    for _, command in tree(root):
        command.callback = None
    with chdir(tmp_path_factory.mktemp("parsing")):
        yield root


class Parsed(BaseException):
    pass


def parse_as_tool(module, arguments):
    """Start the module as `./run` does, and stop it once it has read its arguments."""

    def stopping(method):
        def parse(*given, **more):
            method(*given, **more)
            raise Parsed

        return parse

    real = argparse.ArgumentParser
    names = ("parse_args", "parse_intermixed_args")
    methods = {name: stopping(getattr(real, name)) for name in names}
    with (
        patch.multiple(real, **methods),
        patch.object(sys, "argv", [module, *arguments]),
        suppress(Parsed),
    ):
        runpy.run_module(module, run_name="__main__")


def fault(parser, command):
    """Why the command line refuses it, if it does."""
    arguments = list(command.arguments)
    if command.program == "docker" and command.arguments[: len(IN_COMPOSE)] == IN_COMPOSE:
        del arguments[: len(IN_COMPOSE)]
    elif command.program not in OURS or (command.program, arguments[0]) == ("./run", "test"):
        return None
    for word in arguments:
        if re.fullmatch(r"[\w-]+\.\w+|FILE", word):
            Path(word).touch()
    try:
        if command.program == "./run" and arguments[0] in TOOLS:
            parse_as_tool(TOOLS[arguments[0]], arguments[1:])
        else:
            parser.main(arguments, "casewright", standalone_mode=False)
    except (Exception, SystemExit) as error:
        return error
    return None


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_commands_of_shell_blocks_parse(parser, page):
    faults = {str(command): fault(parser, command) for command in pages.shell_commands(page)}
    assert {command: why for command, why in faults.items() if why} == {}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_commands_within_sentences_name_only_what_exists(parser, page):
    """A sentence may leave out arguments, or stand for them with a word in capitals."""
    spans = [span for span in pages.code_spans(page) if span.startswith(("casewright ", "./run "))]
    whole = [span for span in spans if "COMMAND" not in span and "SCENARIO" not in span]
    faults = {str(c): fault(parser, c) for span in whole for c in pages.commands_of(span)}
    excused = ("NoneType", "MissingParameter", "NoArgsIsHelpError")
    assert {c: why for c, why in faults.items() if type(why).__name__ not in excused} == {}


@pytest.mark.parametrize(
    "line",
    [
        "./run approvals aprove ID",
        "casewright investigate FOLDER --outt report.html",
        "casewright investigate",
        "./run submit C-1 --mode fast",
        "export KEY=$(./run keys secret --tennant acme)",
        "(umask 077; ./run secret > .env)",
        "docker compose run --rm -T setup keys make",
        "./run simulate --sedes 5",
        "casewright simulate",
    ],
)
def test_a_wrong_command_is_noticed(parser, line):
    assert any(fault(parser, command) for command in pages.commands_of(line))


def test_the_reference_names_every_command(parser):
    named = re.findall(r"^### (.+)", (DOCS / "commands.md").read_text("utf-8"), re.MULTILINE)
    commands = [" ".join(path) for path, each in tree(parser) if not hasattr(each, "commands")]
    assert sorted(named) == sorted(commands)
