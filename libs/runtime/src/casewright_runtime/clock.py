"""Time, and ids that sort by it."""

import secrets
import time
from datetime import UTC, datetime


def now() -> datetime:
    return datetime.now(UTC)


def new_id() -> str:
    """Unique, and later ids sort later, which keeps indexes compact and lists in order."""
    return f"{time.time_ns() // 1000:013x}{secrets.token_hex(6)}"
