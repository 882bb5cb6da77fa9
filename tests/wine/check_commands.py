"""The installed command on a Chinese Windows, from a path with a space and Chinese in it."""

import ctypes
import json
import os
import subprocess
import sys
import time
import winreg
from pathlib import Path

import psutil

from a4agent_cli import other_programs
from a4agent_cli.desktop.windows.autostart import RUN
from a4agent_cli.store import heartbeat
from tests.support.sandbox import decision, payload
from tests.support.waiting import until

BASH = Path(sys.base_prefix, "Library/usr/bin/bash.exe")
COMMAND = "echo 删除旧文件 🎉"  # GBK has the Chinese, but not the emoji


READ_CONSOLE = """
import ctypes, msvcrt, os, subprocess, sys
kernel32, text = ctypes.windll.kernel32, ctypes.create_unicode_buffer(1000)
assert kernel32.SetConsoleOutputCP(936)
console = os.open("CONOUT$", os.O_RDWR)
subprocess.run(sys.argv[1:], stdout=console, check=True)
handle = ctypes.c_void_p(msvcrt.get_osfhandle(console))
assert kernel32.ReadConsoleOutputCharacterW(handle, text, 999, 0, ctypes.byref(ctypes.c_ulong()))
sys.stdout.buffer.write(text.value.encode(errors="replace"))
"""

LIST_CONSOLE = """
import ctypes, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
pids = (ctypes.c_ulong * 64)()
print(pids[: ctypes.windll.kernel32.GetConsoleProcessList(pids, 64)], flush=True)
"""


def request(engine="claude"):
    return json.dumps(
        payload(f"{engine}/permission-bash", tool_input={"command": COMMAND}), ensure_ascii=False
    )


def test_the_data_folder_is_under_appdata(box):
    del box.env["A4AGENT_HOME"]
    topic = box.run("topic").stdout.strip()
    assert topic in (box.root / "a4agent/phone_config.json").read_text(encoding="utf-8")


def test_the_line_that_install_hooks_wrote_makes_the_round_trip_through_bash(box, subscribe, server):
    box.data = box.root / "我的 data's"
    box.env["A4AGENT_HOME"] = str(box.data)
    phone = subscribe(server)
    box.run("install-hooks", "--engine", "codebuddy", encoding="gbk")
    del box.env["A4AGENT_HOME"]
    (entry,) = json.loads((box.root / ".codebuddy/settings.json").read_bytes())["hooks"]["PermissionRequest"]
    line = entry["hooks"][0]["command"]
    assert "My' 'Tools' '工具" in line

    bash = box.spawn([BASH, "-c", line], stdin=subprocess.PIPE)
    with bash.stdin:
        bash.stdin.write(request("workbuddy"))
    push = phone.receive(COMMAND)
    time.sleep(1)  # long enough for the hook to look whether its engine is still there
    phone.tap(push, "Approve")
    assert bash.wait(timeout=20) == 0
    output = bash.stdout.readline()  # no end may come: Wine's explorer.exe can inherit the pipe
    assert json.loads(output)["hookSpecificOutput"]["decision"]["behavior"] == "allow"


def test_chinese_survives_both_ways_whatever_the_code_page(box, phone):
    assert ctypes.windll.kernel32.GetACP() == 936
    hook = box.hook("permission", "claude", request())
    phone.receive(COMMAND)
    phone.type("不要删除 🙏")
    assert "不要删除 🙏" in decision(hook)["message"]


def test_a_gbk_console_or_pipe_shows_chinese_and_survives_the_rest(box, phone):
    box.hook("permission", "claude", request())
    phone.receive(COMMAND)
    in_console = [sys.executable, "-c", READ_CONSOLE, *box.program, "pending"]
    screen, errors = box.spawn(in_console, creationflags=subprocess.CREATE_NEW_CONSOLE).communicate(
        timeout=60
    )
    assert "删除旧文件" in "".join(screen.split()), errors
    assert "删除旧文件" in box.run("pending", encoding="gbk").stdout
    for command in ("qr", "status", "history", "--help"):
        assert box.run(command, encoding="gbk").stdout


def test_the_daemon_starts_and_stops(box, home):
    box.run("daemon", "start", encoding="gbk")
    pid = until(lambda: heartbeat.daemon_pid(home), box.log)
    box.run("daemon", "stop", encoding="gbk")
    until(lambda: not psutil.pid_exists(pid))


def test_the_line_under_the_run_key_starts_a_daemon_that_has_no_console(box, home, own_profile):
    box.run("daemon", "autostart", "on", encoding="gbk")
    with winreg.OpenKey(winreg.HKEY_CURRENT_USER, RUN) as key:
        _, line, _ = winreg.EnumValue(key, 0)
    box.run("daemon", "autostart", "off", encoding="gbk")
    del os.environ["A4AGENT_HOME"]
    no_streams = subprocess.STARTUPINFO(
        dwFlags=subprocess.STARTF_USESTDHANDLES, hStdInput=0, hStdOutput=0, hStdError=0
    )
    starter = subprocess.run(
        line, startupinfo=no_streams, creationflags=subprocess.DETACHED_PROCESS, timeout=60
    )
    assert starter.returncode == 0, box.log()
    assert heartbeat.daemon_pid(home)
    box.run("daemon", "stop", encoding="gbk")


def test_the_daemon_is_not_on_the_console_that_started_it(box, home):
    """Closing a terminal's tab ends every process on its console."""
    starter = box.spawn(
        [sys.executable, "-c", LIST_CONSOLE, *box.program, "daemon", "start"],
        creationflags=subprocess.CREATE_NEW_CONSOLE,
    )
    on_console = json.loads(starter.stdout.readline())
    starter.wait(60)
    assert on_console
    assert until(lambda: heartbeat.daemon_pid(home), box.log) not in on_console
    box.run("daemon", "stop", encoding="gbk")


def test_a_task_is_readable_in_utf_8_and_in_gbk(box, phone):
    source = "import os, time; os.write(1, '构建完成\\n'.encode()); time.sleep(1); "
    source += "os.write(1, '测试通过\\n'.encode('gbk'))"
    in_console = [sys.executable, "-c", READ_CONSOLE, *box.program, "run", "--", sys.executable, "-c", source]
    screen, errors = box.spawn(in_console, creationflags=subprocess.CREATE_NEW_CONSOLE).communicate(
        timeout=60
    )
    assert "构建完成测试通过" in "".join(screen.split()), errors
    assert "构建完成\n测试通过" in phone.receive("Done")["message"]


def test_text_gets_past_a_batch_file_from_npm(box):
    shim, text = box.bin / "codex.cmd", 'Ship it! 100% "sure" & 好'
    python = os.path.relpath(sys.executable, box.bin)
    shim.write_text(f'@ECHO off\n"%dp0%\\{python}"   %*\n', encoding="utf-8")
    echo = "import json, sys; print(json.dumps(sys.argv[1]))"
    assert json.loads(other_programs.output_of(str(shim), "-c", echo, text, timeout=60)) == text


def test_a_timeout_ends_the_whole_task(box, phone):
    child = [sys.executable, "-c", "import os, time; print('pid', os.getpid(), flush=True); time.sleep(600)"]
    parent = [sys.executable, "-c", f"import subprocess; subprocess.run({child})"]
    result = box.run("run", "--timeout", 5, "--", *parent, check=False, encoding="gbk")
    assert result.returncode == 124
    phone.receive("Timed out")
    until(lambda: not psutil.pid_exists(int(result.stdout.split()[1])))
