"""Walk away from your coding agent: approve, answer and hear back on your phone."""

__version__ = "0.2.0"
