"""How a command ends badly."""


class Failure(Exception):
    """The message names the cause and the fix."""

    exit_code = 1


class BadUsage(Failure):
    """The user's input is at fault."""

    exit_code = 2


class FilesMissing(BadUsage):
    """An import needs files that were only named to it."""

    def __init__(self, message: str, paths: list[str]) -> None:
        super().__init__(message)
        self.paths = paths
