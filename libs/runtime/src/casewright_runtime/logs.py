"""Logging that cannot leak a case: an exception's own text may quote one, so it is left out."""

import logging
import sys
import traceback

from casewright_contracts.errors import PackError
from casewright_runtime.failures import Outage, SetupError, Unhandleable


def explain(error: BaseException) -> str:
    """Our own errors in their words; any other by its type and place."""
    if isinstance(error, Outage | Unhandleable | SetupError | PackError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)[-3:]
    places = " < ".join(f"{f.filename.rpartition('/')[2]}:{f.lineno}" for f in reversed(frames))
    return f"{type(error).__name__} at {places}"


def configure(level: str) -> None:
    logging.basicConfig(
        stream=sys.stderr, level="WARNING", format="%(asctime)s %(levelname)s %(name)s %(message)s"
    )
    logging.getLogger("casewright").setLevel(level)
    # These report every retry of an outage, which we log once ourselves.
    for chatty in ("aiokafka", "opentelemetry"):
        logging.getLogger(chatty).setLevel("CRITICAL")
