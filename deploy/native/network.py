"""Maps Compose's private network onto this machine's loopback interface."""

import random
import re
import socket
from collections.abc import Iterable, Mapping

from deploy.native.compose import ComposeMistake, Service

LOOPBACK = "127.0.0.1"

# Below the ephemeral range, so no outgoing connection takes the port of a stopped service.
_PORTS = range(20_000, 32_768)
# The lookahead leaves out the USER:PASSWORD@ of a URL.
_ADDRESS = re.compile(r"(?P<host>[\w.-]*):(?P<port>\d+)(?![^/,]*@)")


class PortInUse(Exception):
    """Another program listens on a port that the Compose file publishes."""


class Network:
    """Gives each port of each container a port on loopback, and rewrites addresses to match."""

    def __init__(self, *, publish: bool) -> None:
        """With `publish`, a published port keeps its number. All others get a free one."""
        self._publish = publish
        self._ports: dict[tuple[str, int], int] = {}
        self._candidates = iter(random.SystemRandom().sample(_PORTS, len(_PORTS)))

    def attach(self, service: Service, listening: Iterable[int]) -> None:
        """Record the ports on which the service's container listens."""
        self._ports |= {(service.name, port): self.free_port() for port in listening}
        for port in service.ports:
            if (service.name, port.target) not in self._ports:
                raise ComposeMistake(
                    f"{service.name} publishes {port.target}, where nothing listens"
                )
            if self._publish:
                if not _is_free(port.published):
                    raise PortInUse(f"{service.name} needs port {port.published}, which is in use")
                self._ports[service.name, port.target] = port.published

    def free_port(self) -> int:
        """Return a port that is free now and has not been handed out before."""
        return next(filter(_is_free, self._candidates))

    def port(self, host: str, port: int) -> int:
        """Return the local port for a container's.

        Raises ComposeMistake if nothing listens there.
        """
        if (host, port) not in self._ports:
            raise ComposeMistake(f"nothing listens on {host}:{port}")
        return self._ports[host, port]

    def ports(self, host: str) -> list[int]:
        """Return all the local ports of one service."""
        return [local for (name, _), local in self._ports.items() if name == host]

    def rewrite(self, text: str, aliases: Mapping[str, str] | None = None) -> str:
        """Replace each HOST:PORT in the text. Raises ComposeMistake if there is none.

        A host must be a service's name, or one of the `aliases` that map to such a name.
        """

        def local(address: re.Match[str]) -> str:
            host = (aliases or {}).get(address["host"], address["host"])
            return f"{LOOPBACK}:{self.port(host, int(address['port']))}"

        rewritten, count = _ADDRESS.subn(local, text)
        if not count:
            raise ComposeMistake(f"expected HOST:PORT in {text!r}")
        return rewritten


def ports_in(text: str) -> list[int]:
    """Return the port of each HOST:PORT in the text."""
    return [int(address["port"]) for address in _ADDRESS.finditer(text)]


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex((LOOPBACK, port)) == 0


def _is_free(port: int) -> bool:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError:
        return False
    return True
