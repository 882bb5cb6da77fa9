"""HTTP clients that work behind the proxies and certificate authorities that people really have."""

import ipaddress
import os
import socket
import ssl
import sys
from collections.abc import Generator, Iterator
from contextlib import suppress
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

# Left to itself, httpx imports click and rich for a command line of its own, and anyio for async calls.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
sys.modules.setdefault("anyio", None)  # type: ignore[arg-type]

import httpx  # noqa: E402

# Building a client can fail too, and not with an HTTPError.
FAILURES = (httpx.HTTPError, httpx.InvalidURL, httpx.StreamError, OSError, ValueError, RuntimeError)
NOT_CONNECTED = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)  # so nothing was sent
WHOLE_STORE = 50  # certificates; a folder with fewer only adds to a bundle


class Token(httpx.Auth):
    """ntfy keeps one user for each address, so of two requests at once it may forbid one by mistake."""

    def __init__(self, token: str) -> None:
        self._token = token

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        request.headers["Authorization"] = f"Bearer {self._token}"
        for _ in range(3):
            response = yield request
            if response.status_code != 403:
                return


def client(url: str, *, proxy: str = "", timeout: float) -> httpx.Client:
    # httpx's own reading of the environment fails on forms that VPN clients write.
    route = proxy_for(url, proxy) or None
    return httpx.Client(base_url=url, proxy=route, verify=_tls(url), timeout=timeout, trust_env=False)


def proxy_for(url: str, configured: str = "") -> str:
    """The proxy on the way to `url`; empty for a direct connection."""
    parts = urlsplit(url)
    if is_loopback(url) or (not configured and _is_exempt(parts.hostname or "", parts.netloc)):
        return ""
    usual = getproxies()
    proxy = configured or usual.get(parts.scheme) or usual.get("all") or ""
    if proxy and "://" not in proxy:
        return f"http://{proxy}"
    return proxy.replace("socks://", "socks5://", 1)


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def lines(response: httpx.Response) -> Iterator[bytes]:
    """Unlike `iter_lines`, this does not split at U+0085, which JSON carries raw."""
    pending = b""
    for chunk in response.iter_bytes():
        *complete, pending = (pending + chunk).split(b"\n")
        yield from complete


def hang_up(response: httpx.Response) -> None:
    """End a stream that another thread is reading. Closing it would not wake that thread."""
    with suppress(OSError):
        _socket_of(response).shutdown(socket.SHUT_RDWR)


def detect_dead_peer(response: httpx.Response) -> None:
    """Have the system probe a quiet stream, and end it within half a minute if the path has gone."""
    options = {"TCP_KEEPIDLE": 15, "TCP_KEEPALIVE": 15, "TCP_KEEPINTVL": 4, "TCP_KEEPCNT": 3}
    with suppress(OSError):
        connection = _socket_of(response)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name, value in options.items():
            if hasattr(socket, name):  # macOS has the second in place of the first
                connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)


def _socket_of(response: httpx.Response) -> socket.socket:
    connection: socket.socket = response.extensions["network_stream"].get_extra_info("socket")
    return connection


def _is_exempt(host: str, netloc: str) -> bool:
    for entry in getproxies().get("no", "").split(","):
        with suppress(ValueError):
            if ipaddress.ip_address(host) in ipaddress.ip_network(entry.strip(" []"), strict=False):
                return True
    return bool(proxy_bypass(netloc))


def _tls(url: str) -> ssl.SSLContext:
    if url.startswith("http://"):
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # trusts nobody, and so loads nothing
    if folder := _hashed_certificates():  # OpenSSL then reads one file, where the bundle has 150
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(capath=folder)
    else:
        import truststore

        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if os.path.isfile(extra := os.environ.get("SSL_CERT_FILE", "")):
        context.load_verify_locations(extra)
    return context


def _hashed_certificates() -> str:
    """The system's store, where it is a folder of certificates by their hashes, as on Debian."""
    folder = ssl.get_default_verify_paths().capath
    if sys.platform != "linux" or not folder:
        return ""
    hashed = sum(name.endswith(".0") for name in os.listdir(folder))
    return folder if hashed >= WHOLE_STORE else ""
