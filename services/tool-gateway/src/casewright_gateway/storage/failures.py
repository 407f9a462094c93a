"""The two ways not to get a file's bytes from the bucket. Neither says anything about the file."""

from casewright_runtime.failures import Outage
from casewright_runtime.http.problems import HttpProblem


class BucketOutage(Outage):
    def __init__(self, cause: str) -> None:
        super().__init__(f"The file storage is unavailable or refuses the work ({cause})")
        self.cause = cause


class FileDamaged(HttpProblem):
    def __init__(self, sha256: str) -> None:
        super().__init__(
            500,
            "file_damaged",
            f"The bucket lacks the file {sha256}, or holds other bytes for it. Restore its "
            "object, or import or upload the file again.",
        )
