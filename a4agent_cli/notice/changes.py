"""Puts changes to files into words: a line for each file, and the lines that come and go."""

import os
from contextlib import suppress

from a4agent_cli.events import Change
from a4agent_cli.notice import places, secret_files
from a4agent_cli.notice.masking import MASK, Masker
from a4agent_cli.notice.secret_values import key_and_value
from a4agent_cli.notice.text import first_words
from a4agent_cli.notice.words import Words

LARGEST_COUNTED = 20_000_000  # bytes of a file that is replaced


class FileChange:
    def __init__(self, change: Change, folder: str, project: str) -> None:
        self._change = change
        self._folder = folder
        self._resolved = places.resolve(change.path, folder)
        self.path = places.shown(change.path, folder, project)
        self._new_path = places.shown(change.moved_to, folder, project) if change.moved_to else ""
        paths = (change.path, self._resolved, change.moved_to)
        self._is_secret = any(map(secret_files.is_secret_file, paths))
        self._is_program = secret_files.is_program(change.path)

    def heading(self, say: Words) -> str:
        """Such as `Edit app.py (+3 -1)`. Not yet masked."""
        kind = self._change.kind
        notes = [" ".join(f"{sign}{count}" for sign, count in self._counts().items() if count)]
        if kind == "write":
            notes.append(self._replaced(say))
        if self._is_secret and (self._change.diff or self._change.content):
            notes.append(say("contents_hidden"))
        path = f"{self.path} → {self._new_path}" if self._new_path else self.path
        heading = say(f"file_{kind}", path=path)
        return f"{heading} ({', '.join(filter(None, notes))})" if any(notes) else heading

    def teach(self, masker: Masker, length: int) -> None:
        """Let the masker know the secrets in the diff, before anything else is masked."""
        lines, _ = self._lines(length)
        if not self._is_secret:
            masker.learn(_without_signs(lines), is_program=self._is_program)
            return
        from a4agent_cli.notice.secret_candidates import is_harmless

        for line in lines:
            _, value = key_and_value(line[1:])
            if value not in self.path and not is_harmless(value):
                masker.known.add(value)

    def masked_lines(self, masker: Masker, length: int) -> tuple[list[str], int]:
        """About `length` characters of the diff, and the count of those that are left out."""
        lines, dropped = self._lines(length)
        if self._is_secret or not lines:
            keys = ((line[0], key_and_value(line[1:])[0]) for line in lines)
            return [f"{sign} {masker.mask(key)}={MASK}" for sign, key in keys if key], dropped
        # Without its sign a line is what the file holds. With those that stay, a key still has its header.
        masked = masker.mask(_without_signs(lines), is_program=self._is_program).split("\n")
        return [line[0] + text for line, text in zip(lines, masked, strict=True)], dropped

    def _counts(self) -> dict[str, int]:
        """Of the lines, by their sign."""
        if content := self._change.content:
            return {"+": content.count("\n") + (not content.endswith("\n"))}
        diff = self._change.diff
        return {sign: diff.count(f"\n{sign}") + diff.startswith(sign) for sign in "+-"}

    def _lines(self, length: int) -> tuple[list[str], int]:
        diff = self._change.diff
        unread = 0
        if content := self._change.content:
            start = content[: length + 1]
            diff = "+ " + start.removesuffix("\n").replace("\n", "\n+ ")
            unread = len(content) - len(start)
        kept = _cut(diff, length)
        lines = [line for line in kept.replace("\r\n", "\n").removesuffix("\r").split("\n") if line]
        return lines, len(diff) - len(kept) + unread

    def _replaced(self, say: Words) -> str:
        if places.is_on_network(self._resolved):
            return ""
        if not os.path.exists(self._resolved):
            is_on_this_machine = os.path.isdir(self._folder) and os.path.isabs(self._resolved)
            return say("new_file") if is_on_this_machine else ""
        with suppress(OSError):
            if os.path.isfile(self._resolved) and os.path.getsize(self._resolved) <= LARGEST_COUNTED:
                with open(self._resolved, "rb") as file:
                    content = file.read()
                count = content.count(b"\n") + (content[-1:] not in (b"", b"\n"))
                return say("replaces_line" if count == 1 else "replaces_lines", count=count)
        return say("replaces_file")


def _cut(diff: str, length: int) -> str:
    first_added = diff.find("\n+") if len(diff) > length and not diff.startswith("+") else 0
    if first_added > length // 2:  # what is removed must not crowd out what is written
        added = diff[first_added : first_added + length]
        return first_words(diff, length // 2) + first_words(added, length // 2)
    return first_words(diff, length)


def _without_signs(lines: list[str]) -> str:
    return "\n".join(line[1:] for line in lines)
