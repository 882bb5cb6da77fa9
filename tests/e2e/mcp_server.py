"""A tiny MCP server on stdio, for engines to start. It needs nothing but Python.

ask   puts `form` (by default FORM) or `url` to the user, and returns "The form came back: " and the result
look  is read-only and slow: it makes the file `looking`, and returns once there is a file `seen`
"""

import json
import sys
import time
from pathlib import Path

COMMAND = [sys.executable, __file__]
MESSAGE = "Where should this be deployed?"
FORM = {
    "type": "object",
    "properties": {
        "env": {"type": "string", "title": "Environment", "enum": ["staging", "production"]},
        "replicas": {"type": "integer", "title": "Replicas", "minimum": 1, "maximum": 5},
        "note": {"type": "string", "title": "Note"},
    },
    "required": ["env", "replicas"],
}
TOOLS = [
    {
        "name": "ask",
        "description": "Ask the user to fill in a form",
        "inputSchema": {
            "type": "object",
            "properties": {"form": {"type": "object"}, "url": {"type": "string"}},
        },
    },
    {
        "name": "look",
        "description": "Take a long look",
        "inputSchema": {"type": "object", "properties": {}},
        "annotations": {"readOnlyHint": True},
    },
]


def came_back(action, **content):
    """What the model hears from `ask`."""
    return f"The form came back: {action} {json.dumps(content, sort_keys=True)}"


def ask(form=FORM, url=None):
    if url:
        request = {"mode": "url", "message": "Sign in to continue", "url": url, "elicitationId": "sign-in"}
    else:
        request = {"mode": "form", "message": MESSAGE, "requestedSchema": form}
    _send(id="form", method="elicitation/create", params=request)
    for message in _messages():
        if message.get("id") == "form":
            result = message.get("result", {"action": "error"})
            return came_back(result["action"], **result.get("content") or {})
        _serve(message)
    sys.exit()


def look():
    Path("looking").touch()
    while not Path("seen").exists():
        time.sleep(0.1)
    return "It looks fine."


def _serve(message):
    if "id" not in message or "method" not in message:
        return
    method = message["method"]
    params = message.get("params", {})
    if method == "initialize":
        result = {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "demo", "version": "1"},
        }
    elif method == "tools/list":
        result = {"tools": TOOLS}
    elif method == "tools/call":
        tool = {"ask": ask, "look": look}[params["name"]]
        result = {"content": [{"type": "text", "text": tool(**params.get("arguments") or {})}]}
    elif method == "ping":
        result = {}
    else:
        _send(id=message["id"], error={"code": -32601, "message": "No such method"})
        return
    _send(id=message["id"], result=result)


def _messages():
    return map(json.loads, sys.stdin)


def _send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


if __name__ == "__main__":
    for each in _messages():
        _serve(each)
