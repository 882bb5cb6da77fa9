class Problem(Exception):
    """An expected failure. The message is one line for the user: the cause, then the fix."""
