"""Files that are secret as a whole: a change to one shows no more than the names of its keys."""

import re

from a4agent_cli.notice.secret_values import TEMPLATES

SECRET_FILE = (
    r"\.env.*|.*\.env|\.dev\.vars|[._]netrc|\.pgpass|pgpass\.conf|\.my\.cnf|\.npmrc|\.pypirc|\.htpasswd|\.s3cfg"
    r"|\.git-credentials|\.token|\.vault[-_](?:token|pass).*|kubeconfig|auth\.json|service[-_]?account.*\.json"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)[^.]*|.*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|tfvars|secrets?)"
    r"|(?:.*[._-])?(?:secrets?|credentials?)(?:\..*)?"
)
SECRET_PATHS = ("/.kube/config", "/.docker/config.json", "/gh/hosts.yml")
SECRET_FOLDERS = ("secrets", ".secrets")
PROGRAMS = (
    *(".py", ".js", ".jsx", ".mjs", ".ts", ".tsx", ".go", ".rs", ".rb", ".java", ".kt", ".swift"),
    *(".c", ".cpp", ".h", ".cs", ".php"),
)
# `secrets.py` may hold them, but `load_secrets.py` and `secrets/store.py` only handle them.
PROGRAMS_WITH_SECRETS = (
    ".env",
    "secret.",
    "secrets.",
    "credential.",
    "credentials.",
    ".secret",
    ".credential",
)


def is_program(path: str) -> bool:
    return path.lower().endswith(PROGRAMS)


def is_secret_file(path: str) -> bool:
    path = path.replace("\\", "/").lower()
    folder, _, name = path.rpartition("/")
    if name.endswith(TEMPLATES) or len(name) > 255:
        return False
    if folder.rpartition("/")[2] in SECRET_FOLDERS and not is_program(name):
        return True
    if is_program(name) or name.endswith((".sh", ".md")):
        return name.startswith(PROGRAMS_WITH_SECRETS)
    return f"/{path}".endswith(SECRET_PATHS) or bool(re.fullmatch(SECRET_FILE, name))
