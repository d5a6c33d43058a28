"""Native stand-ins for the images: one module each, with the same two functions."""

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

from deploy.native.compose import ComposeMistake, Service
from deploy.native.images import deskhand, jaeger, kafka, postgres
from deploy.native.network import Network
from deploy.native.process import Launch
from deploy.native.volumes import Volumes


class Image(Protocol):
    def ports(self, service: Service) -> list[int]:
        """Return the ports on which the container would listen."""

    def launch(self, service: Service, network: Network, volumes: Volumes) -> Launch:
        """Prepare the files that the service needs, and say how to run it."""


_IMAGES: dict[str, Image] = {
    "deskhand": deskhand,
    "apache/kafka": kafka,
    "postgres": postgres,
    "cr.jaegertracing.io/jaegertracing/jaeger": jaeger,
}


def translate(services: Mapping[str, Service], network: Network, folder: Path) -> dict[str, Launch]:
    """Return how to run each service natively, with its volumes in `folder`.

    Raises ComposeMistake for an address or a path that would be wrong in containers.
    """
    for service in services.values():
        network.attach(service, _image(service).ports(service))
    return {
        name: _image(service).launch(service, network, Volumes(service, folder))
        for name, service in services.items()
    }


def _image(service: Service) -> Image:
    if image := _IMAGES.get(service.image.partition(":")[0]):
        return image
    raise ComposeMistake(f"{service.name} runs {service.image}, which has no native stand-in")
