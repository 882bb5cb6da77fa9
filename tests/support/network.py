"""A stretch of network in front of a loopback server, which a test can cut, slow down or make mute."""

import queue
import re
import socket
import socketserver
import threading
import time
from contextlib import suppress


class Link(socketserver.ThreadingTCPServer):
    """Whatever address a client asks for, even as a SOCKS5 proxy, it gets the one server."""

    daemon_threads = True
    block_on_close = False
    request_queue_size = 128

    def __init__(self, server, *, socks=False, port=None):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.target = ("127.0.0.1", port or server.port)
        self.socks = socks
        self.port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.is_up = True
        self.round_trip = 0  # seconds; connecting takes one too
        self.connections = 0
        self.requests = []  # the first line of each, where there is no TLS
        self.bytes_down = 0
        self.swallows = lambda data: False  # requests that get no answer, and no refusal either
        self.loses = lambda data: False  # responses at which the connection breaks
        self.open_sockets = set()
        self.dead_sockets = set()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def cut(self):
        self.is_up = False
        for each in list(self.open_sockets):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def mend(self):
        self.is_up = True

    def die_silently(self):
        """As on a new Wi-Fi: the open connections carry nothing more and say nothing, but new ones work."""
        self.dead_sockets |= set(self.open_sockets)

    def limited_requests(self):
        """Those that ntfy's request limiter counts."""
        return [line for line in self.requests if "/v1/" not in line]

    def __exit__(self, *_):
        self.cut()
        self.shutdown()
        self.server_close()


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        link, client = self.server, self.request
        link.connections += 1
        link.open_sockets.add(client)
        time.sleep(link.round_trip)
        with suppress(OSError), socket.create_connection(link.target) as upstream:
            for each in (client, upstream):
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if link.socks:
                for reply in (b"\x05\x00", b"\x05\x00\x00\x01" + bytes(6)):
                    client.recv(1024)
                    client.sendall(reply)
            if link.is_up:
                self._relay(client, upstream)
        link.open_sockets.discard(client)
        link.dead_sockets.discard(client)

    def _relay(self, client, upstream):
        link, on_its_way, is_mute = self.server, queue.SimpleQueue(), False
        for source in (client, upstream):
            threading.Thread(target=self._read, args=(source, on_its_way), daemon=True).start()
        try:
            while link.is_up:
                due, source, data = on_its_way.get()
                time.sleep(max(due - time.monotonic(), 0))
                is_mute = is_mute or client in link.dead_sockets or (source is client and link.swallows(data))
                if not data and (source is client or not is_mute):
                    break
                if is_mute:
                    continue
                if source is client:
                    link.requests += re.findall(r"^[A-Z]+ \S+(?= HTTP/)", data.decode("latin-1"))
                    upstream.sendall(data)
                elif link.loses(data):
                    break
                else:
                    link.bytes_down += len(data)
                    client.sendall(data)
        finally:
            for each in (client, upstream):
                with suppress(OSError):
                    each.shutdown(socket.SHUT_RDWR)

    def _read(self, source, on_its_way):
        data = True
        while data:
            try:
                data = source.recv(65536)
            except OSError:
                data = b""
            on_its_way.put((time.monotonic() + self.server.round_trip / 2, source, data))
