"""macOS: terminal-notifier, Core Graphics and launchd."""
