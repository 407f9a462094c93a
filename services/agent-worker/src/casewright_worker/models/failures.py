"""The ways in which a call gives no answer. The words are ours: a provider's may quote the case."""

from dataclasses import dataclass

from casewright_contracts.observations import Fault


@dataclass(frozen=True)
class Failure:
    code: str
    message: str
    retryable: bool = False
    retry_after_seconds: float | None = None
    of_service: bool = False
    """It counts toward the breaker. One run's bad request must not shut the others out."""
    may_be_billed: bool = False
    sent: bool = True

    def fault(self, provider: str) -> Fault:
        return Fault(
            code=self.code,
            message=self.message.replace("PROVIDER", provider.upper()),
            retryable=self.retryable,
            retry_after_seconds=self.retry_after_seconds,
        )


TIMEOUT = Failure(
    "timeout",
    "The model did not answer in time. Raise the contract's `model_seconds` and "
    "`wall_clock_seconds`, or use a faster model.",
    retryable=True,
    of_service=True,
    may_be_billed=True,
)
UNREACHABLE = Failure(
    "connection",
    "The model's server cannot be reached. Check that it runs, and PROVIDER_BASE_URL.",
    retryable=True,
    of_service=True,
    sent=False,
)
DISCONNECTED = Failure(
    "connection",
    "The connection to the model's server broke during the call. Check the server.",
    retryable=True,
    of_service=True,
    may_be_billed=True,
)
GARBLED = Failure(
    "invalid_response",
    "The server's answer is not in the provider's format. Check PROVIDER_BASE_URL.",
    retryable=True,
    of_service=True,
    may_be_billed=True,
)
SERVER_ERROR = Failure(
    "server_error",
    "The model's server is overloaded or failing. Try later, or set CASEWRIGHT_FALLBACK_MODEL.",
    retryable=True,
    of_service=True,
)
RATE_LIMITED = Failure(
    "rate_limited",
    "The provider's rate limit is reached. Raise it, or lower CASEWRIGHT_MODEL_CALLS_AT_ONCE.",
    retryable=True,
)
TOOLS_UNSUPPORTED = Failure(
    "tools_unsupported",
    "The server has no tool calls for this model, so later calls ask for JSON. "
    "Set CASEWRIGHT_MODEL_FORMAT=json to begin that way.",
    retryable=True,
)
TOO_LATE = Failure(
    "too_late",
    "The call's time had passed before the worker could make it. Add workers, or raise "
    "CASEWRIGHT_MODEL_CALLS_AT_ONCE.",
    retryable=True,
    sent=False,
)
STOPPING = Failure(
    "worker_stopped", "The worker was stopped before the model answered.", True, may_be_billed=True
)
AUTHENTICATION = Failure(
    "authentication", "The provider refused the key, or its use here. Check PROVIDER_API_KEY."
)
QUOTA = Failure("quota", "The account's credit or quota is used up. Add some at the provider.")
UNKNOWN_MODEL = Failure(
    "unknown_model", "The server has no such model. Check its name, and PROVIDER_BASE_URL."
)
CONTEXT_WINDOW = Failure(
    "context_window",
    "The prompt does not fit the model's context window. Lower the contract's `context_tokens` "
    "or CASEWRIGHT_MODEL_OUTPUT_TOKENS, or give the model a larger window.",
)
REFUSED = Failure(
    "refused", "The model or the provider's content filter declined this case. Use another model."
)
REJECTED = Failure(
    "request_rejected",
    "The server rejected the request. Check PROVIDER_BASE_URL, and that the model suits "
    "CASEWRIGHT_MODEL_FORMAT, CASEWRIGHT_MODEL_IMAGES and CASEWRIGHT_MODEL_OUTPUT_TOKENS.",
)
UNSENDABLE = Failure(
    "request_rejected",
    "The provider's client library cannot put this request to this model. Use another model.",
    sent=False,
)
