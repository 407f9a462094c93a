"""What a concluded run leaves for later ones."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from casewright_contracts.observations import Evidence
from casewright_contracts.values import Frozen, Id, Json, digest

RECALLED_MAX = 50

WORKSPACE = "workspace"
"""The key of a team's entries whose scope outlasts their run. The body is the `WorkspaceEntry`."""


class Memory(Frozen):
    """One with the scope `case` is recalled only on behalf of the case that it came from."""

    key: Id
    scope: Literal["case", "tenant"]
    body: Json
    restricted: tuple[str, ...] = Field(default=(), description="The clearances needed to see it.")


class Recalled(Memory):
    case_id: str
    run_id: str
    at: datetime

    @property
    def evidence(self) -> Evidence:
        ref = f"memory://{self.case_id}@{self.run_id}"
        return Evidence(ref=ref, sha256=digest(self.body), restricted=self.restricted)
