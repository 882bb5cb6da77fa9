"""The real engines against a scripted model and a real ntfy, and a real desktop. Run with --full."""
