"""Compose's named volumes, as folders."""

from dataclasses import dataclass
from pathlib import Path

from deploy.native.compose import ComposeMistake, Service


@dataclass(frozen=True)
class Volumes:
    """One service's view of the volumes, each of which is a folder in `root`."""

    service: Service
    root: Path

    def folder(self, path: str) -> Path:
        """Create and return the local folder for one in the container.

        Raises ComposeMistake if it is on no volume, where its data would go with the container.
        """
        for mount in self.service.volumes:
            if Path(path).is_relative_to(mount.target):
                local = self.root / mount.source / Path(path).relative_to(mount.target)
                local.mkdir(mode=0o700, parents=True, exist_ok=True)
                return local
        raise ComposeMistake(f"{self.service.name} keeps data in {path}, which is on no volume")
