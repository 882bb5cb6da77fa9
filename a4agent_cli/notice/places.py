"""Says where something is: a path in or outside the project, and the git branch."""

import os
from contextlib import suppress

from a4agent_cli.events import Session
from a4agent_cli.store.files import BOM


def project_of(session: Session) -> str:
    return session.root or session.cwd


def folder_name(session: Session) -> str:
    return os.path.basename(project_of(session).rstrip("/\\"))


def resolve(path: str, folder: str) -> str:
    """Where a path leads from `folder`, through `..` and links."""
    if not folder or path.startswith("~"):
        return path
    joined = os.path.join(folder, path)
    try:
        return os.path.normpath(joined) if is_on_network(joined) else os.path.realpath(joined)
    except (OSError, ValueError):
        return path


def is_on_network(path: str) -> bool:
    """Merely looking at such a path makes Windows log in to its host, before anyone has approved that."""
    return path.replace("\\", "/").startswith("//")


def within(resolved: str, project: str) -> str | None:
    """The path from the project's root; None if it is outside."""
    root = resolve(".", project)
    if resolved == root:
        return "."
    inside = resolved.removeprefix(os.path.join(root, ""))
    return inside if project and inside != resolved else None


def shown(path: str, folder: str, project: str) -> str:
    """Relative inside the project, whole outside it, and on one line."""
    resolved = resolve(path, folder)
    return (within(resolved, project) or resolved).replace("\n", "\\n")


def branch_of(session: Session) -> str:
    """Empty outside a repository; the commit where no branch is checked out."""
    project = project_of(session)
    folder = resolve(".", session.cwd)
    if within(folder, project) is None:
        folder = project
    while os.path.isabs(folder):
        git = os.path.join(folder, ".git")
        if os.path.isfile(git):  # a worktree or a submodule
            git = os.path.join(folder, _first_line(git).removeprefix("gitdir: "))
        head = _first_line(os.path.join(git, "HEAD"))
        if head.startswith("ref: "):
            return head.removeprefix("ref: ").removeprefix("refs/heads/").removeprefix(".invalid")  # reftable
        if head or folder == os.path.dirname(folder):
            return head[:7]
        folder = os.path.dirname(folder)
    return ""


def _first_line(path: str) -> str:
    if os.path.isfile(path):  # opening a pipe would block
        with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
            return file.readline(1000).removeprefix(BOM).strip()
    return ""
