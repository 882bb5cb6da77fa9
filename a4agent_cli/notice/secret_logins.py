"""Secrets that have no name of their own: logins, and what a command writes to a secret file."""

import re
from collections.abc import Iterator

from a4agent_cli.notice.secret_candidates import (
    QUOTE,
    Found,
    could_act,
    is_harmless,
    is_unreadable,
    span_of,
    value_at,
    words_in_use,
)
from a4agent_cli.notice.secret_files import is_secret_file
from a4agent_cli.notice.secret_values import STOCK_VALUES

WORDS = r"(?: +[^\s;|&]{1,200}){0,12}?"  # of one command
PASSWORD_FLAGS = {
    "zip": "-P ?",
    "sqlcmd": "-P ?",
    "sshpass": "-p ?",
    "redis-": "-a ",
    "ldap": "-w ",
    "openssl": "-k ",
    "ssh-keygen": "-[NP] ",
    "mosquitto_": "-P ",
}
ORACLE_PROGRAMS = ("sqlplus", "sqlldr", "expdp", "impdp", "rman")
ORACLE_OPTIONS = r"(?: +(?:-\w{1,9}|target)){0,5}"
ORACLE_LOGIN = rf"""(?:userid=)?{QUOTE}[\w#$]{{1,100}}/(?:\\?")?(?P<bare>[^\s"'`\\@/;|&<>()]{{1,200}})"""
SAMBA_LOGIN = rf"(?:-U ?|--user[ =]){QUOTE}[\w.@/\\-]{{0,100}}%"
NO_OPTION_OF_FIND = r"(?!(?:rint[0f]?|rune|erm|ath)\b)"
COMMAND_START = r"(?:^|[\n;&|(] {0,9})(?:sudo )?"

# A rule is compiled only for a text that has one of its words. The value is its group, or else follows it.
LOGINS = (
    (
        ("://",),
        r"""://[^\s/:@]{0,200}:(?!\d{1,5}/|\$)(?P<bare>[^\s"'`@]{0,200}(?:@[^\s"'`/@]{0,200}){0,3})@""",
    ),
    (
        ("curl", "auth"),
        rf"(?:\s-[a-zA-Z]{{0,4}}u|-user|-auth)[ =]?{QUOTE}[\w.@$<>{{}}-]{{0,100}}:(?![-=?+]|\d{{1,5}}\b)",
    ),
    (("@tcp(",), r"""(?<=[\w>}]):(?P<bare>[^\s"'`:]{1,200})@tcp\("""),  # as Go reaches MySQL
    (("identified", "password '"), r"(?i:identified(?: with \w{1,40})? by|password) (?=')"),
    (
        ("mysql", "mariadb", "7z", "rar "),
        rf"(?<![\w/.-])(?:mysql\w{{0,9}}|mariadb|7z[ar]?|(?:un)?rar){WORDS} -p{NO_OPTION_OF_FIND}",
    ),
    (("pgpass",), r":(?:\d{1,5}|\*)(?::[^\s:]{1,100}){2}:"),
    (("auth=(", "basicauth("), r"""[aA]uth=?\(["'][\w.@-]{1,100}["'], ?(?=["'])"""),
    (("securestring",), r"""ConvertTo-SecureString (?:-String )?(?=["'])"""),
    (
        ("smb", "rpcclient"),
        rf"(?:smb[a-z]{{1,9}}|rpcclient){WORDS} {SAMBA_LOGIN}",
    ),
    (ORACLE_PROGRAMS, rf"\b(?:{'|'.join(ORACLE_PROGRAMS)}){ORACLE_OPTIONS} {ORACLE_LOGIN}"),
    (("keychain",), r"\bsecurity (?:create|unlock)-keychain -p "),
    (("nuget",), rf"nuget push{WORDS} -k "),
    (("secret set",), rf" secret set{WORDS} (?:--body|-b|--value)[ =]"),
    *(
        ((program,), rf"{COMMAND_START}(?:un)?{program}\w{{0,20}}{WORDS} {flag}")
        for program, flag in PASSWORD_FLAGS.items()
    ),
)

MIXED_WORD = r"(?=[\w!#%*+]{0,40}[A-Z!#])(?=[\w!#%*+]{0,40}\d)[\w!#%*+]{8,60}"
# The same, where the word may also be a port, a profile or a file.
POSSIBLE_LOGINS = (
    *(((program,), rf"{program}\w{{0,20}}{WORDS} {flag}") for program, flag in PASSWORD_FLAGS.items()),
    ((" -p ",), rf"(?<!mkdir) -[pP] (?={QUOTE}{MIXED_WORD}(?![^\s'\"]))"),
    (("@",), r"(?<=\w):(?=[^\s\d]{0,40}\d)(?P<bare>[\w!@#%^*+-]{6,60})@(?!sha256|latest)(?=[a-z])"),
    (("://",), r"://(?P<bare>[\w.~%+=-]{16,500})(?::[^\s/@]{0,200})?@"),
    (("curl",), rf"(?:\s-u|--user)[ =]?{QUOTE}(?P<bare>[\w.+=-]{{6,500}}):(?![\w$])"),
    (("sudo -s",), r"\becho (?=\S{1,500} ?\| ?sudo -S )"),
    (("sudo -s",), rf"\bsudo -S{WORDS} <<< ?"),
    (("auth ",), r"\bAUTH [^\s;|&]{1,100} (?=\S{0,40}\d)"),  # Redis, with a user
    (("htpasswd",), r"htpasswd -[a-zA-Z]{0,4}b[a-zA-Z]{0,4} (?:[^\s;|&]{1,200} ){1,3}(?=[^\s;|&>])"),
    (("login", "mongo"), rf"(?: login|\bmongo\w{{0,9}}){WORDS} -p ?(?!\d{{1,5}}\b)"),
    (
        ("-stdin", "--with-token", "secret", "passwd"),
        rf"\b(?:echo(?: -n)?|printf(?: {QUOTE}%s{QUOTE})?) (?=\S{{1,500}} ?\|{WORDS} "
        rf"(?:--\w{{1,20}}-stdin|--with-token|secrets? (?:set|put|create)|chpasswd)\b)",
    ),
)

FILE = r"""["']?([^\s"';|&<>]{1,300})"""
WRITTEN_FILE = rf"(?:>|\btee(?: -a)?|(?i:path):) {{0,9}}{FILE}"
REDIRECT = rf"""["']? {{0,9}}>>? {{0,9}}{FILE}"""
END_OF_LINE = r"""["']? {0,9}(?:\n|$)"""
ECHOED_WORD = rf"""\b(?:echo(?: -n)?|printf) ["']?([^\s"'=:;|&<>$`]{{6,500}}){REDIRECT}"""
# Mid-line, only a variable's name and `=` make a setting. Alone on its line, any name and `: ` do too.
SETTING = (
    r"""(?P<alone>^ *(?:content: )?|(?:echo|printf) ["']?)?(?<![\w.-])"""
    r"(?P<name>(?(alone)[A-Za-z_][\w.-]{0,80}|[A-Z][A-Z0-9_]{0,80}))(?(alone)(?: ?= ?|: (?<!path: ))|=)"
)


def find(text: str) -> Iterator[Found]:
    for start, end in _logins(text, LOGINS):
        could_end_host = text.startswith("@", end) and bool(re.search(r"[#?\\]", text[start:end]))
        yield start, end, could_end_host or could_act(text[start:end])
    for start, end in _logins(text, POSSIBLE_LOGINS):
        yield start, end, not is_unreadable(text[start:end]) or could_act(text[start:end])
    written = [path for path in re.findall(WRITTEN_FILE, text) if not path.startswith("/dev/")]
    if any(map(is_secret_file, written)):
        yield from _settings(text, writes_other_files=not all(map(is_secret_file, written)))
        for echo in re.finditer(ECHOED_WORD, text):
            if is_secret_file(echo[2]) and not is_harmless(echo[1]):
                yield *echo.span(1), not is_unreadable(echo[1])


def _logins(text: str, rules: tuple[tuple[tuple[str, ...], str], ...]) -> Iterator[tuple[int, int]]:
    lowered = text.lower()
    for words, pattern in rules:
        if not any(word in lowered for word in words):
            continue
        position = 0
        while match := re.compile(pattern, re.ASCII).search(text, position):
            value = match if match.lastgroup else value_at(text, match.end())
            position = (value or match).end()
            if value and value.lastgroup != "code":
                start, end = span_of(value)
                if not is_harmless(text[start:end]):
                    yield start, end


def _settings(text: str, *, writes_other_files: bool) -> Iterator[Found]:
    """The value of every setting, for a command that writes a secret file."""
    used = words_in_use(text)
    position = 0
    for name in re.finditer(SETTING, text, re.ASCII | re.MULTILINE):
        value = name.start() >= position and value_at(text, name.end())
        if not value or value.lastgroup == "code":
            continue
        start, position = span_of(value)
        content = text[start:position]
        is_port_or_stock = re.fullmatch(r"\d{4,5}", content) or content in STOCK_VALUES
        if is_port_or_stock or is_harmless(content):
            continue
        redirect = re.compile(REDIRECT).match(text, value.end())
        if redirect:
            is_written = is_secret_file(redirect[1])
        else:
            is_written = bool(re.compile(END_OF_LINE).match(text, value.end())) and not writes_other_files
        is_content = is_written and name["alone"] is not None and name["name"] not in used
        yield start, position, not is_content or could_act(content)
