"""Just enough of a browser tab for `dsh web`: its remote calls and its event stream."""

import json
import uuid

import httpx
from websockets.sync.client import connect


class Tab:
    def __init__(self, address, cleanup):
        """`address` is the one that dsh prints when it starts, token included."""
        url = httpx.URL(address)
        self._http = httpx.Client(base_url=url.copy_with(query=None), trust_env=False, timeout=60)
        self._http.headers["Connection"] = "close"  # a busy server may drop an idle one just as it is used
        cleanup.enter_context(self._http)
        cookie = self._http.get(url).headers["Set-Cookie"].partition(";")[0]
        stream = url.copy_with(scheme="ws", path="/api/remote.mux", query=None)
        socket = connect(str(stream), additional_headers={"Cookie": cookie}, proxy=None, max_queue=None)
        self._socket = cleanup.enter_context(socket)
        opening = {"type": "open", "streamId": "1", "endpoint": "$events", "payload": {"args": {}}}
        self._socket.send(json.dumps(opening))
        self._client = self._next("ready")["clientId"]

    def start(self, folder, text):
        """Type a prompt or a /command into a new session, and return its id."""
        session = self._call("session/create", request={"cwd": str(folder)})["sessionId"]
        if text.startswith("/"):
            self._call("commands/execute", agentId=session, line=text, submittedAttachments=[])
        else:
            prompt = {"sessionId": session, "mode": "queue", "content": [{"type": "text", "text": text}]}
            self._call("session/prompt", request={"requestId": str(uuid.uuid4()), **prompt})
        return session

    def stop(self, session):
        self._call("session/cancel", request={"sessionId": session})

    def rename(self, session, title):
        self._call("session/rename", request={"sessionId": session, "title": title})

    def opened_card(self):
        return self._next("waterfall")["eventId"]

    def closed_card(self):
        return self._next("cancel")["eventId"]

    def answer(self, card, value):
        outcome = {"kind": "result", "value": value}
        self._call("$events/result", clientId=self._client, eventId=card, outcome=outcome)

    def _next(self, kind):
        while (event := json.loads(self._socket.recv(timeout=60)).get("value", {})).get("type") != kind:
            pass
        return event

    def _call(self, method, **args):
        body = {"type": "client-request", "rpcId": str(uuid.uuid4()), "method": method}
        result = self._http.post(f"/api/{method}", json=body | {"payload": {"args": args}}).json()["result"]
        assert result["ok"], result
        return result.get("value")
