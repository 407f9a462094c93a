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
    """The type of the CloudEvent. Its `data` is the run."""
    subject: str = Field(description="The case's id.")
    traceparent: str


class DeadLetter(Frozen):
    """The `data` of a CloudEvent of type `casewright.dead-letter`. Its `code` is one of these.

    - `invalid_json`, `invalid_request`, `request_too_large`: the request is malformed. Fix it, and
      publish it again.
    - `invalid_header`: the name of a request's header is not UTF-8.
    - `unreadable_record`: one of Kafka's batches is damaged, or unpacks to more than 64 MiB.
      Publish its records again.
    - `request_id_reused`: that `request_id` belongs to another request.
    - `bad_signature`: an internal message is forged, or sender and receiver have different keys.
    - `bad_proof`: no approval covers the effect, or the approval service and the gateway have
      different proof keys.
    - `invalid_message`, `invalid_action`, `message_too_large`: an internal message breaks its
      schema, or would exceed 1 MiB.
    - `approval_id_reused`, `approval_reused`: an approval's id came again for another run or
      action.
    - `unknown_run`, `unreadable_run`: the run's stored state is missing or damaged.
    - `internal_error`: the service's log names the fault.
    """

    code: str
    """The cause. The metric `casewright_messages_parked_total` counts dead letters by it."""
    reason: str
    """The cause in words."""
    topic: str
    """Where the message was, along with `partition` and `offset`."""
    partition: int | None
    offset: int | None
    key_base64: str | None = Field(default=None, description="The record's key, if it had one.")
    headers_base64: dict[str, str]
    """The message's headers."""
    value_base64: str = Field(description="The message's bytes.")
    """The message's bytes. They are cut at 2 MiB, or at 4 KiB if the broker refuses more."""
    value_text: str = Field(description="The first 4,096 of them as text, for a person to read.")
    truncated: bool = Field(description="Whether `value_base64` was cut to fit the broker.")


class DeadLetterEvent(CloudEvent[DeadLetter]):
    """A message that can never be handled, and why."""

    type: Literal["casewright.dead-letter"] = "casewright.dead-letter"
