"""Takes Markdown's marks out of prose, where that loses nothing. Code stays as it is."""

import re

FENCE = r" {0,8}(?:```|~~~)[\w+-]*"
HEADING = r"^#{1,6} +"
INLINE = {  # by a mark that each needs
    "`": r"`(?P<code>[^`\n]{1,500})`",
    "**": r"(?<![A-Za-z0-9*/])\*\*(?P<bold>[\w`][^*\n]{0,300})(?<![\s/])\*\*(?![A-Za-z0-9*/])",
    "](": r"(?<![\w\]])\[(?P<label>[^\[\]\n]{1,200})\]\((?P<address>(?:https?:/|\.{0,2})/[^\s()]{1,500})\)",
}


def plain_text(prose: str) -> str:
    """Compiling a pattern is most of the cost, so each waits for a text that may need it."""
    inline = "|".join(pattern for mark, pattern in INLINE.items() if mark in prose)
    lines = []
    is_code = False
    for line in prose.split("\n"):
        if line.lstrip().startswith(("```", "~~~")) and re.fullmatch(FENCE, line.rstrip()):
            is_code = not is_code
        elif is_code or line.startswith(("    ", "\t")):
            lines.append(line)
        else:
            text = re.sub(HEADING, "", line) if line.startswith("#") else line
            lines.append(re.sub(inline, _unmarked, text) if inline else text)
    return "\n".join(lines)


def _unmarked(match: re.Match[str]) -> str:
    if match.lastgroup == "code":  # only the marks say where code with spaces ends
        return match[0] if " " in match["code"] else match["code"]
    if match.lastgroup == "bold":
        return match.re.sub(_unmarked, match["bold"])
    label, address = match["label"].strip("`"), match["address"]
    return address if label == address else f"{label} ({address})"
