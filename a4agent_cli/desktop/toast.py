"""The XML of a Windows toast."""

import html

# A reminder stays on the screen, provided that it has a button.
DISMISS = '<actions><action activationType="system" arguments="dismiss" content=""/></actions>'


def layout(title: str, body: str, *, stays: bool) -> str:
    texts = "".join(f"<text>{html.escape(text, quote=False)}</text>" for text in (title, body))
    visual = f'<visual><binding template="ToastGeneric">{texts}</binding></visual>'
    return f'<toast scenario="reminder">{visual}{DISMISS}</toast>' if stays else f"<toast>{visual}</toast>"
