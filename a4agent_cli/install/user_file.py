"""Changing a file that belongs to somebody else, without ever leaving it damaged."""

import hashlib
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple

from a4agent_cli.documents import TOO_DEEP, newline_of
from a4agent_cli.errors import Problem, Unfit
from a4agent_cli.install.results import Edit
from a4agent_cli.records import Json
from a4agent_cli.store import files
from a4agent_cli.store.home import Home

FOLDER = "installs"
MAX_MEGABYTES = 5
ATTEMPTS = 5
LOCK_TIMEOUT = 10
BOM = "\ufeff"


@dataclass
class Draft:
    """A file while it is edited. Its text has no BOM, and its last line is ended."""

    text: str
    memo: Json  # what install notes for uninstall, since the text won't tell
    remark: str = ""


class _Plan(NamedTuple):
    before: str | None  # None is a file that is absent
    after: str | None
    draft: Draft


class UserFile:
    def __init__(self, home: Home, path: str) -> None:
        self._home = home
        self._path = path
        self._target = os.path.realpath(path)  # so that a symlink stays one
        self.key = hashlib.sha256(os.fsencode(os.path.normcase(self._target))).hexdigest()[:16]
        self._memo = home.file(os.path.join(FOLDER, f"{self.key}.json"))

    @contextmanager
    def reading(self) -> Iterator[str]:
        """Yield the text, and turn what the caller finds wrong with it into a `Problem`."""
        with self._explaining():
            yield (self._read() or "").removeprefix(BOM)

    def change(self, edit: Callable[[Draft], None], *, dry_run: bool) -> list[Edit]:
        """Let `edit` revise the file. A file that we created is removed once its text is empty."""
        with self._explaining():
            plan = self._plan(edit)
            if plan.after != plan.before and not dry_run:
                folder = self._home.create(FOLDER)
                with files.lock(os.path.join(folder, f"{self.key}.lock"), timeout=LOCK_TIMEOUT):
                    plan = self._carry_out(edit)
        if plan.after == plan.before:
            return []
        return [Edit(self._path, plan.before or "", plan.after or "", plan.draft.remark)]

    def _plan(self, edit: Callable[[Draft], None]) -> _Plan:
        before = self._read()
        bom = BOM if before and before.startswith(BOM) else ""
        text = (before or "").removeprefix(bom)
        padding = newline_of(text) if text and not text.endswith("\n") else ""
        draft = Draft(text + padding, files.read_json(self._memo))
        created = before is None or draft.memo.get("created", False)
        edit(draft)
        if before is None:
            draft.memo["created"] = True
        after = None if created and not draft.text else bom + draft.text.removesuffix(padding)
        if after != before:
            self._check_writable()
        return _Plan(before, after, draft)

    def _carry_out(self, edit: Callable[[Draft], None]) -> _Plan:
        """The engine knows nothing of our lock: when it saves in between, start over from its version."""
        for _ in range(ATTEMPTS):
            plan = self._plan(edit)
            if plan.after == plan.before:
                return plan
            if self._swap(plan.before, plan.after):
                if plan.draft.memo:
                    files.write_json(self._memo, plan.draft.memo)
                else:
                    files.remove(self._memo)
                return plan
        raise Problem(f"Another program keeps rewriting {self._path}. Close it, then try again.")

    def _swap(self, before: str | None, after: str | None) -> bool:
        """Put `after` in the file's place, unless it no longer holds `before`."""
        folder, name = os.path.split(self._target)
        staged = os.path.join(folder, f".{name}.a4agent")
        try:
            if after is not None:
                os.makedirs(folder, exist_ok=True)
                files.write_atomic(staged, after.encode(), durable=True)
                self._pass_on_ownership(staged)
            if self._read() != before:
                return False
            if after is None:
                os.unlink(self._target)
            else:
                files.replace(staged, self._target)
            return True
        finally:
            files.remove(staged)

    def _pass_on_ownership(self, staged: str) -> None:
        with suppress(FileNotFoundError):  # a new file stays private
            old = os.stat(self._target)
            os.chmod(staged, stat.S_IMODE(old.st_mode))
            if sys.platform != "win32":
                with suppress(OSError):  # only root may give a file away
                    os.chown(staged, old.st_uid, old.st_gid)

    def _read(self) -> str | None:
        if os.path.isdir(self._target):  # Windows would call that a lack of permission
            raise Unfit("it is a folder")
        try:
            if os.path.getsize(self._target) > MAX_MEGABYTES * 2**20:
                raise Unfit(f"it is larger than {MAX_MEGABYTES} MB")
            with open(self._target, "rb") as file:
                return file.read().decode()
        except FileNotFoundError:
            return None

    def _check_writable(self) -> None:
        """A rename would get past a read-only file, and root past anything, but the user meant it."""
        paths = [self._target]
        if sys.platform != "win32":  # where a folder's read-only flag means something else
            paths.append(os.path.dirname(self._target))
        for path in filter(os.path.exists, paths):
            if not (os.access(path, os.W_OK) and os.stat(path).st_mode & stat.S_IWUSR):
                raise Problem(
                    f"Can't change {self._path}: {path} is read-only. Allow writing, then try again."
                )

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (Unfit, RecursionError) as error:
            cause = error if isinstance(error, Unfit) else TOO_DEEP
            raise Problem(f"Can't use {self._path}: {cause}. Correct that, then try again.") from error
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise Problem(f"Can't use {self._path}: line {line} is not UTF-8. Save it as UTF-8.") from error
        except UnicodeEncodeError as error:
            raise Problem(
                f"Can't change {self._path}: the path of a4agent or its data folder is not UTF-8. Rename it."
            ) from error
        except OSError as error:
            raise Problem(
                f"Can't use {self._path}: {error}. Check permissions and free space, then try again."
            ) from error
