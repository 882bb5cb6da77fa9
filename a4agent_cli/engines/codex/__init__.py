"""Codex: its hooks, and a client of its daemon for the threads that run there."""
