"""What the clients raise."""

from casewright_contracts.values import Json


class CasewrightError(Exception):
    """The base of all errors in `casewright.errors`. The message names the cause and the fix."""


class Unreachable(CasewrightError):
    """No answer came, or it was not casewright's. The request may have been carried out."""


class StillWaiting(CasewrightError, TimeoutError):
    """The wait has ended, and the run has not."""

    def __init__(self, message: str, run_id: str) -> None:
        super().__init__(message)
        self.run_id = run_id


class BadWebhook(CasewrightError):
    """Not a fresh, signed web hook of casewright's. Answer it with 401."""


class ApiError(CasewrightError):
    """A service has refused. Match on `status` or `code`. The `detail` is for people."""

    def __init__(self, status: int, problem: Json) -> None:
        super().__init__(status, problem)
        self.status = status
        self.code: str = problem["code"]
        self.detail: str = problem["detail"]
        self.problem = problem
        """The whole answer, which may hold more, such as `problems` or `run_id`."""

    def __str__(self) -> str:
        return f"{self.code}: {self.detail}"


class InvalidRequest(ApiError):
    """An `ApiError` with the status 400, 413 or 422."""


class NotAllowed(ApiError):
    """An `ApiError` with the status 401 or 403."""


class NotFound(ApiError):
    """An `ApiError` with the status 404. Another tenant's things are not found either."""


class Conflict(ApiError):
    """An `ApiError` with the status 409."""


class Unavailable(ApiError):
    """An `ApiError` with the status 429 or 503, for as long as the client has tried."""


BY_STATUS: dict[int, type[ApiError]] = {
    **dict.fromkeys((400, 413, 422), InvalidRequest),
    **dict.fromkeys((401, 403), NotAllowed),
    404: NotFound,
    409: Conflict,
    **dict.fromkeys((429, 503), Unavailable),
}
