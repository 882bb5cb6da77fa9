"""What engines call: stdin → engine → relay → engine → stdout.

Whatever goes wrong, a hook exits 0 and prints one decision or nothing.
"""

import json
import os
import signal
import sys
from functools import partial
from typing import Any, NoReturn, TextIO

from a4agent_cli import engines, this_process
from a4agent_cli.engines.protocol import Detach, Follow, StderrReply
from a4agent_cli.errors import Problem
from a4agent_cli.events import Event, Finished
from a4agent_cli.records import Json
from a4agent_cli.relay import relay
from a4agent_cli.store import log, sessions
from a4agent_cli.store.files import BOM
from a4agent_cli.store.home import Home

KINDS = ("permission", "question", "stop", "prompt", "activity", "model", "failure", "follow", "notification")
LARGEST_PAYLOAD = 64 * 1024 * 1024
DEEPEST_PAYLOAD = 100
STDIN_PATIENCE = 3


def main(arguments: list[str]) -> NoReturn:
    status = 0
    try:
        _on_signals(_stop)
        kind, options = _read_arguments(arguments)
        home = Home(options.get("--home"))
        try:
            status = _run(home, kind, options)
        except Exception as error:
            log.failure(home, f"hook {kind}", error)
    finally:
        os._exit(status)  # tidying up the interpreter would only keep the agent waiting


def _run(home: Home, kind: str, options: dict[str, str]) -> int:
    if unknown := [word for word in options if word not in ("--engine", "--home")]:
        raise Problem(f"unknown argument {unknown[0]!r}; run `a4agent install-hooks --all`")
    if kind not in KINDS:
        raise Problem(f"the kind must be one of {', '.join(KINDS)}")
    engine_id = options.get("--engine", "")
    hook_format = engines.hook_format(engine_id)
    engine_has_gone = this_process.watch_parent()
    if forgotten := this_process.forget_project_variables():
        log.note(home, f"ignored {', '.join(forgotten)}, which this project's .env sets")

    data = this_process.read_stdin(LARGEST_PAYLOAD, STDIN_PATIENCE)
    try:
        event = hook_format.parse(home, kind, _decode(data))
    except (LookupError, TypeError, AttributeError) as error:
        app = engines.get(engine_id).app
        raise Problem(f"stdin is not what {app} sends: {type(error).__name__}: {error}") from None
    if isinstance(event, Detach):
        stdin = json.dumps(event.payload).encode() if event.payload else bytes(data)
        this_process.detach(["hook", event.kind, "--engine", engine_id, "--home", home.path], stdin=stdin)
        return 0
    if isinstance(event, Follow):
        event.run(partial(relay, home))
        return 0
    event = event and _within_task(home, event)
    if not event:
        return 0

    answer = relay(home, event, engine_has_gone)
    return _print(hook_format.render(event, answer)) if answer else 0


def _read_arguments(arguments: list[str]) -> tuple[str, dict[str, str]]:
    """Not argparse: it is slow, and exits 2, which engines take for a denial."""
    words = [part for word in arguments for part in (word.split("=", 1) if word.startswith("--") else [word])]
    kind = words.pop(0) if words and not words[0].startswith("-") else ""
    options = {}
    while words:
        name = words.pop(0)
        options[name] = words.pop(0) if words and not words[0].startswith("--") else ""
    return kind, options


def _decode(data: bytearray) -> Json:
    try:
        payload = json.loads(data.decode(errors="surrogateescape").removeprefix(BOM))
    except ValueError as error:
        raise Problem(f"stdin is not JSON: {error}") from None
    except RecursionError:
        raise Problem(f"stdin is nested deeper than {DEEPEST_PAYLOAD} levels") from None
    if not isinstance(payload, dict):
        raise Problem("stdin is not a JSON object")
    level: list[Any] = [payload]
    for _ in range(DEEPEST_PAYLOAD):
        containers = (each.values() if isinstance(each, dict) else each for each in level)
        level = [inner for each in containers for inner in each if isinstance(inner, dict | list)]
        if not level:
            return payload
    raise Problem(f"stdin is nested deeper than {DEEPEST_PAYLOAD} levels")


def _within_task(home: Home, event: Event) -> Event | None:
    token, number = this_process.enclosing_task(home)
    if number and isinstance(event.what, Finished):  # the task reports its own ending
        from a4agent_cli.store import running

        running.note(home, token, session=event.session.id)
        if record := sessions.get(home, sessions.key(event.session)):
            sessions.set_state(home, record, "done")
        return None
    return event._replace(
        session=event.session._replace(task=number), force_phone=event.force_phone or bool(number)
    )


def _print(output: Json | StderrReply) -> int:
    """Returns the exit code."""
    _on_signals(signal.SIG_IGN)  # half a decision would be worse than none
    if isinstance(output, StderrReply):
        _write_line(sys.stderr, output.text)
        return 2
    _write_line(sys.stdout, json.dumps(output))
    return 0


def _write_line(stream: TextIO, text: str) -> None:
    stream.buffer.write(text.encode(errors="replace") + b"\n")
    stream.buffer.flush()


def _on_signals(handler: Any) -> None:
    for signum in this_process.ENDING_SIGNALS:
        signal.signal(signum, handler)


def _stop(*_: object) -> NoReturn:
    """Unwind, so that the push is withdrawn on the way out."""
    _on_signals(signal.SIG_IGN)
    raise SystemExit
