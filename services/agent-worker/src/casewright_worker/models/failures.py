"""The ways in which a call gives no answer. Only our words are logged or traced."""

from dataclasses import dataclass

from casewright_contracts import models
from casewright_contracts.observations import Fault


@dataclass(frozen=True)
class CallFailure:
    code: str
    message: str
    retryable: bool = False
    retry_after_seconds: float | None = None
    of_service: bool = False
    """It counts toward the breaker. One run's bad request must not shut the others out."""
    may_be_billed: bool = False
    sent: bool = True
    reason: str = ""
    """The provider's own, with what it quotes of the prompt left out."""

    def words(self, model: str) -> str:
        provider = model.partition(":")[0].partition("-")[0]
        if provider in ("anthropic", "openai"):
            return self.message.replace("PROVIDER", provider.upper())
        return self.message.replace("PROVIDER_BASE_URL", "its address").replace(
            "PROVIDER_API_KEY", "the provider's credentials"
        )

    def fault(self, model: str) -> Fault:
        """The ledger keeps the provider's reason, without what it quotes of the prompt. Logs and
        spans never hold the provider's words."""
        reason = f" The provider says: {self.reason}" if self.reason else ""
        return Fault(
            code=self.code,
            message=self.words(model) + reason,
            retryable=self.retryable,
            retry_after_seconds=self.retry_after_seconds,
        )


TIMEOUT = CallFailure(
    "timeout",
    "The model did not answer in time. Raise the contract's `model_seconds` and "
    "`wall_clock_seconds`, or use a faster model.",
    retryable=True,
    of_service=True,
    may_be_billed=True,
)
UNREACHABLE = CallFailure(
    "connection",
    "The model's server cannot be reached. Check that it runs, and PROVIDER_BASE_URL.",
    retryable=True,
    of_service=True,
    sent=False,
)
DISCONNECTED = CallFailure(
    "connection",
    "The connection to the model's server broke during the call. Check the server.",
    retryable=True,
    of_service=True,
    may_be_billed=True,
)
GARBLED = CallFailure(
    "invalid_response",
    "The server's answer is not in the provider's format. Check PROVIDER_BASE_URL.",
    retryable=True,
    of_service=True,
    may_be_billed=True,
)
SERVER_ERROR = CallFailure(
    "server_error",
    "The model's server is overloaded or failing. Try later, or set CASEWRIGHT_FALLBACK_MODEL.",
    retryable=True,
    of_service=True,
)
RATE_LIMITED = CallFailure(
    models.RATE_LIMITED,
    "The provider's rate limit is reached. Raise it, or set CASEWRIGHT_FALLBACK_MODEL.",
    retryable=True,
)
TOOLS_UNSUPPORTED = CallFailure(
    "tools_unsupported",
    "The server has no tool calls for this model, so later calls ask for JSON. "
    "Set CASEWRIGHT_MODEL_FORMAT=json to begin that way.",
    retryable=True,
)
RESPONSES_UNSUPPORTED = CallFailure(
    "responses_unsupported",
    "The server has no Responses API, so later calls use Chat Completions. "
    "Name the model openai-chat:NAME to begin that way.",
    retryable=True,
)
MAX_TOKENS_UNSUPPORTED = CallFailure(
    "max_tokens_unsupported",
    "The server wants `max_completion_tokens`, so later calls send that.",
    retryable=True,
)
LESSONS = {TOOLS_UNSUPPORTED.code, RESPONSES_UNSUPPORTED.code, MAX_TOKENS_UNSUPPORTED.code}
"""After one of these the model is asked in another way."""

PROMPT_CUT = CallFailure(
    "context_window",
    "The server has cut the prompt to its context window, so the reply was not used. Give the "
    "model a larger one: for Ollama, set OLLAMA_CONTEXT_LENGTH=32768 where it runs.",
)
TOO_LATE = CallFailure(
    "too_late",
    "The call's time had passed before the worker could make it. Add workers, or raise "
    "CASEWRIGHT_MODEL_CALLS_AT_ONCE.",
    retryable=True,
    sent=False,
)
STOPPING = CallFailure(
    "worker_stopped", "The worker was stopped before the model answered.", True, may_be_billed=True
)
AUTHENTICATION = CallFailure(
    "authentication", "The provider refused the key, or its use here. Check PROVIDER_API_KEY."
)
QUOTA = CallFailure("quota", "The account's credit or quota is used up. Add some at the provider.")
UNKNOWN_MODEL = CallFailure(
    "unknown_model", "The server has no such model. Check its name, and PROVIDER_BASE_URL."
)
CONTEXT_WINDOW = CallFailure(
    "context_window",
    "The prompt does not fit the model's context window. Lower the contract's `context_tokens` "
    "or CASEWRIGHT_MODEL_OUTPUT_TOKENS, or give the model a larger window.",
)
REFUSED = CallFailure(
    "refused", "The model or the provider's content filter declined this case. Use another model."
)
REJECTED = CallFailure(
    "request_rejected",
    "The server rejected the request. Check PROVIDER_BASE_URL, and that the model suits "
    "CASEWRIGHT_MODEL_FORMAT, CASEWRIGHT_MODEL_IMAGES and CASEWRIGHT_MODEL_OUTPUT_TOKENS.",
)
UNSENDABLE = CallFailure(
    "request_rejected",
    "The provider's client library cannot put this request to this model. Use another model.",
    sent=False,
)
