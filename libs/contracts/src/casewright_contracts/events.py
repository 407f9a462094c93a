"""What the public topics carry out: CloudEvents in structured mode."""

from datetime import datetime
from typing import Generic, Literal, TypeVar

from pydantic import Field, model_validator
from pydantic_core import from_json

from casewright_contracts.runs import Run
from casewright_contracts.values import Frozen

CONTENT_TYPE = "application/cloudevents+json"

Data = TypeVar("Data")


class CloudEvent(Frozen, Generic[Data]):
    specversion: Literal["1.0"] = "1.0"
    id: str
    source: str
    time: datetime
    datacontenttype: Literal["application/json"] = "application/json"
    data: Data

    @model_validator(mode="before")
    @classmethod
    def _from_bytes(cls, given: object) -> object:
        """FastStream does not know this content type, and hands a handler the record's bytes."""
        return from_json(given) if isinstance(given, bytes) else given


class ResultEvent(CloudEvent[Run]):
    """A run has stopped or begun to wait. These may repeat or reorder: see `revision`."""

    type: Literal["casewright.investigation.result"] = "casewright.investigation.result"
    subject: str = Field(description="The case's id.")
    traceparent: str


class DeadLetter(Frozen):
    code: str
    reason: str
    topic: str
    partition: int | None
    offset: int | None
    key_base64: str | None = Field(default=None, description="The record's key, if it had one.")
    headers_base64: dict[str, str]
    value_base64: str = Field(description="The message's bytes.")
    value_text: str = Field(description="The first 4,096 of them as text, for a person to read.")
    truncated: bool = Field(description="Whether `value_base64` was cut to fit the broker.")


class DeadLetterEvent(CloudEvent[DeadLetter]):
    """A message that can never be handled, and why."""

    type: Literal["casewright.dead-letter"] = "casewright.dead-letter"
