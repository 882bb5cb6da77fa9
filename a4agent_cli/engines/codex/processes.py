"""Which of Codex's processes is which. Most hooks need not know, so psutil is imported late."""

import os
import sys
from contextlib import suppress

from a4agent_cli import other_programs
from a4agent_cli.engines.codex import files
from a4agent_cli.store.files import read_json


def is_in_daemon(thread: str) -> bool:
    """Told without connecting: a restarted daemon names itself to the model's API after its first client."""
    pid = read_json(files.path("app-server-daemon", "daemon.pid")).get("pid")
    if not isinstance(pid, int) or sys.platform == "win32":  # where Python has no Unix sockets
        return False
    import psutil

    with suppress(psutil.Error, OSError, ValueError):
        lock = os.path.realpath(files.writer_lock(thread))
        return any(file.path == lock for file in psutil.Process(pid).open_files())
    return False


def hook_runner() -> int:
    """The Codex that started this hook; 0 if there is none."""
    import psutil

    with suppress(psutil.Error, OSError):
        return next((each.pid for each in psutil.Process().parents() if _is_codex(each.name())), 0)
    return 0


def is_exec(runner: int) -> bool:
    """A transcript tells only what began its thread, which another kind of Codex may have resumed."""
    return bool({"exec", "e"} & set(other_programs.command_line(runner)))


def ends_with_its_host(runner: int) -> bool:
    """Whether it is the work of a CI job, a container or a service, whose end kills what was detached."""
    if os.environ.get("CI"):
        return True
    if sys.platform == "linux":
        import psutil

        with suppress(psutil.Error, OSError):
            is_containers_command = os.getsid(runner) <= 1
            is_service = "INVOCATION_ID" in os.environ and not psutil.Process(runner).terminal()
            return is_containers_command or is_service
    return False


def listening_on(port: int) -> int:
    """The Codex that has this port; 0 if there is none. On macOS only root may list all ports at once."""
    import psutil

    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            sockets = process.net_connections("tcp") if _is_codex(process.name()) else []
            if any(each.status == psutil.CONN_LISTEN and each.laddr.port == port for each in sockets):
                return process.pid
    return 0


def await_exit(pid: int) -> None:
    import psutil

    with suppress(psutil.Error):
        psutil.Process(pid).wait()


def _is_codex(name: str) -> bool:
    return name.lower().startswith("codex")
