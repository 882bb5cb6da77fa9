class Problem(Exception):
    """An expected failure. The message is one line for the user: the cause, then the fix."""


class PushFailed(Problem):
    """The ntfy server refused with an HTTP `status`, or could not be reached."""

    def __init__(self, message: str, *, status: int = 0) -> None:
        super().__init__(message)
        self.status = status

    @property
    def may_pass(self) -> bool:
        return self.status in (0, 429) or self.status >= 500


class QuotaLow(PushFailed):
    """The day's messages are spent, or nearly."""

    may_pass = False
