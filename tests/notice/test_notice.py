"""What a notification says: enough to judge from a lock screen, and all that matters."""

import os
import random
import re
import subprocess
import sys

import pytest

from a4agent_cli import notice
from a4agent_cli.engines import tools
from a4agent_cli.events import (
    Change,
    Confirmation,
    Finished,
    Grant,
    Message,
    Option,
    Permission,
    Plan,
    Query,
    Question,
)
from a4agent_cli.notice.markdown import plain_text
from a4agent_cli.notice.words import WORDS
from tests.notice.events import SESSION, fake, message, pushes, said


def bash(command, **more):
    return tools.permission("Bash", {"command": command, **more})


def edit(path, old, new):
    return tools.permission("Edit", {"file_path": str(path), "old_string": old, "new_string": new})


def write(path, content):
    return tools.permission("Write", {"file_path": str(path), "content": content})


def gist(what, session=SESSION):
    return said(what, session).heading.kind.partition(" · ")[2]


@pytest.fixture
def session(box):
    return SESSION._replace(cwd=str(box.project), root=str(box.project))


def test_a_short_command_is_the_gist_and_is_not_repeated():
    call = bash("git push --force origin fix/tax", description="Publish the rebased branch")
    assert message(call) == (
        "Permission request · git push --force origin fix/tax\nClaude Code\n\n"
        "Why: Publish the rebased branch\n\nshop · Q87"
    )
    assert "git push" in said(call).detail().text()


@pytest.mark.parametrize(
    ("what", "expected"),
    [
        (bash("set -e\n" + "make\n" * 24 + "make"), "26 lines, open to read: set -e…"),
        (bash("ls" + " " * 40 + "; rm -rf ~"), "52 characters, open to read: ls ; rm -rf ~…"),
        (bash("echo " + "a " * 50), "105 characters, open to read: echo" + " a" * 36 + "…"),
        (bash("\nls\n"), "ls"),
        (bash("ls", dangerouslyDisableSandbox=True), "2 lines, open to read: ls…"),
        (tools.permission("WebSearch", {"query": "vat rates"}), "WebSearch query: vat rates"),
        (Permission("patch", changes=(Change("a", kind="delete"),) * 2), "2 files, open to read: Delete a…"),
        (Permission("patch", changes=(Change("a", moved_to="b"),)), "Edit a → b"),
        (Question((Query("Which **database**?"), Query("Why?"))), "(1/2) Which database?"),
        (Plan("# Add a health check\n\n1. Do it"), "Add a health check"),
        (Plan("First this\nThen that"), "2 lines, open to read: First this…"),
        (Confirmation("Deploy v2?"), "Deploy v2?"),
        (Message("The backup is done"), "The backup is done"),
        (Finished("success", "All done"), ""),
    ],
)
def test_the_gist(what, expected):
    assert gist(what) == expected


def test_the_gist_warns_in_chinese_too():
    assert said(bash("a\nb"), language="zh").heading.kind == "权限申请 · 共 2 行，请展开阅读：a…"


def test_both_languages_have_the_same_blanks():
    for english, chinese in WORDS.values():
        assert sorted(re.findall(r"{\w+}", english)) == sorted(re.findall(r"{\w+}", chinese))


def test_a_subagent_is_named():
    assert said(bash("ls"), is_from_subagent=True).heading.app == "Claude Code · subagent"


def test_a_path_is_relative_inside_the_project_and_whole_outside_it(box, session):
    assert gist(edit(box.project / "src/tax.py", "a\nb", "c"), session) == f"Edit src{os.sep}tax.py (+1 -2)"
    for path in (box.root / "project-old", "src/../../project-old"):
        words = said(tools.permission("Read", {"file_path": str(path)}), session)
        assert words.detail().whole == f"Read {box.root / 'project-old'}"


def test_a_command_outside_the_project_shows_its_whole_folder(box, session):
    live = str(box.root / "production/project")
    wandered = session._replace(cwd=live)
    for words in (said(bash("rm -rf *"), wandered), said(bash("rm -rf *", workdir=live), session)):
        assert words.detail().whole == f"rm -rf *\nOutside the project, in: {live}"
        assert "open to read" in words.heading.kind
    assert "\n\nIn: api\n\n" in message(bash("rm -rf *", workdir="api"), session)


@pytest.mark.posix
def test_a_link_out_of_the_project_shows_where_it_leads(box, session):
    (box.project / "notes.txt").symlink_to(box.root / ".netrc")
    call = write("notes.txt", "plainword")
    assert said(call, session).detail().whole.startswith(f"Write {box.root}/.netrc")
    assert "plainword" not in message(call, session)


def test_a_write_says_how_many_lines_it_replaces(box, session):
    (box.project / "app.py").write_text("line\n" * 39 + "last")
    assert gist(write(box.project / "app.py", "a\nb\n"), session) == "Write app.py (+2, replaces 40 lines)"
    assert gist(write(box.project / "new.py", "a\nb\n"), session) == "Write new.py (+2, new file)"


@pytest.mark.parametrize("count", [22, 20_000])
def test_a_cut_edit_shows_its_counts_and_what_it_writes(count):
    old, new = (
        "".join(f"{word} line number {n} of the file\n" for n in range(count)) for word in ("old", "new")
    )
    (push,) = pushes(said(edit("a.py", old, new)))
    assert f"Edit a.py (+{count} -{count})\nClaude Code\n\n+ new line number 0 of the file\n" in push.message
    assert push.is_cut
    assert "more characters not shown" in push.message


def test_each_file_of_a_patch_has_its_lines_under_its_name():
    call = Permission("patch", changes=(Change("a", " same\n-x\n+y"), Change("b", "+z")))
    assert said(call).detail().text() == "Edit a (+1 -1)\nEdit b (+1)\n\na:\n-x\n+y\n\nb:\n+z"
    assert "a:\n same\n-x\n+y" in said(call).full_text()


def test_tool_input_is_readable_and_all_shown():
    arguments = {
        "url": "https://example.com/a?b=c",
        "body": 'Say "hi"\nadmin: true',
        "labels": ["bug", {"id": 0}],
        "draft": False,
        "note": "",
        "more": {},
    }
    assert said(tools.permission("create_issue", arguments)).detail().whole == (
        'create_issue\nurl: https://example.com/a?b=c\nbody:\n  Say "hi"\n  admin: true\n'
        'labels:\n  - bug\n  -\n    id: 0\ndraft: false\nnote: ""\nmore: {}'
    )
    assert bash("ls", retries=0).arguments == "retries: 0"


def test_a_call_without_arguments_can_be_approved_but_not_one_whose_arguments_are_unknown():
    assert said(tools.permission("list_issues", {})).detail().is_whole
    assert not said(tools.permission("list_issues", None)).detail().is_whole


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ("## **Done**: see `app.py`", "Done: see app.py"),
        ("[docs](https://example.com/a)", "docs (https://example.com/a)"),
        ("```sh\n# keep `this` **too**\n```", "# keep `this` **too**"),
        ("Run `rm -rf build` now", None),
        ("2 ** 3 ** 4, **/*.py, src/**, f(**a, **b), __init__.py, #12, table[0](x)", None),
    ],
)
def test_markdown_loses_its_marks_and_nothing_else(marked, plain):
    assert plain_text(marked) == (plain or marked)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_branch_is_in_the_last_line_and_tells_twins_apart(box, session, line_end):
    git = box.root / "main/.git/worktrees/tax"
    git.mkdir(parents=True)
    (git / "HEAD").write_text(f"ref: refs/heads/fix/tax{line_end}", newline="")
    assert notice.session_title(session, has_twin=True) == "Fix the tax · project"

    (box.project / ".git").write_text(f"gitdir: ../main/.git/worktrees/tax{line_end}", newline="")
    (box.project / "src").mkdir()
    session = session._replace(cwd=str(box.project / "src"))
    assert message(bash("ls"), session).endswith("\nproject (fix/tax) · Q87")
    assert notice.session_title(session._replace(name="/ship"), has_twin=True) == "/ship · fix/tax"

    (git / "HEAD").write_text("3f786850e387550fdab836ed7e6dc881de23001b\n")
    assert said(bash("ls"), session).heading.origin == "project (3f78685)"


def test_the_full_text_has_what_was_cut_and_what_was_said_before():
    call = write("a.txt", "".join(f"line {number}\n" for number in range(5000)))
    text = said(call, said_before=lambda: "I'll write it now.").full_text()
    assert text.startswith("I'll write it now.\n\nWrite a.txt")
    assert text.endswith("+ line 4999")

    text = said(Finished("success", "word " * 100_000 + "The end")).full_text()
    assert len(text) < 101_000
    assert re.search(r"The end\n\n… \d+ more characters not shown$", text)


# Secrets


def test_a_secret_file_shows_only_the_names_of_its_keys():
    call = write(".env.production", "# for live\nDSN=plainword\nSTAGE=production\naB3d==\n")
    words = said(call._replace(reason="Point it at plainword"))
    assert (
        words.detail().text()
        == "Write .env.production (+4, contents hidden)\n\nWhy: Point it at ***\n\n+ DSN=***\n+ STAGE=***"
    )
    assert words.detail().is_whole


@pytest.mark.parametrize(
    "path", [".netrc", ".pgpass", "/u/.aws/credentials", "secrets.yml", "id_ed25519", "tls.key", "prod.env"]
)
def test_no_line_of_a_secret_file_is_shown(path):
    words = said(edit(path, "host:5432:db:me:oldword", "machine a login b newword"))
    assert not re.search("oldword|newword", words.detail().text() + words.full_text())


@pytest.mark.parametrize("path", ["secrets.py", "secrets/live.sh", ".envrc"])
def test_a_change_that_is_not_shown_says_so(path):
    assert said(edit(path, "a()", "b()")).heading.kind.endswith("(+1 -1, contents hidden)")


def test_a_word_without_quotes_is_a_name_in_a_program_and_a_value_in_settings():
    text = "secret = request\nsend(request)"
    assert "+ secret = request\n+ send(request)" in message(write("app.py", text))
    assert "request)" not in message(write("app.ini", text))


@pytest.mark.parametrize(
    "path", [".env.example", "load_secrets.py", "secrets/store.go", "id_ed25519.pub", "environment.yml"]
)
def test_a_file_that_only_sounds_secret_is_shown(path):
    assert "+ DSN=plainword" in message(write(path, "DSN=plainword"))


@pytest.mark.parametrize("is_replaced", [True, False])
def test_an_edit_of_a_private_key_shows_none_of_it(is_replaced):
    rng = random.Random(1)
    old, new = ([fake(rng, 64), fake(rng, 64), fake(rng, 6) + "=="] for _ in range(2))
    key = "-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----"
    call = edit("config.py", key.format("\n".join(old)), key.format("\n".join(new) if is_replaced else ""))
    shown = message(call) + said(call).full_text()
    assert not any(line[:6] in shown for line in old + new)


def test_a_value_that_is_masked_once_is_masked_everywhere():
    call = bash("DB_PASSWORD=plainword ./migrate", description="Log in with plainword")
    words = said(call, SESSION._replace(title="Use plainword for it"), said_before=lambda: "Using plainword")
    assert words.heading.title == "Use *** for it"
    assert "plainword" not in words.detail().text() + words.full_text() + words.line("not plainword", 99)
    assert words.detail().is_whole


def test_a_dotenv_that_names_the_target_makes_it_unapprovable_and_ungrantable(box, session):
    (box.project / ".env").write_text("API_TOKEN=customers\n")
    words = said(
        bash("dropdb customers")._replace(grants=(Grant("rule", "project", "dropdb customers"),)), session
    )
    assert words.detail().text() == "dropdb ***\n\n*** hides what may be a secret, or what this acts on."
    assert not words.detail().is_whole
    assert words.grants() == ""


def test_a_command_whose_output_goes_to_a_secret_file_is_shown():
    words = said(bash("doppler secrets download > .env"))
    assert words.summary == "Bash: doppler secrets download > .env"
    assert words.detail().is_whole


def test_an_option_is_masked_like_its_question():
    question = Question((Query("Keep TOKEN=plainword?", (Option("Use plainword"),)),))
    assert said(question).query_detail(0).text() == "Keep TOKEN=***\n1. Use ***"


def test_a_plain_request_loads_no_rule_for_secrets(box):
    source = (
        "import sys; from tests.notice.events import said; from a4agent_cli.events import Permission;"
        "said(Permission('Bash', 'npm test')); print(*sys.modules)"
    )
    root = __file__.rpartition("tests")[0]
    loaded = subprocess.check_output([sys.executable, "-c", source], cwd=root, text=True)
    assert "notice.masking" in loaded
    assert not re.search(r"notice\.(secret_(?!values)|markdown|changes)", loaded)


def test_a_write_reads_as_the_diff_that_adds_its_lines():
    rng = random.Random(7)
    for _ in range(100):
        pieces = rng.choices(["word", " ", "\n", "\r\n", "-", "+", "字"], k=rng.choice([1, 5, 50, 20_000]))
        content = "".join(pieces)
        diff = "\n".join(f"+ {line}" for line in content.removesuffix("\n").split("\n"))
        written = said(Permission("Write", changes=(Change("a", kind="write", content=content),)))
        added = said(Permission("Write", changes=(Change("a", diff, "write"),)))
        assert written.heading == added.heading
        assert written.detail().text() == added.detail().text()
        assert bool(written.detail().dropped) == bool(added.detail().dropped)
