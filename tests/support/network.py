"""A stretch of network in front of a loopback server, which a test can cut or make mute."""

import select
import socket
import socketserver
import threading
from contextlib import suppress


class Link(socketserver.ThreadingTCPServer):
    """Whatever address a client asks for, even as a SOCKS5 proxy, it gets the one server."""

    daemon_threads, block_on_close, request_queue_size = True, False, 128

    def __init__(self, server, *, socks=False):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.target, self.socks = ("127.0.0.1", server.port), socks
        self.port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.is_up, self.connections = True, 0
        self.swallows = lambda data: False  # requests that get no answer, and no refusal either
        self.loses = lambda data: False  # responses at which the connection breaks
        self.open_sockets = set()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def cut(self):
        self.is_up = False
        for each in list(self.open_sockets):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def mend(self):
        self.is_up = True

    def __exit__(self, *_):
        self.cut()
        self.shutdown()
        self.server_close()


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        link, client = self.server, self.request
        link.connections += 1
        link.open_sockets.add(client)
        with suppress(OSError), socket.create_connection(link.target) as upstream:
            if link.socks:
                for reply in (b"\x05\x00", b"\x05\x00\x00\x01" + bytes(6)):
                    client.recv(1024)
                    client.sendall(reply)
            while link.is_up:
                source = select.select([client, upstream], [], [])[0][0]
                if not (data := source.recv(65536)) or (source is upstream and link.loses(data)):
                    break
                if source is upstream:
                    client.sendall(data)
                elif not link.swallows(data):
                    upstream.sendall(data)
                else:
                    while client.recv(65536):
                        pass
        link.open_sockets.discard(client)
