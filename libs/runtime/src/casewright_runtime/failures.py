"""The two ways for work to fail, later and never, and the one way for set-up to fail."""


class Outage(Exception):
    """Something that the work needs is away. Wait, and try the same work again."""


class Unhandleable(Exception):
    """A message that no retry can help. The reason must not quote case contents."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(f"{code}: {reason}")
        self.code = code
        self.reason = reason


class SetupError(Exception):
    """A service cannot start as it is set up. The message names the cause and the fix."""
