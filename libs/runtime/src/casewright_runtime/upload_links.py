"""The link in a letter. It names a run and nothing else, and cannot be guessed."""

from casewright_runtime.signing import KeyRing

PATH = "/upload"

_PURPOSE = "upload link\n"


def link_for(run_id: str, approval_url: str, key: KeyRing) -> str:
    signature = key.sign((_PURPOSE + run_id).encode()).replace(":", ".")
    return f"{approval_url.rstrip('/')}{PATH}/{run_id}.{signature}"


def run_of(token: str, key: KeyRing) -> str | None:
    run_id, _, signature = token.partition(".")
    content = (_PURPOSE + run_id).encode(errors="replace")
    return run_id if key.verifies(content, signature.replace(".", ":")) else None
