"""A scripted model on loopback. It speaks Messages, Responses, Chat Completions and Gemini's protocol."""

import json
import re
import secrets
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.support.waiting import until

TITLE = "Scripted title"


class Call(NamedTuple):
    tool: str
    arguments: dict


class Failure(NamedTuple):
    message: str
    status: int = 400


class Slow:
    """A step that the model takes only once it is released, so that the engine is at work until then."""

    def __init__(self, step):
        self._step = step
        self._begun = threading.Event()
        self._released = threading.Event()

    def __call__(self, request):
        self._begun.set()
        self._released.wait(120)
        return self._step

    def begins(self):
        until(self._begun.is_set, "the engine to ask the model", timeout=60)

    def release(self):
        self._released.set()


def call(tool, **arguments):
    return Call(tool, arguments)


class Model(ThreadingHTTPServer):
    """Follows the script of the newest prompt in each conversation, so sessions don't disturb each other."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self._scripts = {}
        self._heard = []
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def script(self, prompt, *steps):
        """Answer `prompt` with one step per request; the last one repeats. Returns the prompt.

        A step is a text, a Call, a Failure, or a function from the request's text to one of those.
        In the Messages protocol it may also be a list of calls.
        """
        self._scripts[prompt] = list(steps)
        return prompt

    def heard(self, text):
        """Has an engine told the model this, as the user or as a tool's result?"""
        return any(text in told for told in self._heard)

    def hears(self, text):
        until(lambda: self.heard(text), f"the model to hear {text!r}", timeout=60)

    def reply_to(self, request):
        if request.get("text", {}).get("format"):
            return json.dumps({"title": TITLE})
        if "input" not in request and not request.get("tools"):
            return TITLE
        conversation = request.get("messages") or request.get("contents") or request["input"]
        told = "\n".join(_strings([item for item in conversation if not _from_model(item)]))
        self._heard.append(told)
        prompt = max((each for each in self._scripts if each in told), key=told.rfind, default=None)
        steps = self._scripts.get(prompt, ["Nothing is scripted for this."])
        step = steps.pop(0) if len(steps) > 1 else steps[0]
        return step("\n".join(_strings(request))) if callable(step) else step


def _from_model(item):
    return item.get("role") in ("assistant", "model") or item.get("type") == "function_call"


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)


def _messages(step, ident):
    steps = step if isinstance(step, list) else [step]
    reason = "tool_use" if isinstance(steps[-1], Call) else "end_turn"
    usage = {"input_tokens": 10, "output_tokens": 10}
    message = {"id": f"msg_{ident}", "role": "assistant", "model": "scripted", "content": [], "usage": usage}
    return _named(
        {"type": "message_start", "message": {"type": "message", **message}},
        *(event for index, each in enumerate(steps) for event in _block(each, index, ident)),
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    )


def _block(step, index, ident):
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": f"toolu_{ident}{index}", "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    yield {"type": "content_block_start", "index": index, "content_block": block}
    yield {"type": "content_block_delta", "index": index, "delta": delta}
    yield {"type": "content_block_stop", "index": index}


def _responses(step, ident):
    if isinstance(step, Call):
        namespace, _, name = step.tool.rpartition(".")  # such as collaboration.spawn_agent
        item = {"type": "function_call", "call_id": f"call_{ident}", **_function(step), "name": name}
        if namespace:
            item["namespace"] = namespace
    else:
        content = [{"type": "output_text", "text": step}]
        item = {"type": "message", "id": f"msg_{ident}", "role": "assistant", "content": content}
    return _named(
        {"type": "response.created", "response": {"id": f"resp_{ident}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{ident}"}},
    )


def _completions(step, ident):
    if isinstance(step, Call):
        tool_call = {"index": 0, "id": f"call_{ident}", "type": "function", "function": _function(step)}
        delta, reason = {"tool_calls": [tool_call]}, "tool_calls"
    else:
        delta, reason = {"content": step}, "stop"
    choices = [{"delta": {"role": "assistant", **delta}}, {"delta": {}, "finish_reason": reason}]
    chunks = [json.dumps({"id": ident, "choices": [{"index": 0, **choice}]}) for choice in choices]
    return "".join(f"data: {chunk}\n\n" for chunk in [*chunks, "[DONE]"])


def _gemini(step, ident):
    if isinstance(step, Call):
        parts = [{"functionCall": {"name": step.tool, "args": step.arguments}}]
    else:
        parts = [{"text": step[: len(step) // 2]}, {"text": step[len(step) // 2 :]}]  # as it streams
    candidates = [{"content": {"role": "model", "parts": [part]}} for part in parts]
    candidates[-1]["finishReason"] = "STOP"
    return "".join(f"data: {json.dumps({'candidates': [each]})}\n\n" for each in candidates)


def _function(step):
    return {"name": step.tool, "arguments": json.dumps(step.arguments)}


def _named(*events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


PROTOCOLS = {
    "messages": _messages,
    "responses": _responses,
    "completions": _completions,
    "streamGenerateContent": _gemini,
}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        stream = PROTOCOLS.get(re.split("[/:]", self.path.partition("?")[0])[-1])
        step = self.server.reply_to(json.loads(body)) if stream else Failure("No such endpoint", 404)
        if isinstance(step, Failure):
            error = {"type": "error", "error": {"type": "invalid_request_error", "message": step.message}}
            self._send(step.status, "application/json", json.dumps(error))
        else:
            self._send(200, "text/event-stream", stream(step, secrets.token_hex(12)))

    def _send(self, status, content_type, text):
        body = text.encode()
        with suppress(ConnectionError):  # engines hang up on side requests that they no longer need
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *args):
        pass
