"""D-Bus calls that raise when they fail and never wait for long."""

from typing import Any, NamedTuple

from jeepney import DBusAddress, HeaderFields, MessageFlag, MessageType, new_method_call
from jeepney.bus import get_bus
from jeepney.io.blocking import DBusConnection, prep_socket

from a4agent_cli.errors import Problem


class Refused(Problem):
    """The service is not there, or has answered with an error."""


class Service(NamedTuple):
    """By custom, the path and the interface repeat the name."""

    name: str
    path: str = ""
    interface: str = ""


BUS_ITSELF = Service("org.freedesktop.DBus")


class Bus(DBusConnection):  # type: ignore[misc]
    def __init__(self, address: str, *, timeout: float = 1) -> None:
        self._timeout = timeout
        super().__init__(prep_socket(get_bus(address), timeout=timeout))

    def send_and_get_reply(self, message: Any, *, timeout: float | None = None) -> Any:
        """jeepney would wait for ever for the answer to its own greeting."""
        return super().send_and_get_reply(message, timeout=timeout or self._timeout)

    def call(
        self, service: Service, method: str, signature: str = "", *args: Any, start: bool = False
    ) -> Any:
        """Call a method. A service that is not running is started only if `start` says so."""
        name, path, interface = service
        address = DBusAddress(path or "/" + name.replace(".", "/"), name, interface or name)
        message = new_method_call(address, method, signature or None, args)
        if not start:
            message.header.flags |= MessageFlag.no_auto_start
        reply = self.send_and_get_reply(message)
        if reply.header.message_type is MessageType.error:
            raise Refused(f"{name} refused {method}: {reply.header.fields[HeaderFields.error_name]}")
        return reply.body
