class Problem(Exception):
    """An expected failure. The message is one line for the user: the cause, then the fix."""


class PushFailed(Problem):
    """The ntfy server refused with an HTTP `status`, or could not be reached."""

    def __init__(
        self, message: str, *, status: int = 0, may_have_arrived: bool = False, is_intercepted: bool = False
    ) -> None:
        super().__init__(message)
        self.status = status
        self.may_have_arrived = may_have_arrived  # it was sent, and only the confirmation is missing
        self.is_intercepted = is_intercepted  # by a Wi-Fi's login page, or a proxy whose ntfy is restarting

    @property
    def may_pass(self) -> bool:
        return self.is_intercepted or self.status in (0, 408, 429) or self.status >= 500


class QuotaLow(PushFailed):
    """The day's messages are spent, or what is left is kept for something more urgent."""


class Unfit(Exception):
    """A settings file holds no text that we can edit. The message is the cause alone."""
