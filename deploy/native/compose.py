"""Reads the Compose file as Compose itself understands it."""

import json
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel

from deploy.native import programs

REPOSITORY = Path(__file__).parents[2]


class ComposeMistake(Exception):
    """The Compose file says something that would not work in containers."""


class Port(BaseModel):
    host_ip: str = "0.0.0.0"
    published: int
    target: int


class Mount(BaseModel):
    source: str
    target: Path


class Build(BaseModel):
    context: Path
    dockerfile: Path


class HealthCheck(BaseModel):
    test: list[str]

    @property
    def command(self) -> list[str]:
        form, *words = self.test
        return ["sh", "-c", *words] if form == "CMD-SHELL" else words


class Service(BaseModel):
    name: str
    image: str
    pull_policy: str = "missing"
    build: Build | None = None
    command: list[str] | None = None
    environment: dict[str, str] = {}
    depends_on: dict[str, object] = {}
    ports: list[Port] = []
    volumes: list[Mount] = []
    healthcheck: HealthCheck
    replica_of: str | None = None

    @property
    def is_deskhand(self) -> bool:
        return self.image.startswith("deskhand:")

    @property
    def version(self) -> str:
        """Return the image's tag."""
        return self.image.partition(":")[2]

    def variable(self, name: str) -> str:
        """Return the value of a variable that the service cannot do without."""
        if not self.environment.get(name):
            raise ComposeMistake(f"{self.name} needs {name}")
        return self.environment[name]


def read(
    file: Path = REPOSITORY / "compose.yaml", *, user_settings: bool = False
) -> dict[str, Service]:
    """Return the file's services by name. Raises ComposeMistake if Compose rejects the file.

    Variables take their defaults, unless `user_settings` lets the shell and .env set them.
    """
    defaults_only = [] if user_settings else ["--env-file", os.devnull]
    variables = os.environ if user_settings else {"ENV_FILE": os.devnull}
    result = subprocess.run(
        ["docker-compose", "--file", str(file), *defaults_only, "config", "--format", "json"],
        env={**variables, "PATH": programs.search_path()},
        capture_output=True,
        text=True,
    )
    if result.returncode:
        raise ComposeMistake(result.stderr.strip())
    # The output is a Compose file again, in which every dollar sign is doubled.
    services = json.loads(result.stdout.replace("$$", "$"))["services"]
    return {name: Service(name=name, **fields) for name, fields in services.items()}


def scale(services: Mapping[str, Service], replicas: Mapping[str, int]) -> dict[str, Service]:
    """Return the services with their replicas, named NAME, NAME-2 and so on."""
    scaled = dict(services)
    for name, count in replicas.items():
        service = services[name]
        if count < 1 or (count > 1 and (service.ports or not service.is_deskhand)):
            raise ComposeMistake(f"{name} cannot have {count} replicas")
        for replica in (f"{name}-{number}" for number in range(2, count + 1)):
            scaled[replica] = service.model_copy(update={"name": replica, "replica_of": name})
    return scaled
