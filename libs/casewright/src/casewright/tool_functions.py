"""Makes a tool of a typed function. The gateway runs it; the pack's other code gets its answer."""

import asyncio
import inspect
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import BaseModel, PydanticUserError, ValidationError, create_model

from casewright_contracts.documents import Page
from casewright_contracts.errors import PackError, describe
from casewright_contracts.observations import Evidence
from casewright_contracts.observed import Observed
from casewright_contracts.tools import FILE, CaseFile, Reading, Scope, ToolArguments, ToolSpec
from casewright_contracts.values import Frozen, clean, digest

_SEEN: ContextVar[Observed] = ContextVar("seen")


@dataclass(frozen=True)
class Document:
    """One of a case's files, as it was read."""

    name: str
    """The file's name."""
    pages: tuple[Page, ...]
    """Each is a `Page`."""
    problems: tuple[str, ...]
    """Why it, or some of it, could not be read."""

    @property
    def text(self) -> str:
        """That of all its pages."""
        return "\n".join(page.text for page in self.pages)


@contextmanager
def answering_from(seen: Observed) -> Iterator[None]:
    """Within it, a call of a tool gives the answer that the run has observed."""
    token = _SEEN.set(seen)
    try:
        yield
    finally:
        _SEEN.reset(token)


class ToolFunction:
    def __init__(self, function: Callable[..., Any], seconds: float) -> None:
        self._function, self._name = function, function.__name__
        hints = self._hints()
        parameters = list(inspect.signature(function).parameters.values())
        self._takes_documents = bool(parameters) and hints.get(parameters[0].name) == list[Document]
        asked = parameters[1:] if self._takes_documents else parameters
        self._signature = inspect.Signature(asked)
        fields: dict[str, Any] = {each.name: self._field(each, hints) for each in asked}
        if (returned := hints.get("return")) is None:
            raise self._mistake("does not say what it returns. Annotate that, as in `-> str`.")
        try:
            arguments = create_model("Arguments", __base__=ToolArguments, **fields)
            output = create_model("Answer", __base__=Frozen, result=(returned, ...))
            for model in (arguments, output):
                model.model_json_schema()
        except PydanticUserError as error:
            raise self._mistake(
                "has a type that cannot be stored as JSON. Use plain types, dataclasses or "
                "Pydantic models."
            ) from error
        description = inspect.getdoc(function) or self._name.replace("_", " ")
        self.spec: ToolSpec[Any, Any] = ToolSpec(
            self._name, description, arguments, output, seconds=seconds
        )

    def __call__(self, *arguments: object, **named: object) -> Any:
        if (seen := _SEEN.get(None)) is None:
            raise self._mistake(
                "was called outside a run, where no gate would see it. Call it from the pack's "
                "workflow, checks, effects, triage or actions. Tools can share a plain function."
            )
        try:
            call = self.spec(**self._signature.bind(*arguments, **named).arguments)
        except TypeError as error:
            raise self._mistake(f"was called wrongly: {error}. Mend the call.") from error
        except ValidationError as error:
            fault = f"was called wrongly: {describe(error)}. Mend the call, or the annotation."
            raise self._mistake(fault) from error
        return seen.read(call).result

    async def read(self, scope: Scope, arguments: BaseModel) -> Reading[Any]:
        documents, evidence = await _documents(scope) if self._takes_documents else ([], [])
        result = await self._run([documents] if self._takes_documents else [], dict(arguments))
        try:
            answer = self.spec.output(result=result)
        except ValidationError as error:
            fault = f"returned what its annotation rules out: {describe(error)}. Mend either."
            raise self._mistake(fault) from error
        sha256 = digest(clean(answer.model_dump(mode="json")))
        own = Evidence(ref=f"tool://{self._name}@{sha256}", sha256=sha256)
        return Reading(answer, [own, *evidence])

    async def _run(self, first: list[list[Document]], named: dict[str, Any]) -> object:
        try:
            if inspect.iscoroutinefunction(self._function):
                return await self._function(*first, **named)
            return await asyncio.to_thread(self._function, *first, **named)
        except (TimeoutError, PackError):
            raise
        except Exception as error:
            raise self._mistake(
                f"raised {type(error).__name__} at {self._place(error)}. Mend it, or have it "
                "return None where it has no answer. Then investigate again."
            ) from error

    def _place(self, error: Exception) -> str:
        """The tool's own line, not a library's. The error's text may quote the case."""
        frames = traceback.extract_tb(error.__traceback__)
        frame = next((each for each in frames if each.name == self._name), frames[-1])
        return f"{Path(frame.filename).name}:{frame.lineno}"

    def _hints(self) -> dict[str, Any]:
        try:
            return get_type_hints(self._function, include_extras=True)
        except NameError as error:
            fault = f"has an unknown type: {error}. Define or import it above the tool."
            raise self._mistake(fault) from error

    def _field(self, parameter: inspect.Parameter, hints: dict[str, Any]) -> tuple[Any, Any]:
        name = parameter.name
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise self._mistake(f"cannot be given `{name}` by name. Make it a plain parameter.")
        if name not in hints:
            raise self._mistake(f"has no type for `{name}`. Annotate it, as in `{name}: str`.")
        if hints[name] == list[Document]:
            raise self._mistake(f"takes the case's documents as `{name}`. Put that first.")
        return hints[name], ... if parameter.default is parameter.empty else parameter.default

    def _mistake(self, what: str) -> PackError:
        return PackError(f"The tool '{self._name}' {what}")


async def _documents(scope: Scope) -> tuple[list[Document], list[Evidence]]:
    records, documents = await scope.find(FILE, scope.case_id), []
    for file in (CaseFile.model_validate(record.body) for record in records):
        if read := await scope.text(file.sha256):
            documents.append(Document(file.name, read.pages, tuple(read.problems)))
        else:
            documents.append(Document(file.name, (), ("It has not been read yet.",)))
    return documents, [record.evidence for record in records]
