"""Puts a tool call into words: its action, which must be seen before it is approved, and the rest."""

from typing import TYPE_CHECKING, NamedTuple

from a4agent_cli.events import Permission, Session
from a4agent_cli.notice import places
from a4agent_cli.notice.masking import Masker
from a4agent_cli.notice.text import LONGEST_LINE, masked_line, paragraphs, safe_start, visible
from a4agent_cli.notice.words import Words

if TYPE_CHECKING:
    from a4agent_cli.notice.changes import FileChange


class Rest(NamedTuple):
    """Masked and escaped."""

    text: str
    added_first: str  # the same, with the lines that a change adds before those that it removes
    dropped: int


class Call:
    def __init__(self, permission: Permission, session: Session, say: Words) -> None:
        self._permission = permission
        self._say = say
        self._project = places.project_of(session)
        self._folder = (
            places.resolve(permission.folder or ".", session.cwd) if session.cwd else permission.folder
        )
        self._subfolder = places.within(self._folder, self._project) if self._folder else "."
        self._files = self._file_changes()
        self.action = self._action()  # not yet masked
        self.is_known = any((permission.command, permission.path, permission.changes, permission.arguments))

    def teach(self, masker: Masker, length: int) -> None:
        """Let the masker know the secrets in the changes."""
        share = self._share_of_each_file(length)
        for file in self._files:
            file.teach(masker, share)

    def rest(self, masker: Masker, length: int, *, with_context: bool) -> Rest:
        """The folder, the reason, and about `length` characters of the changes."""
        notes = []
        if self._permission.command and self._subfolder and self._subfolder != ".":
            notes.append(self._say("in_folder", folder=masked_line(masker, self._subfolder, 300)))
        reason, dropped = safe_start(masker, " ".join(self._permission.reason.split()), LONGEST_LINE)
        if reason:
            notes.append(self._say("reason", reason=reason))
        note = "\n".join(notes)

        diffs = []
        share = self._share_of_each_file(length)
        for file in self._files:
            lines, missing = file.masked_lines(masker, share)
            label = f"{masked_line(masker, file.path, 300)}:" if len(self._files) > 1 else ""
            diffs.append((label, lines))
            dropped += missing
        text = paragraphs(note, _diff_text(diffs, "+- " if with_context else "+-"))
        added_first = paragraphs(note, _diff_text(diffs, "+"), _diff_text(diffs, "-")) if diffs else ""
        return Rest(text, added_first, dropped)

    def _file_changes(self) -> "list[FileChange]":
        if not self._permission.changes:
            return []
        from a4agent_cli.notice.changes import FileChange

        return [FileChange(change, self._folder, self._project) for change in self._permission.changes]

    def _action(self) -> str:
        call = self._permission
        lines = [call.command.strip("\n"), *(file.heading(self._say) for file in self._files)]
        if call.path:
            lines.append(f"{call.tool} {places.shown(call.path, self._folder, self._project)}")
        if not any(lines):
            separator = "\n" if "\n" in call.arguments else " "
            return f"{call.tool}{separator}{call.arguments}".strip()
        lines.append(call.arguments)
        if call.command and self._subfolder is None:
            lines.append(self._say("outside_project", folder=self._folder))
        return "\n".join(filter(None, lines))

    def _share_of_each_file(self, length: int) -> int:
        total = sum(len(change.diff or change.content) for change in self._permission.changes)
        return length if total <= length else length // len(self._files)


def _diff_text(diffs: list[tuple[str, list[str]]], signs: str) -> str:
    """The lines with these signs, each file's under its label."""
    files = []
    for label, lines in diffs:
        if chosen := [line for line in lines if line[0] in signs]:
            files.append("\n".join([label, *chosen] if label else chosen))
    return visible(paragraphs(*files))
