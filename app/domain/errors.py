"""Errors whose message is meant for a person, and the request to run a job again later."""


class UserError(Exception):
    """The input or a setting is wrong. The message names the cause; a command exits with 2."""


class Failure(Exception):
    """Something that we depend on failed. The message says what to do; a command exits with 1."""


class RetryLater(Exception):
    """The work cannot be done yet. Its job runs again after `seconds`, and this counts as no failure."""

    def __init__(self, reason: str, seconds: float) -> None:
        super().__init__(reason)
        self.seconds = seconds
