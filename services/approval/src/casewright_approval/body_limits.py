"""How large a request's body may be, by its path."""

from casewright_approval.console.desk.forms import BODY_LIMITS
from casewright_approval.uploads.links import BYTES_AT_ONCE_MAX, MEGABYTE
from casewright_runtime import upload_links
from casewright_runtime.http.limits import BODY_BYTES_MAX


def body_limit(path: str) -> int:
    """At the approval service, a body may have 64 KiB, and a form of the queue or a review 1 MiB.

    The pages that take uploads have their own limits.
    """
    if path.startswith(f"{upload_links.PATH}/"):
        return BYTES_AT_ONCE_MAX + BODY_BYTES_MAX
    if path.startswith(("/console/approvals", "/console/queue")):
        # A form spends up to twelve bytes on one character of an edited letter.
        return MEGABYTE
    return BODY_LIMITS.get(path, BODY_BYTES_MAX)
