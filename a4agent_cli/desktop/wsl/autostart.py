"""WSL has systemd, or nothing that starts programs."""

from a4agent_cli.desktop.linux.autostart import disable, enable, is_enabled, obstacle

__all__ = ["disable", "enable", "is_enabled", "obstacle"]
