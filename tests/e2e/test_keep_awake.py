"""Keeping the machine awake, on GNOME's real session manager and a stand-in for logind."""

import os
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from a4agent_cli.desktop.keep_awake import KeepAwake
from a4agent_cli.desktop.linux import logind
from tests.support.desktop import Gnome, Logind, installed, stop
from tests.support.waiting import until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs X11 and D-Bus")


def test_sleep_is_forbidden_only_while_that_is_wanted_and_the_battery_lasts(box, monkeypatch):
    battery = SimpleNamespace(percent=80, power_plugged=False)
    monkeypatch.setattr(psutil, "sensors_battery", lambda: battery)
    with closing(KeepAwake()) as awake:
        assert awake.update(True) == "unavailable"
        gnome = Gnome(box)
        os.environ.update(gnome.env)

        assert [awake.update(True), awake.update(True), gnome.forbids_sleep()] == ["held", "held", True]
        assert not gnome.forbids_locking()
        assert [awake.update(False), gnome.forbids_sleep()] == ["released", False]

        awake.update(True)
        battery.percent = 15
        assert [awake.update(True), gnome.forbids_sleep()] == ["low battery", False]
        battery.power_plugged = True
        assert [awake.update(True), gnome.forbids_sleep()] == ["held", True]

        stop(gnome.manager)
        assert [awake.update(False), awake.update(True)] == ["released", "unavailable"]


def test_the_daemon_keeps_the_machine_awake_while_a_task_runs(box):
    gnome = Gnome(box)
    box.env |= gnome.env
    box.daemon()
    assert not gnome.forbids_sleep()

    task = box.start("run", "--", sys.executable, "-c", "input()", stdin=subprocess.PIPE)
    until(gnome.forbids_sleep)
    until(lambda: box.json("status")["keep_awake"] == "held")
    task.communicate("\n")
    until(lambda: not gnome.forbids_sleep())


def test_on_other_desktops_logind_is_asked_unless_that_would_stop_the_lock(box, monkeypatch):
    monkeypatch.setattr(logind, "IDLE_MANAGERS", ["our-swayidle"])  # the developer may run the real one
    service = Logind(box)
    with closing(KeepAwake()) as awake:
        os.environ["DBUS_SYSTEM_BUS_ADDRESS"] = f"unix:path={box.root}/no-bus"
        assert awake.update(True) == "unavailable"
        os.environ.update(service.env)
        assert [awake.update(True), awake.update(True), service.inhibited()] == ["held", "held", ["idle"]]
        assert awake.update(False) == "released"
        until(lambda: not service.inhibited())

        assert awake.update(True) == "held"
        (box.bin / "our-swayidle").symlink_to(installed("sleep"))
        box.spawn(["our-swayidle", 600])
        until(lambda: awake.update(True) == "unavailable")
        until(lambda: not service.inhibited())


def test_loginds_inhibitor_ends_with_a_process_that_is_killed(box):
    service = Logind(box)
    source = """
from a4agent_cli.desktop.linux import logind
logind.IDLE_MANAGERS = ()
inhibitor = logind.IdleInhibitor()
print(inhibitor.hold(), flush=True)
input()
"""
    holder = box.spawn([sys.executable, "-c", source], env=service.env, stdin=subprocess.PIPE)
    assert (holder.stdout.readline(), service.inhibited()) == ("True\n", ["idle"])
    stop(holder)
    until(lambda: not service.inhibited())
