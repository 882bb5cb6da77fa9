"""Files that are secret as a whole: a change to one shows no more than the names of its keys."""

import re

from a4agent_cli.notice.secret_values import TEMPLATES

SECRET_FILE = (
    r"\.env.*|.*\.env|\.dev\.vars|[._]netrc|\.pgpass|pgpass\.conf|\.my\.cnf|\.npmrc|\.pypirc|\.htpasswd|\.s3cfg"
    r"|\.git-credentials|\.vault[-_](?:token|pass).*|kubeconfig|auth\.json|service[-_]?account.*\.json"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)[^.]*|.*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|tfvars|secrets?)"
    r"|(?:.*[._-])?(?:secrets?|credentials?)(?:\..*)?"
)
SECRET_PATHS = ("/.kube/config", "/.docker/config.json", "/gh/hosts.yml")
SECRET_FOLDERS = ("secrets", ".secrets")
# `secrets.py` may hold them, but `load_secrets.py` is a program.
PROGRAM = (
    r".*[^.][._-](?:secrets?|credentials?)\.(?:.*\.)?(?:py|[jt]sx?|go|rs|rb|java|kt|c|cpp|h|cs|php|sh|md)"
)


def is_secret_file(path: str) -> bool:
    path = path.replace("\\", "/").lower()
    folder, _, name = path.rpartition("/")
    if name.endswith(TEMPLATES) or len(name) > 255 or re.fullmatch(PROGRAM, name):
        return False
    is_in_secret_folder = folder.rpartition("/")[2] in SECRET_FOLDERS
    return is_in_secret_folder or f"/{path}".endswith(SECRET_PATHS) or bool(re.fullmatch(SECRET_FILE, name))
