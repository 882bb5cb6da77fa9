"""A headless engine's stdin: the prompt, and after it whatever is piped into us."""

import threading
from contextlib import suppress
from io import FileIO
from typing import IO

from a4agent_cli.tasks import forward
from a4agent_cli.tasks.output import Streams

PATIENCE = 10  # seconds; a script's stdin may be a pipe that nobody ever writes to or closes
GAVE_UP = f"a4agent: nothing came on stdin in {PATIENCE} s, so the engine gets the prompt alone.\n"


def feed(engine: IO[bytes], prompt: str, streams: Streams) -> None:
    with suppress(OSError), engine:
        engine.write(prompt.encode(errors="replace"))
        engine.flush()
        if not streams.stdin:
            return
        data = _first_chunk(streams.stdin)
        if data is None and streams.stderr:
            forward.write_all(streams.stderr, GAVE_UP.encode())
        if data:
            engine.write(b"\n\n")
        while data:
            engine.write(data)
            data = streams.stdin.read(forward.CHUNK)


def _first_chunk(stdin: FileIO) -> bytes | None:
    """None if neither data nor its end comes in time."""
    chunks = []

    def read() -> None:
        with suppress(OSError):  # nohup leaves a stdin that can't be read
            chunks.append(stdin.read(forward.CHUNK))

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    reader.join(PATIENCE)
    return None if reader.is_alive() else b"".join(filter(None, chunks))
