"""What the desk's forms have in common."""

from typing import Annotated, Literal

from fastapi import Form
from pydantic import StringConstraints
from starlette.datastructures import UploadFile

from casewright_approval.console.imports.folders import FILE_BYTES_MAX, MIB, UPLOAD_BYTES_MAX
from casewright_approval.console.visits import Visit
from casewright_contracts.contract import Mode
from casewright_contracts.values import Frozen

BODY_LIMITS = {
    "/console/settings/letter": MIB,
    "/console/settings/letterhead": 25 * MIB,
    "/console/import": UPLOAD_BYTES_MAX,
    "/console/case/documents": FILE_BYTES_MAX + MIB,
}
TRANSFER_SECONDS_MAX = 120

Token = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{32}$")]
Note = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000), Form()
]


class InvestigateForm(Frozen):
    """How to investigate."""

    mode: Mode = "workflow"
    notification_action: Literal["draft", "send_after_approval"] = "draft"

    def key(self, token: str) -> str:
        """A form that is sent twice gives the same runs, unless its choices were changed."""
        return f"console-{token}-{self.mode}-{self.notification_action}"


async def uploads(visit: Visit, field: str) -> list[UploadFile]:
    """Not a `File()` parameter, for which FastAPI would read the body before the session."""
    sent = (await visit.request.form()).getlist(field)
    return [each for each in sent if isinstance(each, UploadFile) and each.filename]
