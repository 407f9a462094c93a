"""The link in a letter. It names a run and nothing else, and cannot be guessed."""

import re
from urllib.parse import urlsplit

from casewright_runtime.settings import is_loopback
from casewright_runtime.signing import KeyRing

PATH = "/upload"

_PURPOSE = "upload link\n"
_HOST_OF_LINK = re.compile(rf"https?://(\[[\w:]+\]|[\w.-]+)[^\s]{{0,200}}?{PATH}/run_")


def link_for(run_id: str, approval_url: str, key: KeyRing) -> str:
    signature = key.sign((_PURPOSE + run_id).encode()).replace(":", ".")
    return f"{approval_url.rstrip('/')}{PATH}/{run_id}.{signature}"


def run_of(token: str, key: KeyRing) -> str | None:
    run_id, _, signature = token.partition(".")
    content = (_PURPOSE + run_id).encode(errors="replace")
    return run_id if key.verifies(content, signature.replace(".", ":")) else None


def is_this_machine(host: str) -> bool:
    """Servers print the address that they listen on, and people copy it."""
    return is_loopback(host) or host.strip("[]") in ("0.0.0.0", "::")


def opens_only_here(url: str) -> bool:
    return is_this_machine(urlsplit(url).hostname or "")


def has_loopback_link(text: str) -> bool:
    return any(map(is_this_machine, _HOST_OF_LINK.findall(text)))
