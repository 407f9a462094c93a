"""How a command ends badly."""

from casewright.errors import ApiError, CasewrightError, InvalidRequest, NotFound


class Failure(Exception):
    """The message names the cause and the fix."""

    exit_code = 1


class BadUsage(Failure):
    """The user's input is at fault."""

    exit_code = 2


def as_failure(error: CasewrightError) -> Failure:
    """What a command says of the client's error."""
    if isinstance(error, ApiError) and error.code == "bad_input":
        return BadUsage(f"{error.detail}\nNothing was imported.")
    if isinstance(error, NotFound):
        return BadUsage(f"{error} For another tenant, pass --tenant.")
    return (BadUsage if isinstance(error, InvalidRequest) else Failure)(str(error))
