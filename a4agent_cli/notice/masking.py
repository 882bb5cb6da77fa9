"""Hides secrets without hiding what a command does.

A mask covers one run of characters that has no whitespace and no shell syntax in it.
"""

import re

MASK = "***"
RUN = r"""[^\s\x00-\x1f\x7f;&|<>()`'"\\${}]"""
QUOTE = r"""(?:\\?["'])?"""
SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase)|[_-]pass|_pwd|secret|token|credentials?|_auth"
    r"|(?:api|access|secret|private|account|auth|master|signing|encryption|license|app)[_-]?key|_key(?:_base)?)"
)
# After a space the next word may be a command, so it must look like a secret: not letters alone.
UNLIKE_A_WORD = rf"(?={RUN}*[^\sA-Za-z./_-])"

KEY_SHAPES = (
    r"(?:sk|rk|pk)[-_](?=[\w-]{0,40}\d)[\w-]{20,}",
    r"(?:gh[pousr]|github_pat|hf|npm|gsk|whsec|dop_v1|shpat)_\w{20,}",
    r"(?:glpat|xox[a-z]|xapp|pypi|xai|a4ag)-[\w-]{16,}",
    r"tk_[a-z0-9]{29}",
    r"(?:AKIA|ASIA|LTAI|AKID)[A-Za-z0-9]{12,}",
    r"(?:AIza|ya29\.|SG\.)[\w.-]{30,}",
    r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    r"(?<=hooks\.slack\.com/services/)[\w/]+",
    r"\d{8,10}:AA[\w-]{30,}",
)

# Each rule has words that the text must contain, which spares most hooks from compiling any.
NAMES = ("pass", "pwd", "secret", "token", "credential", "auth", "key")
RULES = (
    (NAMES, rf"(?i){SECRET_NAME}{QUOTE}=(?!=){QUOTE}(?P<secret>{RUN}+(?:\${RUN}+)*)"),
    (NAMES, rf"""(?i){SECRET_NAME}{QUOTE} ?(?::=?|=>?) ?\\?["'](?P<secret>{RUN}+(?:\${RUN}+)*)"""),
    (NAMES, rf"(?i){SECRET_NAME}{QUOTE} ?[:=] ?{UNLIKE_A_WORD}(?P<secret>{RUN}{{6,}})(?![(\w])"),
    (NAMES, rf"(?i)(?:--|aws_)(?:[a-z]+[_-]){{0,3}}{SECRET_NAME} {QUOTE}(?!-)(?P<secret>{RUN}{{4,}})"),
    (
        ("authorization",),
        rf"(?i)authorization{QUOTE}: ?{QUOTE}(?:bearer|basic|token) (?P<secret>{RUN}{{6,}})",
    ),
    (("bearer",), rf"(?i)\bbearer {UNLIKE_A_WORD}(?P<secret>{RUN}{{8,}})"),
    (("://",), rf"://[^\s/:@]{{0,200}}:(?P<secret>(?:(?!/){RUN}|\$(?=\w)){{1,200}})@"),
    (("curl",), rf"(?:\s-u|--user) ?{QUOTE}[\w.@-]{{1,100}}:(?!\d+\b)(?P<secret>{RUN}+)"),
    (
        ("mysql", "sshpass"),
        rf"(?:\bmysql\w*(?: [^\s;|&]{{1,100}}){{0,8}} -p|sshpass -p ?){QUOTE}(?P<secret>{RUN}+)",
    ),
)
PRIVATE_KEY = r"(?s)(-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,8}-----)(.*?)(?=-----END|\Z)"
KEY_LINE = (
    r"(?<![\w+/])(?=[a-z0-9+/]{0,63}[A-Z])[A-Za-z0-9+/]{16,}=*|(?<![\w+/])[A-Za-z0-9+/]+=+(?=\s|\\n|\Z)"
)
# A place or a plain value says what a command does, and is no secret.
HARMLESS = r"(?:~|\.{1,2})(?:/\S*)?|/[a-z0-9_./*-]*|true|false|none|null|[01]"


def mask(text: str) -> str:
    lowered = text.lower()
    if "private key" in lowered:
        text = re.sub(PRIVATE_KEY, lambda key: key[1] + re.sub(KEY_LINE, MASK, key[2]), text)
    if any(len(word) >= 16 for word in text.split()):
        text = re.sub(
            rf"(?:(?<![A-Za-z0-9_])|(?<=\\n)|(?<=/bot))(?:{'|'.join(KEY_SHAPES)})", MASK, text, flags=re.ASCII
        )
    for words, pattern in RULES:
        if any(word in lowered for word in words):
            text = re.sub(pattern, _hide, text)
    return text


def _hide(match: re.Match[str]) -> str:
    if re.fullmatch(HARMLESS, match["secret"]):
        return match[0]
    start, end = (position - match.start() for position in match.span("secret"))
    return match[0][:start] + "$".join(MASK for _ in match["secret"].split("$")) + match[0][end:]
