"""Places for a user to sit: a real X11 desktop, a real tmux, and stand-ins for other systems' programs."""

import json
import os
import secrets
import select
import shutil
import struct
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

from a4agent_cli.desktop.queue import Banner
from tests.support import tools
from tests.support.waiting import free_port, until

PACKAGES = (
    "dbus dunst fonts-dejavu-core gnome-session-bin libglib2.0-bin openbox sway systemd wtype "
    "x11-utils xdotool xterm xvfb"
)

BUS_CONFIG = """\
<busconfig>
  <listen>{address}</listen>
  <policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>
</busconfig>
"""

DUNST_CONFIG = """\
[global]
origin = top-left
offset = 20x20
width = 380
font = DejaVu Sans 11
format = "<small>%a</small>\\n<b>%s</b>\\n%b"
markup = full
max_icon_size = 56
padding = 12
horizontal_padding = 14
frame_width = 1
frame_color = "#55595f"
show_indicators = no
stack_duplicates = no
mouse_left_click = do_action, close_current

[urgency_normal]
background = "#26282c"
foreground = "#f2f2f2"
timeout = {timeout}
"""


def banner(**changes):
    usual = Banner(
        id="A12",
        title="Refactor the login form",
        kind="Permission request",
        app="Claude Code",
        hint="",
        session="claude-1",
        expires=time.time() + 600,
        waiting=True,
    )
    return usual._replace(**changes)


def stand_in(box, name, then=""):
    """Put a program on PATH that records its arguments and runs `then`. Returns a reader of the record."""
    record = box.root / f"{name}.calls"
    record.touch()
    recording = f"with open({str(record)!r}, 'a') as record: print(json.dumps(sys.argv[1:]), file=record)"
    box.script(name, f"{recording}\n{then}")
    return lambda: [json.loads(line) for line in record.read_text().splitlines()]


def installed(name):
    path = shutil.which(name, path=tools.REAL_ENV["PATH"])
    assert path, f"{name} is missing. On Debian: apt install {PACKAGES}"
    return path


def as_ordinary_user():
    return [installed("unshare"), "--map-user=1", "--map-group=1"]


def stop(process):
    process.kill()
    process.wait()


class MessageBus:
    """A D-Bus of our own, which starts no services."""

    def __init__(self, box):
        self._box = box
        self.address = f"unix:path={box.root}/bus"
        (box.root / "bus.conf").write_text(BUS_CONFIG.format(address=self.address))
        self.start()

    def start(self):
        config = f"--config-file={self._box.root}/bus.conf"
        self.process = self._box.spawn([installed("dbus-daemon"), config, "--print-address"])
        assert self.process.stdout.readline()

    def serve(self, name, **methods):
        """Play a service. Each method is a function that gives its reply's signature and value."""
        from jeepney import HeaderFields, message_bus, new_method_return
        from jeepney.io.blocking import open_dbus_connection

        connection = open_dbus_connection(self.address, enable_fds=True)
        connection.send_and_get_reply(message_bus.RequestName(name))

        def answer():
            with connection, suppress(OSError):  # it ends with the bus
                while call := connection.receive():
                    if method := methods.get(call.header.fields.get(HeaderFields.member)):
                        signature, value = method(*call.body)
                        connection.send(new_method_return(call, signature, (value,)))
                        if signature == "h":  # the descriptor is the caller's now
                            os.close(value)

        threading.Thread(target=answer, daemon=True).start()


class Display:
    """An X server that asks for a cookie, as real ones do, and someone at its keyboard."""

    def __init__(self, box):
        self._box = box
        number, authority = str(free_port()), box.root / "xauthority"
        fields = (b"", number.encode(), b"MIT-MAGIC-COOKIE-1", secrets.token_bytes(16))
        authority.write_bytes(b"\xff\xff" + b"".join(struct.pack(">H", len(each)) + each for each in fields))
        self.env = {"DISPLAY": f":{number}", "XAUTHORITY": str(authority)}
        options = "-screen 0 800x600x24 -noreset -nolisten unix -displayfd 1".split()  # noqa: SIM905
        self.server = box.spawn([installed("Xvfb"), f":{number}", "-auth", authority, *options])
        assert self.server.stdout.readline(), self.server.stderr.read()

    def start(self, name, *args, **options):
        env = self.env | {"PATH": tools.REAL_ENV["PATH"]}
        return self._box.spawn([installed(name), *args], env=env, **options)

    def run(self, name, *args):
        return self.start(name, *args).communicate(timeout=30)[0].strip()

    def sit_down(self):
        self.run("xdotool", "key", "shift")
        self._typist = self.start("xdotool", "key", "--repeat", 9999, "--repeat-delay", 200, "shift")

    def leave(self):
        stop(self._typist)


class Desktop(Display):
    """A display with a window manager and a notification server."""

    def __init__(self, box):
        super().__init__(box)
        self.bus = MessageBus(box)
        self.env["DBUS_SESSION_BUS_ADDRESS"] = self.bus.address
        ready = box.root / "openbox-ready"
        self.start("openbox", "--startup", f"touch {ready}")
        self.start_dunst()
        until(ready.exists)

    def start_dunst(self, timeout=0):
        config = self._box.root / "dunstrc"
        config.write_text(DUNST_CONFIG.format(timeout=timeout))
        self.dunst = self.start("dunst", "-config", config, stderr=subprocess.DEVNULL)
        until(lambda: self.run("dunstctl", "is-paused") == "false", "dunst to start")

    def open_terminal(self, *command):
        """Open an xterm, which takes the focus. Returns its window."""
        before = self.focused()
        # As the pretended root of a user namespace, xterm dies giving its terminal to the group tty.
        is_pretending = Path("/proc/self/gid_map").read_text().split()[-1] == "1"
        as_user = as_ordinary_user() if is_pretending else []
        self.start(
            *as_user, installed("xterm"), "-geometry", "40x8+300+300", "-e", *(command or ("sleep", 600))
        )
        return until(lambda: (now := self.focused()) != before and now, "a terminal to open")

    def focused(self):
        return self.run("xdotool", "getactivewindow")

    def wants_attention(self, window):
        return "DEMANDS_ATTENTION" in self.run("xprop", "-id", window, "_NET_WM_STATE")

    def banners(self):
        return int(self.run("dunstctl", "count", "displayed"))

    def await_banners(self, count):
        until(lambda: self.banners() == count, lambda: f"{count} banners. The log: {self._box.log()}")

    def past_banners(self):
        """Those that have left the screen, newest first."""
        (history,) = json.loads(self.run("dunstctl", "history"))["data"]
        return [{name: field["data"] for name, field in each.items()} for each in history]

    def click_banner(self):
        until(lambda: self.run("xdotool", "search", "--onlyvisible", "--class", "Dunst"), "a banner to click")
        self.run("xdotool", "mousemove", 200, 60, "click", 1)

    def screenshot(self):
        from PIL import ImageGrab

        os.environ["XAUTHORITY"] = self.env["XAUTHORITY"]  # the sandbox puts the environment back
        return ImageGrab.grab(xdisplay=self.env["DISPLAY"])


class Sway:
    """A real Wayland compositor with no screen, and someone at its keyboard."""

    def __init__(self, box):
        self._box = box
        runtime = box.root / "runtime"
        runtime.mkdir(mode=0o700)
        self.env = {"XDG_RUNTIME_DIR": str(runtime), "WAYLAND_DISPLAY": "wayland-1"}
        (box.root / "sway.conf").write_text("xwayland disable\nswaybg_command -\n")
        headless = {"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman", "XDG_RUNTIME_DIR": str(runtime)}
        argv = [*(as_ordinary_user() if os.getuid() == 0 else []), installed("sway")]  # it refuses root
        self.server = box.spawn([*argv, "-c", box.root / "sway.conf"], env=headless)
        until(lambda: (runtime / "wayland-1").exists() or self.server.poll() is not None, "sway to start")
        assert self.server.poll() is None, self.server.stderr.read()

    def sit_down(self):
        self._typist = self._box.spawn([installed("wtype"), "-d", 200, "x" * 600], env=self.env)

    def leave(self):
        stop(self._typist)


class Gnome:
    """GNOME's real session manager, which keeps the list of inhibitors, with no desktop around it."""

    def __init__(self, box):
        self._display, bus = Display(box), MessageBus(box)
        self.env = {"DBUS_SESSION_BUS_ADDRESS": bus.address}
        self._display.env |= self.env | {
            "DBUS_SYSTEM_BUS_ADDRESS": bus.address,
            "XDG_CONFIG_DIRS": os.devnull,
        }
        sessions = box.root / ".config/gnome-session/sessions"
        sessions.mkdir(parents=True)
        (sessions / "bare.session").write_text("[GNOME Session]\nName=bare\nRequiredComponents=\n")
        options = ["--builtin", "--disable-acceleration-check", "--session=bare"]
        self.manager = self._display.start("/usr/libexec/gnome-session-binary", *options)
        until(lambda: self._ask("IsSessionRunning") == "(true,)", "gnome-session to start")

    def forbids_sleep(self):
        return self._ask("IsInhibited", 4) == "(true,)"

    def forbids_locking(self):
        return self._ask("IsInhibited", 8) == "(true,)"

    def _ask(self, method, *args):
        name = "org.gnome.SessionManager"
        address = ["--session", "--dest", name, "--object-path", "/org/gnome/SessionManager"]
        return self._display.run("gdbus", "call", *address, "--method", f"{name}.{method}", *args)


class Logind:
    """A stand-in for logind, on a system bus of our own, with the real `systemd-inhibit` on PATH."""

    def __init__(self, box):
        self._inhibitors = []
        bus = MessageBus(box)
        bus.serve("org.freedesktop.login1", Inhibit=self._inhibit)
        self.env = {"DBUS_SYSTEM_BUS_ADDRESS": bus.address}
        (box.bin / "systemd-inhibit").symlink_to(installed("systemd-inhibit"))

    def inhibited(self):
        """As with logind, an inhibitor lasts until every copy of its descriptor is closed."""
        return [what for what, outlet in self._inhibitors if not select.select([outlet], [], [], 0)[0]]

    def _inhibit(self, what, who, why, mode):
        outlet, inlet = os.pipe()
        self._inhibitors.append((what, outlet))
        return "h", inlet


class Tmux:
    """A tmux server with no display near it, and someone attached through a terminal."""

    def __init__(self, box, client_env=None, name="test"):
        self._box = box
        self._typing = threading.Event()
        self.received = b""  # by the terminal
        (box.bin / "tmux").symlink_to(tools.program("tmux"))
        self._command = ["tmux", "-f", os.devnull, "-L", name]
        self.run("new-session", "-d", installed("sleep"), 600)
        self.env = {"TMUX": self.run("display-message", "-p", "#{socket_path},#{pid},0")}
        self.socket = self.run("display-message", "-p", "#{socket_path}")
        self._keyboard, terminal = os.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        box.spawn([*self._command, "attach"], env={"TERM": "xterm", **(client_env or {})}, **streams)
        os.close(terminal)
        threading.Thread(target=self._use_terminal, daemon=True).start()
        until(lambda: self.run("list-clients"), "tmux to attach")

    def open_pane(self, how="new-window"):
        """Make a pane without going there. Returns the variables of a program in it."""
        pane = self.run(how, "-d", "-P", "-F", "#{pane_id}", installed("sleep"), 600)
        return self.env | {"TMUX_PANE": pane}

    def current_pane(self):
        return self.run("list-clients", "-F", "#{pane_id}")

    def is_flagged(self, pane):
        return self.run("display-message", "-p", "-t", pane, "#{window_bell_flag}") == "1"

    def sit_down(self):
        since = int(time.time())
        self._typing.set()
        until(lambda: int(self.run("list-clients", "-F", "#{client_activity}")) >= since, "a key to arrive")

    def leave(self):
        self._typing.clear()

    def press(self, keys):
        os.write(self._keyboard, keys.encode())

    def detach(self):
        self.run("detach-client")
        until(lambda: not self.run("list-clients"), "tmux to detach")

    def run(self, *args):
        return self._box.spawn([*self._command, *args]).communicate(timeout=30)[0].strip()

    def _use_terminal(self):
        with open(self._keyboard, "r+b", buffering=0) as terminal, suppress(OSError):  # ends with the client
            while True:
                while select.select([terminal], [], [], 0)[0]:
                    self.received += terminal.read(65536)
                if self._typing.is_set():
                    terminal.write(b"x")
                time.sleep(0.1)
