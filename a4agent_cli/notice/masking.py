"""Hides secrets without hiding what a command does.

A mask covers one run of characters that has no whitespace and no shell syntax in it.
"""

import re

MASK = "***"
RUN = r"[!#%*+,\-./0-9:=?@A-Z\[\]^_a-z~]"
QUOTE = r"""(?:\\?["'])?"""
NAME = (
    r"(?i:pass(?:word|wd|phrase|code)|[_-]pass|[_;]pwd|secret(?:-string)?|token|credentials?|_auth|密码|密钥|口令|令牌"
    r"|(?:api|access|secret|private|account|auth|master|consumer|encryption|license|app)[ _-]?key(?:_base)?"
    r"|(?-i:_KEY)|[?&]key)"
)
NAMED = rf"""{NAME}(?:\\?["'`]|\]|\*\*){{0,2}}"""  # with whatever closes the name
SECRET = rf"(?P<secret>{RUN}+(?:\${RUN}+)*)"
# In prose or before a command the next word is no secret, so it must look like one: not letters alone.
UNLIKE_A_WORD = rf"(?={RUN}*[0-9!#%+=?@^~])"
LOOSE_SIGN = r"(?: {1,40}= |:(?:\*\*)? |：(?:\*\*)?) {0,40}"  # but `NAME= word` would run the word
ARGUMENTS = r"(?: [^\s;|&]{1,100}){0,8}"

KEY_SHAPES = (
    r"(?:sk|rk)[-_](?=[\w-]{0,40}[\dA-Z])[\w-]{20,}",
    r"(?:gh[pousr]|github_pat|hf|npm|gsk|whsec|dop_v1|shpat|dckr_pat)_(?=\w{0,40}[\dA-Z])\w{20,}",
    r"(?:gl(?:pat|dt|rt|ft|cbt|imt|ptt|oas|soat|agent)|xox[a-z]|xapp|xai|a4ag)-[\w-]{16,}",
    r"(?:pypi-Ag|AIza|ya29\.|SG\.|GR1348941)[\w.-]{20,}",
    r"tk_[a-z0-9]{29}",
    r"(?:AKIA|ASIA|ABIA|ACCA|LTAI|AKID|AKCp)[A-Za-z0-9]{12,}",
    r"eyJ[\w-]{8,500}\.[\w-]{8,}=*(?:\.[\w-]*)?",
    r"[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,}",
    r"SK[0-9a-f]{32}|[0-9a-f]{32}-us\d\d?",
    r"(?<=hooks\.slack\.com/services/)[\w/]+",
    r"\d{8,10}:AA[\w-]{30,}",
)

# Each rule has words of which the text must contain one, which spares most hooks from compiling any.
NAMES = ("pass", "pwd", "secret", "token", "credential", "auth", "key", "密", "令")
RULES = (
    (NAMES, rf"{NAMED}=(?!=){QUOTE}{SECRET}"),
    (NAMES, rf"""{NAMED}(?:: ?\w{{1,20}})? {{0,40}}(?::=?|=>?) {{0,40}}(?:\\?"|'\$?){SECRET}"""),
    (
        NAMES,
        rf"{NAMED}{LOOSE_SIGN}`?{UNLIKE_A_WORD}(?P<secret>{RUN}{{6,}})(?![(a-z])",
    ),
    (NAMES, rf"(?m)^[ +-]{{0,20}}\w{{0,40}}{NAME}: +(?P<secret>[A-Za-z]{{8,}})$"),
    (("password", "identified by"), rf"(?i:password|identified by) '{SECRET}'"),
    (NAMES, rf"(?:\s--?(?!-|no-)|\baws_)[\w-]{{0,30}}?(?:{NAME}|(?<=-)pass) {QUOTE}(?!-){SECRET}"),
    (("authorization",), rf"(?i)authorization{QUOTE}: ?{QUOTE}(?:bearer|basic|token) {SECRET}"),
    (("bearer",), rf"(?i)\bbearer {UNLIKE_A_WORD}(?P<secret>{RUN}{{8,}})"),
    (("://",), rf"://[^\s/:@]{{0,200}}:(?P<secret>(?:(?!/){RUN}|[$&](?=\w)){{1,200}})@"),
    (("curl", "auth"), rf"(?:\s-u|--user|-auth) ?{QUOTE}[\w.@-]{{1,100}}:(?!\d+\b){SECRET}"),
    (("mysql", "7z", "rar"), rf"\b(?:mysql\w*|7z[ar]?|rar){ARGUMENTS} -p{QUOTE}{SECRET}"),
    (("login", "sshpass"), rf"\b(?:(?<= )login{ARGUMENTS}|sshpass) -p ?{QUOTE}{SECRET}"),
    (("redis-",), rf"\bredis-\w+{ARGUMENTS} -a {QUOTE}{SECRET}"),
    (
        ("-stdin", "--with-token"),
        rf"\becho (?:-n )?{QUOTE}{SECRET}{QUOTE} ?\|{ARGUMENTS} --(?:\w+-stdin|with-token)",
    ),
)
# The full lines right behind the header, and a shorter last one that is no plain word.
BREAK = r"(?:\s|\\[rn]|\+ |Proc-Type: \S+|DEK-Info: \S+){1,40}"
LAST_LINE = rf"{BREAK}(?=[a-z+/]*[A-Z0-9=])[\w+/=]+(?={BREAK}-----END)"
PRIVATE_KEY = rf"(?<=PRIVATE KEY-----)(?:{BREAK}[\w+/=]{{40,}})+(?:{LAST_LINE})?"
KEY_LINE = r"(?<!\\)(?<![\w+/=-])[\w+/=]{2,}(?![\w-])|(?<=\\n)[\w+/=]+"
# A place or a plain value says what a command does, and is no secret.
PLACE = r"(?:~|\.{1,2})(?:/\S*)?|@?[a-z_.-]*/[a-z0-9_./*-]*"
HARMLESS = rf"{PLACE}|(?i:true|false|none|null|required|optional|password)|[01]"


def mask(text: str) -> str:
    lowered = text.lower()
    if "private key" in lowered:
        text = re.sub(PRIVATE_KEY, lambda body: re.sub(KEY_LINE, MASK, body[0]), text, flags=re.ASCII)
    if re.search(r"[\w-]{16}", text, re.ASCII):
        text = re.sub(
            rf"(?:(?<![A-Za-z0-9_])|(?<=\\n)|(?<=/bot))(?:{'|'.join(KEY_SHAPES)})", MASK, text, flags=re.ASCII
        )
    for words, pattern in RULES:
        if any(word in lowered for word in words):
            text = re.sub(pattern, _hide, text)
    return text


def mask_login(url: str) -> str:
    return re.sub("(://[^:/]*:).*@", rf"\1{MASK}@", url)


def _hide(match: re.Match[str]) -> str:
    if re.fullmatch(HARMLESS, match["secret"]):
        return match[0]
    start, end = (position - match.start() for position in match.span("secret"))
    return match[0][:start] + re.sub("[^$&]+", MASK, match["secret"]) + match[0][end:]
