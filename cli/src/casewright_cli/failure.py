"""How a command ends badly."""


class Failure(Exception):
    """The message names the cause and the fix."""

    exit_code = 1


class BadUsage(Failure):
    """The user's input is at fault."""

    exit_code = 2
