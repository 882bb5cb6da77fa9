"""Windows: toasts, window handles and the registry."""
