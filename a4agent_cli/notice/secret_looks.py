"""Secrets that are known by their look: a long random run, a vendor's key, or the body of a private key."""

import re
from collections.abc import Iterator
from itertools import pairwise

RUN = r"(?:\\[nrt])?(?P<run>[A-Za-z0-9+/_-]{16,}(?:=+(?![\w\"'$]{2}))?)"
PASSWORD = r"""(?<![^\s"'=:])[\w!@#$%^&*+=?~-]{12,100}(?![^\s"'])"""
FORMAT = r"\+?(?:%[-_\d]?[A-Za-z][\w-]?)+|\w*(?:%[0-9A-F]{2}[\w+-]*){2,}"  # of a date, or of text in a URL
PIECE = r"[A-Za-z0-9]+"
UNWORDLY_SEGMENTS = r"(?<=/)(?:(?![a-z_-]{3,}\d?/|\d{3,}/)[^/]+/+)*[^/]*"
PATH_START = r"/?(?:[A-Za-z][a-z_-]{2,}|home\d)/"
PUBLIC = ("sha1-", "sha256-", "sha384-", "sha512-", "AAAAB3Nza", "AAAAC3Nza", "AAAAE2Vj")  # digests, SSH keys
PUBLIC_LABELS = ("sha256:", "sha256=", "h1:")
ID_LABEL = r"""(?<![\w-])([\w-]*(?:(?<![a-z])id|Id|ID|[Cc]ursor))\\?["']?(?:=|: ?| )\\?["']?\Z"""
SECRET_ID = r"(?i)secret|token|key|auth|sess|app"
ULID = r"(?:[a-z]+[-_])*01[0-9A-HJKMNP-TV-Z]{24}"

# Each letter, and those that often follow it in English, in code and in pinyin.
FOLLOWERS = (
    "a:bcdgiklmnoprstuvy b:aeilorsu c:acehiklorstuy d:adeilorsu e:abcdefgilmnpqrstvwxy f:aefilortu "
    "g:aehilnorsu h:aeiot i:abcdefglmnoprstvxz j:is k:eis l:adeilostuy m:abeimopsu n:acdefgiklnopstuv "
    "o:bcdfgiklmnoprstuvw p:aehiloprstuy q:u r:acdefgiklmnoprstuy s:acehiklopstuy t:acefhilmoprstuy "
    "u:abcefilmnoprst v:aei w:aeior x:eipt y:ps z:eh"
)
COMMON_PAIRS = {entry[0] + follower for entry in FOLLOWERS.split() for follower in entry[2:]}

# For keys that randomness would miss, as their body may be short or hexadecimal.
VENDOR_PREFIX = (
    r"(?<![A-Za-z0-9])(?:(?:[sr]k|gh[pousr]|github_pat|gl[a-z]{2,5}|hf|npm|gsk|whsec|do[opr]_v1|shp[a-z]{2}"
    r"|dckr_pat|xox[a-z]|xapp|xai|pypi|pplx|sbp|tk|a4ag|lin_api|PMAK)[-_]|AIza|dapi|GR1348941)"
)
VENDOR_SHAPES = (
    r"(?<![A-Za-z0-9])(?:AKIA|ASIA|ABIA|ACCA|LTAI|AKID)[A-Za-z0-9]{12,}",
    r"(?<![A-Za-z0-9])(?:(?:SK|key-)[0-9a-f]{32}|[0-9a-f]{32}-us\d\d?)\b",
    r"(?:(?<![\w.-])|(?<=\\n))(?:eyJ[\w-]{8}|SG\.|ya29\.)[\w.-]{16,}[\w-]",
    r"(?<![\w~.-])[\w~.-]{3}\dQ~[\w~.-]{30,}",
    r"(?<![\w-])(?:AIza[\w-]{35}|glpat-(?!xxx)[\w-]{20,})",
    r"(?<!\d)\d{8,10}:AA[\w-]{30,}",
)

# A key may look just like a digest or a UUID. Then only its place tells: it is handed to a new client, is
# sent in a service's own header, or has a comment that names it.
UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
HEXADECIMAL = rf"(?<![\w-])(?:(?:[0-9a-f]{{16}}){{2,4}}|{UUID})(?![\w-])"
CONSTRUCTOR = r"""\b(?P<taker>[A-Z]\w+|\w*[cC]lient|init|login|connect)\(\s*(?:[^\s()]+,\s*)?["']\Z"""
OWN_HEADER = r"""["'](?P<taker>[xX]-[\w-]+)["']?: ["']?\Z"""
TAKES_NO_KEY = r"(?i)id$|hash|digest|sha|md5|sum|hex|tag|trace|parse|equal|get|find|delete"
COMMENT_ON_A_KEY = r"""(?i)["']?,? {0,40}(?://|#) [\w ]{0,40}(?:key|token|secret)"""

KEY_HEADER = r"PRIVATE KEY(?: BLOCK)?-----"
KEY_END = r"-----END"
KEY_TEXT = r"(?:\\[nr])?(?P<run>[A-Za-z0-9+/=]+)"


def find(text: str) -> list[tuple[int, int]]:
    spans = []
    could_hold_a_key = False
    for match in re.finditer(RUN, text):
        start, run = match.start("run"), match["run"]
        if not any(map(_could_be_key, re.findall(PIECE, run))) and not _is_mixed(run):
            continue
        could_hold_a_key = True
        before = text[max(start - 200, 0) : start]
        spans += [(start + first, start + last) for first, last in _in_run(run, before)]
    if could_hold_a_key:
        spans += [match.span() for match in re.finditer("|".join(VENDOR_SHAPES), text, re.ASCII)]
        spans += [match.span() for match in re.finditer(HEXADECIMAL, text) if _stands_as_a_key(match)]
    if any(symbol in text for symbol in "!@#$%^&*+"):
        spans += [word.span() for word in re.finditer(PASSWORD, text, re.ASCII) if _is_password(word[0])]
    if "PRIVATE KEY" in text:
        spans += _private_keys(text)
    return spans


def is_random(text: str) -> bool:
    """In words, names and numbers most neighbouring characters go together. In a key about a fifth do."""
    natural = sum(_go_together(first, second) for first, second in pairwise(text))
    return natural <= (len(text) - 1) * (0.5 if len(text) < 32 else 0.6)


def _go_together(first: str, second: str) -> bool:
    if first in "-_/. " or second in "-_/. ":
        return True
    if first == second or (first.isdigit() and second.isdigit()):
        return True
    if first.islower() and second.isupper():
        return False
    return (first + second).lower() in COMMON_PAIRS


def _in_run(run: str, before: str) -> Iterator[tuple[int, int]]:
    if run.startswith(PUBLIC) or before.lower().endswith(PUBLIC_LABELS):
        return
    vendor = re.search(VENDOR_PREFIX, run)
    if vendor and _is_key_body(run[vendor.end() :].partition("/")[0]):
        yield vendor.start(), len(run)
    if _is_id(run, before):
        return
    start_of_word = before.rpartition(" ")[2].rpartition("\n")[2]
    is_in_url = "://" in start_of_word or run.startswith("//")
    is_path = "/" in run and bool(re.match(PATH_START, run) or before.endswith(("~", ".")))
    if is_path and not is_in_url:
        return
    if not is_path and not run.startswith("//") and _is_key(run):
        yield 0, len(run)
        return
    # In a URL, base64 with slashes of its own may follow words and numbers.
    for stretch in re.finditer(UNWORDLY_SEGMENTS, run):
        if _is_key(stretch[0]):
            yield stretch.span()
    for segment in re.finditer("[^/]+", run):
        if _is_key(segment[0]) or any(map(_is_key, re.findall(PIECE, segment[0]))):
            yield segment.span()


def _stands_as_a_key(value: re.Match[str]) -> bool:
    before = value.string[max(value.start() - 120, 0) : value.start()]
    if place := re.search(CONSTRUCTOR, before) or re.search(OWN_HEADER, before):
        return not re.search(TAKES_NO_KEY, place["taker"])
    return bool(re.compile(COMMENT_ON_A_KEY).match(value.string, value.end()))


def _is_id(run: str, before: str) -> bool:
    """Services give random names to what a call acts on, as in `fileId: …`."""
    label = re.search(ID_LABEL, before[-60:])
    return bool(label and not re.search(SECRET_ID, label[1])) or bool(re.fullmatch(ULID, run))


def _is_key(text: str) -> bool:
    """Commit ids, digests and UUIDs are hexadecimal, and generated names come in short pieces of one case."""
    if re.fullmatch(r"(?:0x)?[0-9a-fA-F_-]+", text) or "abcdefgh" in text.lower():
        return False
    if _is_mixed(text):
        is_long = len(text) >= (16 if len(re.findall(PIECE, text)) <= 3 else 20)
    else:
        is_long = len(text) >= 20 and text.isalnum()
    return is_long and is_random(text)


def _is_password(word: str) -> bool:
    """As a password manager makes them: random letters of both cases, with symbols among them."""
    login = word.rpartition("@")[0]  # a host may follow it
    for candidate in (word, login):
        has_symbol = re.search(r"[!@#^&]|\w[$*%+]\w", candidate)
        letters = "".join(re.findall(PIECE, candidate))
        if has_symbol and len(letters) >= 10 and _is_mixed(letters) and is_random(letters):
            return not re.fullmatch(FORMAT, candidate)
    return False


def _is_mixed(text: str) -> bool:
    """Has it both cases, each more often than a name's capitals would explain?"""
    return min(sum(map(str.isupper, text)), sum(map(str.islower, text))) >= max(len(text) // 7, 2)


def _could_be_key(piece: str) -> bool:
    return len(piece) >= 16 or (len(piece) >= 10 and not piece.isalpha())


def _is_key_body(body: str) -> bool:
    """Behind a vendor's prefix, as opposed to the rest of a name like `sk-1234-fix-login`."""
    pieces = re.findall(PIECE, body)
    varied = [piece for piece in pieces if len(set(piece)) > 1]  # not a row of x
    return any(len(piece) >= 20 or (len(piece) >= 10 and is_random(piece)) for piece in varied)


def _private_keys(text: str) -> Iterator[tuple[int, int]]:
    """The lines of base64 behind a header: the full ones, and the short ones that follow a full one."""
    position = 0
    for header in re.finditer(KEY_HEADER, text):
        if header.start() < position or "END" in text[max(header.start() - 20, 0) : header.start()]:
            continue
        end = text.find(KEY_END, header.end())
        position = end if end >= 0 else len(text)
        full_line_end = -len(text)
        for match in re.compile(KEY_TEXT).finditer(text, header.end(), position):
            run = match["run"]
            is_last_line = match.start() - full_line_end <= 40 and not re.fullmatch(
                "[a-z/+]+|[A-Z][a-z]+", run
            )
            if len(run) >= 40 and not re.match(PATH_START + "[a-z]+/", run):
                full_line_end = match.end()
                yield match.span("run")
            elif is_last_line:
                yield match.span("run")
