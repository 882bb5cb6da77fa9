"""Promise 2: whatever goes wrong, a hook exits 0 within seconds, with one decision or nothing."""

import json
import os
import random
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from a4agent_cli import engines, hook
from a4agent_cli.relay import staying
from a4agent_cli.store.files import lock
from tests.support.sandbox import PAYLOADS, bash, decision, payload
from tests.support.waiting import free_port, until


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["permission", "--engine", "claude", "--frobnicate"], "unknown argument '--frobnicate'"),
        (["permission", "--engine", "hal"], "no engine 'hal'"),
        (["permission", "--engine", "opencode"], "has no hooks"),
        (["permission", "--engine"], "no engine ''"),
        (["dance", "--engine", "claude"], "the kind must be"),
        ([], "the kind must be"),
    ],
)
def test_a_bad_command_line(box, phone, arguments, cause):
    result = box.run("hook", *arguments, input=json.dumps(bash("ls")))
    assert result.stdout + result.stderr == ""
    assert cause in box.log()
    assert phone.events() == []


@pytest.mark.parametrize(
    ("stdin", "cause"),
    [
        ("", "not JSON"),
        ("hello", "not JSON"),
        ("[1]", "not a JSON object"),
        ("{}", "not what Claude Code sends"),
        (lambda: '{"a":' * 101 + "1" + "}" * 101, "nested deeper than 100"),
        (lambda: "[" * 200_000, "nested deeper than 100"),
        (lambda: " " * (65 << 20), "larger than 64 MB"),
    ],
)
def test_stdin_that_is_not_the_engines_json(box, phone, stdin, cause):
    file = box.root / "stdin"  # on a busy machine, a pipe might not pass 65 MB within the hook's patience
    file.write_text(stdin() if callable(stdin) else stdin)
    with file.open() as source:
        result = box.run("hook", "permission", "--engine", "claude", stdin=source, input=None)
    assert result.stdout + result.stderr == ""
    assert cause in box.log()


def test_stdin_that_never_ends(box, phone):
    process = box.start("hook", "permission", "--engine", "claude", stdin=subprocess.PIPE)
    process.stdin.write('{"session_id": ')
    process.stdin.flush()
    assert process.wait(20) == 0
    assert "not JSON" in box.log()


@pytest.mark.parametrize("text", ['{"enabled": tru', '{"hook": 5}', '{"hook": {"timeout": "soon"}}'])
def test_a_broken_config_is_logged_and_left_alone(box, phone, text):
    (file := box.data / "phone_config.json").write_text(text)
    assert decision(box.ask()) is None
    assert "phone_config.json" in box.log()
    assert file.read_text() == text


def test_a_dead_server(box, phone):
    box.configure(server=f"http://127.0.0.1:{free_port()}")
    assert decision(box.ask_hidden()) is None
    box.finish()
    assert "can't reach" in box.log()
    assert phone.topic not in box.log()


@pytest.mark.posix
def test_a_full_disk(box, phone):
    import resource

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    for kind, stdin in (("permission", bash("ls")), ("stop", payload("claude/stop"))):
        assert decision(box.hook(kind, "claude", stdin, preexec_fn=fill_the_disk)) is None
    assert not list(box.data.rglob("*.tmp"))
    phone.receive("Done")


def test_a_data_folder_that_cannot_be_made(box):
    box.data.write_text("a file is in the way")
    assert decision(box.ask()) is None


def test_a_held_lock(box, phone):
    with lock(str(box.data / "codes.json.lock")):
        assert decision(box.ask()) is None
    assert "holds" in box.log()


@pytest.mark.posix
@pytest.mark.parametrize("through", ["", "a shell"])
def test_a_hook_does_not_outlive_its_engine(box, phone, through):
    command = [*box.program, "hook", "permission", "--engine", "claude"]
    command = ["/bin/sh", "-c", '"$@"; true', "sh", *command] if through else command
    stdout = "subprocess.PIPE" if through else "subprocess.DEVNULL"
    stdin = json.dumps(bash("ls")).encode()
    source = f"import subprocess; subprocess.run({command}, input={stdin}, stdout={stdout})"
    engine = box.spawn([sys.executable, "-c", source])
    phone.receive()
    engine.kill()
    until(lambda: not box.processes())
    phone.gets_empty()


@pytest.mark.parametrize(
    "locale", [{"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}, {"PYTHONIOENCODING": "gbk"}]
)
def test_any_locale(box, phone, locale):
    process = box.hook(
        "permission", "claude", json.dumps(bash("echo 你好 🙂"), ensure_ascii=False), env=locale
    )
    phone.receive("echo 你好 🙂")
    phone.type("不行 🙂")
    assert decision(process)["message"] == "不行 🙂"
    for command in ("history", "status", "qr"):
        assert box.run(command, env=locale, encoding="latin-1").stdout


def mutated(value, rng):
    if rng.random() < 0.06:
        return rng.choice(
            [None, 0, -1.5, True, "", "\ud800\x00\u202e", [], {}, [[]], [None], {"type": 1}, "x" * 30_000]
        )
    if isinstance(value, dict):
        return {key: mutated(inner, rng) for key, inner in value.items() if rng.random() > 0.03}
    return [mutated(inner, rng) for inner in value] if isinstance(value, list) else value


@pytest.mark.posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("engine", [each.id for each in engines.every() if each.hook_format])
def test_no_payload_makes_a_hook_fail_or_print_anything(box, phone, engine):
    import a4agent_cli.phone.channel  # noqa: F401  so that the forks need not

    box.configure(hook__timeout=0, hook__plan_timeout=0, hook__mode="out")
    rng = random.Random(engine)
    own, others = sorted(PAYLOADS.glob(f"{engine}/*.json")), sorted(PAYLOADS.glob("claude/*.json"))
    stdin, output = box.root / "stdin", box.root / "output"
    for _ in range(30):
        stdin.write_text(json.dumps(mutated(json.loads(rng.choice(own * 4 + others).read_bytes()), rng)))
        kind = rng.choice(["permission", "question", "stop"])
        if not (pid := os.fork()):
            os.dup2(os.open(stdin, os.O_RDONLY), 0)
            sys.stdout = sys.stderr = output.open("w")
            for stream in (1, 2):
                os.dup2(sys.stdout.fileno(), stream)
            staying.stay = lambda *_, once_listening=lambda: None: once_listening()  # or it would, for hours
            hook.main([kind, "--engine", engine])
        with suppress(psutil.NoSuchProcess):
            assert psutil.Process(pid).wait(20) == 0, stdin.read_text()
        assert output.read_text() == "", stdin.read_text()
    assert box.json("history")  # not every payload was refused at the door


@pytest.mark.parametrize(
    ("engine", "kind", "name"),
    [
        ("claude", "permission", "claude/permission-bash"),
        ("codex", "permission", "codex/permission-bash"),
        ("claude", "stop", "claude/stop"),
    ],
)
def test_the_path_at_the_desk_imports_nothing_heavy(box, phone, engine, kind, name):
    box.configure(hook__mode="home", events__success=False)
    box.program = [sys.executable, "-X", "importtime", "-m", "a4agent_cli"]
    report = box.hook(kind, engine, payload(name)).communicate()[1]
    ours = report[report.index("a4agent_cli") :]  # what the interpreter loads by itself is not our doing
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in ours.splitlines()}
    heavy = {
        "click",
        "httpx",
        "filelock",
        "tomlkit",
        "logging",
        "dataclasses",
        "pathlib",
        "subprocess",
        "psutil",
        "ssl",
    }
    assert "json" in imported
    assert not imported & heavy
    assert box.entries("notify-queue")


@pytest.mark.parametrize(
    ("kind", "name"), [("permission", "claude/permission-bash"), ("activity", "claude/post-tool-batch")]
)
def test_the_most_frequent_hooks_import_nothing_that_they_do_not_use(box, phone, kind, name):
    box.configure(hook__mode="home")
    box.program = [sys.executable, "-X", "importtime", "-m", "a4agent_cli"]
    report = box.hook(kind, "claude", payload(name)).communicate()[1]
    ours = report[report.index("a4agent_cli") :]
    imported = {line.rpartition("|")[2].strip() for line in ours.splitlines()}
    assert box.entries("sessions")
    unused = ("documents", "desktop.tmux", "engines.definition", "install", "store.running")
    assert not imported & {"threading", "zlib", *(f"a4agent_cli.{name}" for name in unused)}


def test_a_byte_order_mark_on_stdin_and_in_the_config(box, phone):
    config = box.data / "phone_config.json"
    config.write_text(config.read_text(), encoding="utf-8-sig")
    box.hook("permission", "claude", "\ufeff" + json.dumps(bash("git push")))
    phone.receive("git push")
