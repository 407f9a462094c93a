"""Headers under which a browser saves a body, and never shows or runs it."""

import re
from urllib.parse import quote

INERT = {
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'none'; sandbox",
    "Cache-Control": "private, no-store",
}

NAME_BYTES_MAX = 120


def safe_name(name: str) -> str:
    """A name that any file system takes, with no folder and no hidden or turned text."""
    plain = re.sub(r"[^\w.()-]+", "_", name.replace("\\", "/").rpartition("/")[2])
    # From the end, where the extension is.
    short = plain.encode()[-NAME_BYTES_MAX:].decode(errors="ignore")
    return re.sub(r"\.{2,}", ".", short).strip(".") or "file"


def attachment(name: str) -> dict[str, str]:
    safe = safe_name(name)
    in_ascii = re.sub(r"[^ -~]", "_", safe)
    disposition = f"attachment; filename=\"{in_ascii}\"; filename*=UTF-8''{quote(safe, safe='')}"
    return {**INERT, "Content-Disposition": disposition}
