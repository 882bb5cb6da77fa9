import socket
import time


def until(probe, what="", timeout=20):
    """Return the first truthy result of `probe()`."""
    deadline = time.monotonic() + timeout
    while not (result := probe()):
        assert time.monotonic() < deadline, (
            f"gave up waiting for {what() if callable(what) else what or probe}"
        )
        time.sleep(0.02)
    return result


def free_port():
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        return spare.getsockname()[1]
