"""The daemon looks after itself, and after what hooks could not do."""

import json
import os
import shutil
import signal
import sys
import time
from pathlib import Path

import pytest

import a4agent_cli
from a4agent_cli.desktop import queue
from a4agent_cli.store import history, log
from tests.support.ntfy import Phone
from tests.support.waiting import free_port, until


def banner(number, expires=float("inf")):
    return queue.Banner(str(number), "title", "kind", "app", "", "session", expires=expires)


def test_it_starts_once_and_stops_cleanly(box):
    assert box.run("daemon", "status", check=False).returncode == 1
    started = box.run("daemon", "start").stdout
    assert box.run("daemon", "start").stdout == box.run("daemon", "status").stdout == started
    assert "running already" in box.run("daemon", check=False).stderr
    box.run("daemon", "--if-needed")  # or a service manager would start it again and again
    box.run("daemon", "stop")
    until(lambda: not box.processes())
    assert "daemon stopped" in box.log()


@pytest.mark.posix
def test_it_starts_again_after_a_kill_and_exits_0_on_a_signal(box):
    killed = box.daemon()
    killed.kill()
    killed.wait()
    assert not box.json("status")["daemon"]
    daemon = box.daemon()
    daemon.terminate()
    assert daemon.wait(20) == 0


def test_with_a_daemon_an_ending_costs_the_hook_no_network(box, phone):
    box.daemon()
    box.program = [
        sys.executable,
        "-c",
        "import sys; sys.modules['httpx'] = None; import a4agent_cli.__main__ as m; m.main()",
    ]
    box.finish()
    phone.receive("Done")


def test_what_could_not_be_pushed_is_delivered_once_when_the_network_returns(box, phone, link):
    link.cut()
    box.daemon()
    box.finish(session_id="ended")
    tries = link.connections
    until(lambda: link.connections > tries + 2)
    link.mend()
    phone.receive("Done", timeout=30)
    until(lambda: not box.entries("outbox"))
    assert len(phone.pushes()) == 1


def test_a_stale_push_is_dropped(box, phone, link):
    link.cut()
    box.finish()
    box.kill_everything()
    link.mend()
    (file,) = (box.data / "outbox").glob("*.json")
    file.write_text(json.dumps(json.loads(file.read_bytes()) | {"created": time.time() - 7200}))
    box.daemon()
    until(lambda: box.json("history")[-1]["why"] == "it went stale")
    assert phone.pushes() == box.entries("outbox") == []


def test_a_new_topic_applies_without_a_restart(box, phone):
    box.daemon()
    fresh = Phone(phone.server, box.run("topic", "reset").stdout.strip())
    phone.type("to the old topic")
    fresh.type("hello?")
    fresh.receive("nothing is waiting")
    assert phone.pushes() == []


def test_failing_jobs_stop_no_other_and_recover(box, phone):
    box.configure(hook__opencode=True)
    (box.data / "opencode.json").write_text(json.dumps({"url": f"http://127.0.0.1:{free_port()}"}))
    (box.data / "notify-queue").write_text("a file where the queue should be")
    box.daemon()
    until(lambda: "OpenCode" in box.log() and "banners" in box.log())
    box.finish()
    phone.receive("Done")


@pytest.mark.posix
def test_an_upgraded_package_takes_over_by_itself(box):
    package = shutil.copytree(Path(a4agent_cli.__file__).parent, box.project / "a4agent_cli")
    box.program = [sys.executable, "-m", "a4agent_cli"]
    daemon = box.daemon()
    os.utime(package / "__init__.py")
    until(lambda: box.log().count(" started") == 2, box.log)
    assert daemon.poll() is None


def test_the_queue_is_drained_in_order_without_the_stale_and_the_damaged(box, home):
    for each in (banner(1), banner(2, expires=1), banner(3), banner(4)):
        queue.show(home, each)
    (box.data / "notify-queue/0-damaged.json").write_text("{")
    queue.withdraw(home, "3")
    queue.withdraw(home, "shown earlier")
    assert list(queue.drain(home)) == [banner(1), banner(4), "shown earlier"]
    assert list((box.data / "notify-queue").iterdir()) == []
    assert (box.data / "notify-queue.damaged").read_text() == "{"


def test_everything_that_grows_has_a_bound(box, home):
    for number in range(150):
        queue.show(home, banner(number))
        log.note(home, "x" * 20_000)
        history.add(home, history.NO_ENTRY._replace(summary="x" * 20_000), str(number))
    kept = [int(each.id) for each in queue.drain(home)]
    assert 95 <= len(kept) <= 100
    assert kept == list(range(150 - len(kept), 150))
    assert sum(file.stat().st_size for file in box.data.iterdir()) < 2_200_000
    assert [int(entry.result) for entry in history.latest(home, 26)] == list(range(124, 150))


@pytest.mark.posix
def test_every_command_calls_a_stalled_daemon_stalled(box, phone):
    daemon = box.daemon()
    daemon.send_signal(signal.SIGSTOP)
    os.utime(box.data / "daemon.json", (0, 0))
    for command in (["daemon", "status"], ["status"], ["doctor"]):
        assert f"stalled (pid {daemon.pid})" in box.run(*command, check=False).stdout
    assert box.run("daemon", "status", check=False).returncode == 1
