"""What the phone shows of a realistic session on the real engines, collapsed and expanded."""

import secrets

from tests.e2e.agents.claude_like import Claude
from tests.e2e.agents.codex import Codex
from tests.e2e.checks import on
from tests.e2e.model import call
from tests.support.ntfy import labels

PROMPT = "Fix the tax rounding"
OLD = "".join(f"total_{number} = round(price_{number} * RATE, 2)\n" for number in range(22))
NEW = "".join(f"total_{number} = to_cents(price_{number} * RATE)\n" for number in range(22))
SCRIPT = "set -e\nmkdir -p build\ntouch build/report.txt"
ENDING = (
    "## Summary\n\n"
    + "".join(f"- **total_{number}** in `tax.py` is now rounded to whole cents.\n" for number in range(22))
    + "\nThe push failed. Should I add a remote?"
)


def start_project(box):
    box.configure(max_bytes=1400)  # as on ntfy.sh
    assert box.spawn(["git", "init"]).wait() == 0
    assert box.spawn(["git", "checkout", "-b", "fix/tax"]).wait() == 0
    (box.project / "tax.py").write_text(OLD)


def read(phone, collapsed, tap="Approve"):
    """Wait for the push whose second line is this, answer it, and return all its text."""
    push = phone.receive(collapsed)
    print(f"{push['title']}\n{push['message']}\n{labels(push)}\n")
    assert (push["title"], push["message"].partition("\n")[0]) == (PROMPT, collapsed)
    assert "\nproject (fix/tax) · " in push["message"]
    assert ("Approve" in labels(push)) == (tap == "Approve")
    if tap:
        phone.tap(push, tap)
    return push["message"]


def read_the_rest(phone, token):
    assert SCRIPT in read(phone, "Permission request · 3 lines, open to read: set -e…")
    read(phone, "Permission request · DEPLOY_TOKEN=*** touch deployed")
    assert "may be a secret" in read(phone, "Permission request · ./deploy ***", tap="Deny")
    ending = read(phone, "Done", tap=None)
    assert "\n\nSummary\n\n- total_0 in tax.py is now" in ending
    assert "The push failed. Should I add a remote?" in ending
    assert token not in str(phone.events())


def commands(token):
    return SCRIPT, f"DEPLOY_TOKEN={token} touch deployed", f"./deploy {token}"


@on(Claude)
def test_a_session_of_claude_code(agent, model, phone, box):
    start_project(box)
    token = "ghp_" + secrets.token_hex(18)
    tax, dotenv = str(box.project / "tax.py"), str(box.project / ".env.production")
    steps = [
        call("Read", file_path=tax),
        call("Edit", file_path=tax, old_string=OLD, new_string=NEW),
        call("Write", file_path=tax, content="from money import to_cents\n"),
        call("Write", file_path=dotenv, content="DSN=plainword\n"),
        *(call("Bash", command=command, description="Ship the fix") for command in commands(token)),
    ]
    agent.open(model.script(PROMPT, *steps, ENDING))

    assert "\n+ total_0 = to_cents(" in read(phone, "Permission request · Edit tax.py (+22 -22)")
    read(phone, "Permission request · Write tax.py (+1, replaces 22 lines)")
    assert "\n+ DSN=***\n" in read(
        phone, "Permission request · Write .env.production (+1, new file, contents hidden)"
    )
    read_the_rest(phone, token)


@on(Codex)
def test_a_session_of_codex(agent, model, phone, box):
    start_project(box)
    token = "ghp_" + secrets.token_hex(18)
    removed = "".join(f"-{line}\n" for line in OLD.splitlines())
    added = "".join(f"+{line}\n" for line in NEW.splitlines())
    patch = f"*** Update File: tax.py\n@@\n{removed}{added}*** Add File: .env.production\n+DSN=plainword\n"
    edit = call("exec_command", cmd=f"apply_patch <<'END'\n*** Begin Patch\n{patch}*** End Patch\nEND")
    agent.open(model.script(PROMPT, edit, *map(agent.shell, commands(token)), ENDING))

    change = read(
        phone,
        "Permission request · 2 files, open to read: Write .env.production (+1, new file, contents hidden)…",
    )
    assert "\nEdit tax.py (+22 -22)\n" in change
    assert "\n+total_0 = to_cents(" in change
    assert "plainword" not in change
    read_the_rest(phone, token)
