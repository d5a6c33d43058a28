"""Deskhand's own services, run from this Python environment."""

import os
import re
import sysconfig

from deploy.native.compose import ComposeMistake, Service
from deploy.native.images.jaeger import zipkin_variables
from deploy.native.network import LOOPBACK, Network, ports_in
from deploy.native.process import Launch
from deploy.native.volumes import Volumes

_ADDRESSES = ("DESKHAND_DATABASE_URL", "DESKHAND_KAFKA__BOOTSTRAP_SERVERS")

# What it takes to reach the model hub, and to share this machine's cache of models.
_INHERITED = re.compile(
    r"HOME|LANG|TMPDIR|XDG_CACHE_HOME|HF_.*|SSL_CERT_.*|.*_CA_BUNDLE|(?i:https_proxy|no_proxy)"
)


def ports(service: Service) -> list[int]:
    command = service.command or []
    if command[_value_of("--host", service)] != "0.0.0.0":
        raise ComposeMistake(f"{service.name} cannot be reached without --host 0.0.0.0")
    return [int(command[_value_of("--port", service)])]


def launch(service: Service, network: Network, volumes: Volumes) -> Launch:
    [port] = network.ports(service.name)
    command = list(service.command or [])
    command[_value_of("--host", service)] = LOOPBACK
    command[_value_of("--port", service)] = str(port)
    itself = dict.fromkeys([LOOPBACK, "localhost"], service.name)
    return Launch(
        command=command,
        environment=_environment(service, network, volumes),
        ports=[port],
        health_check=[
            network.rewrite(word, itself) if ports_in(word) else word
            for word in service.healthcheck.command
        ],
    )


def _environment(service: Service, network: Network, volumes: Volumes) -> dict[str, str]:
    replaced = {"HF_HOME", "OTEL_EXPORTER_OTLP_ENDPOINT"}
    return {
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]),
        "PYTHONUNBUFFERED": "1",
        **{name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)},
        **{name: value for name, value in service.environment.items() if name not in replaced},
        **{name: network.rewrite(service.variable(name)) for name in _ADDRESSES},
        **zipkin_variables(service.variable("OTEL_EXPORTER_OTLP_ENDPOINT"), network),
        "DESKHAND_DATA_DIR": str(volumes.folder(service.variable("DESKHAND_DATA_DIR"))),
    }


def _value_of(option: str, service: Service) -> int:
    """Return the position of an option's value in the service's command."""
    if not service.command or option not in service.command[:-1]:
        raise ComposeMistake(f"{service.name}'s command needs {option}")
    return service.command.index(option) + 1
