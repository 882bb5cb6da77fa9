"""The command line that engines run: building it, quoting it, and knowing it again."""

import re
import shlex
import sys

from a4agent_cli.launcher import MODULE, PROGRAM, launcher
from a4agent_cli.other_programs import program_name
from a4agent_cli.store.home import Home

WINDOWS = sys.platform == "win32"
SHELL_OPERATORS = "();<>|&`\n"
POWERSHELL_QUOTE = "(['‘’‚‛])"  # it takes the typographic ones for quotes too


def hook_argv(kind: str, engine_id: str, home: Home) -> list[str]:
    return [*launcher(), "hook", kind, *hook_flags(engine_id, home)]


def hook_flags(engine_id: str, home: Home) -> list[str]:
    return ["--engine", engine_id, "--home", home.path]


def shell_line(argv: list[str], shell: str) -> str:
    """Quote for sh. On Windows, "native" stands for PowerShell, and "bash" for that or Git Bash."""
    if not WINDOWS:
        return shlex.join(argv)
    argv = [word.replace("\\", "/") for word in argv]
    if shell == "bash":
        return " ".join(map(_word_for_either_shell, argv))
    # Quoting only where we must keeps the usual line valid in cmd, which engines fall back on.
    line = " ".join(map(_powershell_word, argv))
    return f"& {line}" if line.startswith("'") else line


def split_line(line: str, shell: str) -> list[str]:
    """The words of a command line. Shell operators are words of their own."""
    if WINDOWS and shell == "native":
        line = re.sub(POWERSHELL_QUOTE + r"\1", "'\"\\1\"'", line.removeprefix("& "))
    words = shlex.shlex(line.strip(), posix=True, punctuation_chars=SHELL_OPERATORS)
    words.whitespace = " \t"
    words.whitespace_split = True
    words.commenters = ""
    if WINDOWS:
        words.escape = ""
    try:
        return list(words)
    except ValueError:  # a quote is left open
        return [line]


def is_ours(argv: list[str]) -> bool:
    """Whether this runs `a4agent hook …` and nothing else."""
    if not argv or any(word and not word.strip(SHELL_OPERATORS) for word in argv):
        return False
    if re.fullmatch(r"py|(python|pypy)[\w.]*", program_name(argv[0])):
        argv = _after_python_flags(argv[1:])
        if argv[:2] == MODULE:
            argv = [PROGRAM, *argv[2:]]
    return argv[1:2] == ["hook"] and program_name(argv[0]) == PROGRAM


def _after_python_flags(words: list[str]) -> list[str]:
    while words and words[0].startswith("-") and words[0] not in ("-m", "-c"):
        words = words[2:] if words[0] in ("-W", "-X") else words[1:]
    return words


def _word_for_either_shell(word: str) -> str:
    """PowerShell takes a line that starts with a quote for a string, so only the odd parts are quoted."""

    def quote(odd: re.Match[str]) -> str:
        return f'"{odd[0]}"' if odd[1] else f"'{odd[0]}'"

    return re.sub(rf"({POWERSHELL_QUOTE}+)|[^\w./:'‘’‚‛-]+", quote, word)


def _powershell_word(word: str) -> str:
    if re.fullmatch(r"[\w./:-]+", word):
        return word
    return "'" + re.sub(POWERSHELL_QUOTE, r"\1\1", word) + "'"
