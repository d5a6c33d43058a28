"""Jaeger 1.31 in place of Jaeger 2. It has no OTLP, so Zipkin's protocol takes that port."""

from deploy.native import programs
from deploy.native.compose import ComposeMistake, Service
from deploy.native.network import LOOPBACK, Network
from deploy.native.process import Launch
from deploy.native.volumes import Volumes

_OTLP_HTTP = 4318
_UI = 16686

# These cannot be turned off, and would listen on every interface.
_UNUSED_LISTENERS = (
    "admin.http.host-port",
    "collector.grpc-server.host-port",
    "collector.http-server.host-port",
    "http-server.host-port",
    "processor.jaeger-binary.server-host-port",
    "processor.jaeger-compact.server-host-port",
    "processor.zipkin-compact.server-host-port",
    "query.grpc-server.host-port",
)


def ports(service: Service) -> list[int]:
    return [_OTLP_HTTP, _UI]


def launch(service: Service, network: Network, volumes: Volumes) -> Launch:
    listeners = {
        "collector.zipkin.host-port": network.port(service.name, _OTLP_HTTP),
        "query.http-server.host-port": network.port(service.name, _UI),
        **{option: network.free_port() for option in _UNUSED_LISTENERS},
    }
    return Launch(
        command=[
            "jaeger-all-in-one",
            "--memory.max-traces=100000",
            *(f"--{option}={LOOPBACK}:{port}" for option, port in listeners.items()),
        ],
        # JAEGER_DISABLED keeps Jaeger from sending traces of itself to the default agent port.
        environment={"PATH": programs.search_path(), "JAEGER_DISABLED": "true"},
        ports=network.ports(service.name),
    )


def zipkin_variables(otlp_endpoint: str, network: Network) -> dict[str, str]:
    """Return the variables that send spans here, if the OTLP endpoint is the right one."""
    expected = f"http://jaeger:{_OTLP_HTTP}"
    if otlp_endpoint != expected:
        raise ComposeMistake(f"Jaeger takes OTLP at {expected}, not at {otlp_endpoint}")
    return {
        "OTEL_TRACES_EXPORTER": "zipkin_json",
        "OTEL_EXPORTER_ZIPKIN_ENDPOINT": network.rewrite(f"{otlp_endpoint}/api/v2/spans"),
    }
