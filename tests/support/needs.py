import os
from typing import NoReturn

import pytest


def missing(what: str) -> NoReturn:
    """Skips a test for want of a part, but fails it in CI, which must check everything."""
    (pytest.fail if os.getenv("CI") else pytest.skip)(what)
