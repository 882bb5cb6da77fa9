"""The tests of tasks once more, here where they have an ntfy server."""

from tests.tasks.test_run import *  # noqa: F403
from tests.tasks.test_same_result import *  # noqa: F403
