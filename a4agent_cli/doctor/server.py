"""The way to the phone: proxy, server, token, buttons and quota."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from a4agent_cli.doctor.finding import Finding, broken, ok, warning
from a4agent_cli.errors import PushFailed
from a4agent_cli.notice.masking import mask_login
from a4agent_cli.phone import backoff, quota
from a4agent_cli.store.config import Config
from a4agent_cli.store.home import Home

if TYPE_CHECKING:
    from a4agent_cli.phone.ntfy import Ntfy

SET_TOKEN = "a4agent config set token -"
# The shell fills the topic in, so that a pasted report does not give it away.
TOPIC = "$(a4agent topic)"


def examine(home: Home, config: Config) -> Iterator[Finding]:
    """Stops at the first broken link, since the rest would fail for the same reason."""
    from a4agent_cli.phone.ntfy import Ntfy

    backoff.clear(home)  # somebody is asking by hand
    try:
        ntfy = Ntfy(home, config)
    except PushFailed as failure:
        yield _unreachable(config, failure)
        return
    with ntfy:
        for check in (_server, _token, _quota, _buttons, _address):
            try:
                finding = check(ntfy)
            except PushFailed as failure:
                finding = _unreachable(config, failure)
            yield finding
            if finding.status == "broken":
                return


def _server(ntfy: "Ntfy") -> Finding:
    ntfy.check_health()
    proxy = _proxy(ntfy.config)
    if proxy and not ntfy.config.proxy:
        cause = "it is set in this shell only, and apps and autostart won't have it"
        return warning(
            "proxy", cause, "a4agent setup" if "@" in proxy else f"a4agent config set proxy {proxy}"
        )
    return ok("server", ntfy.config.server + (f" through {proxy}" if proxy else ""))


def _token(ntfy: "Ntfy") -> Finding:
    try:
        ntfy.check_reading()
    except PushFailed as failure:
        if failure.status == 401:
            return broken("token", "the server does not accept it", SET_TOKEN)
        if failure.status == 403 and ntfy.config.token:
            return broken("token", "its user may not read our topics", f'ntfy access USER "{TOPIC}*" rw')
        if failure.status == 403:
            return broken("token", "the server is closed, and none is set", SET_TOKEN)
        raise
    return ok("token", "accepted" if ntfy.config.token else "none needed")


def _quota(ntfy: "Ntfy") -> Finding:
    today = quota.ask_server(ntfy)
    if not today.limit:
        return ok("quota", "the server states none")
    detail = f"{today.left} of {today.limit} messages left today"
    if today.is_low:
        fix = f"Wait until {quota.renewal()}, or use a server of your own: a4agent setup --server URL"
        return (warning if today.left else broken)("quota", detail, fix)
    return ok("quota", detail)


def _buttons(ntfy: "Ntfy") -> Finding:
    try:
        ntfy.check_buttons()
    except PushFailed as failure:
        if failure.status not in (401, 403):
            raise
        fix = f'ntfy access everyone "{TOPIC}-response" write-only'
        return broken("buttons", "they post without credentials, which the server refuses", fix)
    return ok("buttons", "can post without credentials")


def _address(ntfy: "Ntfy") -> Finding:
    from a4agent_cli import net

    if net.is_loopback(ntfy.config.server):
        fix = "a4agent config set server https://ADDRESS-THAT-THE-PHONE-USES"
        return warning("address", f"a phone can't reach {ntfy.config.server}", fix)
    if ntfy.config.server.startswith("http://"):
        cause = "without https, anyone on the way can read requests and approve them"
        return warning(
            "address", cause, "a4agent config set server https://ADDRESS  # or keep it inside a VPN"
        )
    return ok("address", "not limited to this machine")


def _unreachable(config: Config, failure: PushFailed) -> Finding:
    if failure.status == 429:
        return broken("server", str(failure), "Wait a minute, then run: a4agent doctor")
    if "CERTIFICATE_VERIFY_FAILED" in str(failure):
        return broken(
            "server", str(failure), "export SSL_CERT_FILE=/path/to/ca.pem  # or add it to the system's"
        )
    if proxy := _proxy(config):
        fix = "a4agent config unset proxy" if config.proxy else "a4agent config set proxy URL"
        return broken("proxy", f"through {proxy}: {failure}", fix)
    return broken("server", str(failure), "a4agent config set server URL  # or check the network")


def _proxy(config: Config) -> str:
    from a4agent_cli import net

    return mask_login(net.proxy_for(config.server, config.proxy))
