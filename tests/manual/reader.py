"""Someone who types a page's commands, in its order, into this process."""

import io
import json
import re
import ssl
import subprocess
import sys
from contextlib import redirect_stdout
from functools import cache, partialmethod
from pathlib import Path
from unittest.mock import patch

import httpx2
from typer.main import get_command

from casewright_cli.command_line import build_app
from tests.manual import pages

# What is not run, by its beginning. The manual's index says the same in words.
ONLY_PARSED = {
    "test": "It is what runs now.",
    "up": "The stack is up already.",
    "demo --pack support": "It needs a stack of its own. tests/end_to_end runs it.",
    "restore": "It needs the stack stopped. tests/operating runs it.",
    "reconcile": "It needs a restore. tests/operating runs it.",
    "keys rotate retire": "It needs old upload links to have lapsed. tests/operating runs it.",
    "doctor --service": "It needs Kafka. tests/operating runs it.",
    "eval --pack": "It plays a whole golden set.",
    "adr claims.yaml": "It needs the results of those. tests/adr runs it.",
}

_command_line = cache(lambda: get_command(build_app()))


@cache
def _client_with_loaded_certificates():
    """Loading them anew would be half the cost of most commands."""
    return partialmethod(httpx2.Client.__init__, verify=ssl.create_default_context())


class _Keyboard(io.TextIOWrapper):
    def __init__(self, typed, is_terminal):
        super().__init__(io.BytesIO(typed.encode()), "utf-8")
        self.isatty = lambda: is_terminal


def casewright(*arguments, typed="", terminal=False):
    """What it prints. It must succeed."""
    screen = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
    words = list(map(str, arguments))
    try:
        with (
            patch.object(sys, "stdin", _Keyboard(typed, terminal)),
            patch.object(httpx2.Client, "__init__", _client_with_loaded_certificates()),
            redirect_stdout(screen),
        ):
            assert not _command_line().main(words, "casewright", standalone_mode=False)
    except Exception as error:
        error.add_note(screen.buffer.getvalue().decode())
        raise
    return screen.buffer.getvalue().decode()


def objects(*arguments):
    return [json.loads(line) for line in casewright(*arguments, "--json").splitlines()]


class Reader:
    """`values` fills placeholders. One that is a function gives a new value for each use."""

    def __init__(self, page, addresses, values, start=None, ends=()):
        self.addresses = addresses
        self.values = values
        self.options = []
        self.waiting = [
            command
            for command in pages.shell_commands(page, start, ends)
            if command.program in (*pages.OURS, "curl")
            and not any(f"{command} ".startswith(f"{start} ") for start in ONLY_PARSED)
        ]

    def through(self, start, **keyboard):
        """Run up to the next command that begins so, and return what that one prints."""
        while self.waiting:
            command = self.waiting.pop(0)
            if str(command).startswith(start):
                return self._run(command, **keyboard)
            self._run(command)
        raise AssertionError(f"The page has no further `{start}`.")

    def finish(self):
        """Run the rest, and return what the last prints."""
        printed = None
        while self.waiting:
            printed = self._run(self.waiting.pop(0))
        return printed

    def _run(self, command, **keyboard):
        print(f"$ {command}")
        arguments = [self._filled(word) for word in command.arguments]
        if command.program == "curl":
            curl = ["curl", "--silent", "--noproxy", "*", *arguments]
            printed = subprocess.check_output(curl, text=True)
        else:
            printed = casewright(*arguments, *self.options, **keyboard)
        if command.redirect:
            sign, name = command.redirect
            with Path(name).open("a" if sign == ">>" else "w", encoding="utf-8") as file:
                file.write(printed)
        return printed

    def _filled(self, word):
        # An address that has no stand-in fails here, so nothing but our own stack is called.
        word = re.sub(r"https?://[^/]+", lambda found: self.addresses[found[0]], word)
        value = self.values.get(word, word)
        return value() if callable(value) else value
