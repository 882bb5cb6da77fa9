"""Checks the whole chain from engine to phone, and says how to mend each broken link."""

import os
import stat
import sys
from collections.abc import Iterator
from shlex import quote

from a4agent_cli import daemon, engines, policy
from a4agent_cli.desktop import autostart, banners, presence
from a4agent_cli.doctor import installs, server
from a4agent_cli.doctor.finding import Finding, broken, ok, warning
from a4agent_cli.errors import Problem
from a4agent_cli.store import config as settings
from a4agent_cli.store.home import Home


def examine(home: Home) -> Iterator[Finding]:
    try:
        config = settings.load(home)
    except (Problem, OSError) as problem:
        yield broken("config", str(problem), f"Correct or delete {home.file(settings.FILE)}")
        return
    yield _config(home, config)
    if config.pushes:
        yield from server.examine(home, config)
    yield from installs.examine(home)
    yield _daemon(home, config)
    if config.desktop:
        obstacle = banners.problem()
        yield warning("banners", *obstacle) if obstacle else ok("banners", "can be shown")
    yield _presence(home, config)


def _config(home: Home, config: settings.Config) -> Finding:
    if not config.pushes:
        return broken("config", "phone pushes are off", "a4agent setup")
    if sys.platform != "win32" and stat.S_IMODE(os.stat(home.path).st_mode) & 0o077:
        return broken("config", "other users can read the data folder", f"chmod 700 {quote(home.path)}")
    if len(config.topic) < 24 and not config.token:
        return warning("config", "the topic is short enough to be guessed", "a4agent topic reset")
    if config.mode == "home":
        return warning("config", "the mode is home, so no request reaches the phone", "a4agent mode auto")
    return ok("config", home.file(settings.FILE))


def _daemon(home: Home, config: settings.Config) -> Finding:
    state = daemon.describe(home)
    if state.startswith("stalled"):
        return broken("daemon", state, "End that process, then run: a4agent daemon start")
    if state == "not running":
        followed = [each.app for each in engines.every() if each.follower and each.installer(home).entries()]
        if needs := [*followed, *(["replies"] if config.replies else [])]:
            return broken(
                "daemon", f"not running, and so without {' or '.join(needs)}", "a4agent daemon start"
            )
        return warning("daemon", "not running: no banners, and the machine may sleep", "a4agent daemon start")
    if not autostart.is_enabled(home):
        fix = autostart.obstacle(home, daemon.command_line(home)) or "a4agent daemon autostart on"
        return warning("daemon", "running, but it won't be after the next login", fix)
    return ok("daemon", "running, and starts at login")


def _presence(home: Home, config: settings.Config) -> Finding:
    user = policy.presence(config, presence.idle_seconds(home, presence.locate(), config.away_after))
    if user == "unknown" and config.mode == "auto":
        cause = "nothing here tells whether you are away, so auto can't offer buttons for every engine"
        return warning("presence", cause, "a4agent mode out")
    return ok("presence", user)
