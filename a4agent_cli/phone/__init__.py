"""The phone channel: ntfy, pushes, buttons and typed text. It knows no engine."""
