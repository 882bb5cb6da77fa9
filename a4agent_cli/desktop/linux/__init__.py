"""Linux: D-Bus, X11 and systemd."""
