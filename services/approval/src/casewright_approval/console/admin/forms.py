"""What the administrator's forms have in common."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends
from pydantic import ValidationError
from starlette.datastructures import FormData

from casewright_approval.console.plain_errors import plain
from casewright_approval.console.visits import Visit, Visiting
from casewright_contracts.values import clean_text
from casewright_runtime.http.problems import HttpProblem
from casewright_runtime.roles import Role


def _administrator(visit: Visiting) -> Visit:
    visit.require(Role.ADMIN)
    return visit


Administering = Annotated[Visit, Depends(_administrator)]


@dataclass(frozen=True)
class SubmittedForm:
    """A form as it was sent."""

    form: FormData

    def text(self, name: str) -> str:
        return clean_text(str(self.form.get(name, ""))).strip()

    def names(self, name: str) -> list[str]:
        """Those that are ticked, and those typed with commas into the field `other_NAME`."""
        given = [*map(str, self.form.getlist(name)), *self.text(f"other_{name}").split(",")]
        return list(dict.fromkeys(filter(None, (clean_text(each).strip() for each in given))))


async def _typed(visit: Administering) -> SubmittedForm:
    return SubmittedForm(await visit.request.form())


Sent = Annotated[SubmittedForm, Depends(_typed)]


@dataclass(frozen=True)
class FormError:
    """Which form of a page was refused, why, and what it held."""

    form: str
    status: int
    fault: str
    typed: SubmittedForm

    @classmethod
    def of(
        cls,
        form: str,
        error: HttpProblem | ValidationError,
        typed: SubmittedForm,
        labels: Mapping[str, str] | None = None,
    ) -> "FormError":
        status = error.status_code if isinstance(error, HttpProblem) else 422
        return cls(form, status, plain(error, labels), typed)
