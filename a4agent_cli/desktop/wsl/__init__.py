"""Linux inside Windows, which reaches the desktop through PowerShell."""
