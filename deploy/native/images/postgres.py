"""Postgres from conda-forge, set up from POSTGRES_* variables as the image is."""

import os
import pwd
import signal
from pathlib import Path

from deploy.native import programs
from deploy.native.compose import Service
from deploy.native.network import LOOPBACK, Network
from deploy.native.process import Launch
from deploy.native.volumes import Volumes

_PORT = 5432
_REQUIRED = ("POSTGRES_USER", "POSTGRES_PASSWORD", "POSTGRES_DB")

# The cluster is made under another name, so an interrupted first start leaves no half of one.
_ENTRYPOINT = """
if [ ! -d "$PGDATA" ]; then
    rm -rf "$PGDATA.new"
    printenv POSTGRES_PASSWORD | initdb "$PGDATA.new" --username="$POSTGRES_USER" \\
        --pwfile=/dev/stdin --auth=scram-sha-256 $POSTGRES_INITDB_ARGS
    echo "CREATE DATABASE \\"$POSTGRES_DB\\"" | postgres --single -D "$PGDATA.new" postgres
    mv "$PGDATA.new" "$PGDATA"
fi
exec "$@"
"""


def ports(service: Service) -> list[int]:
    return [_PORT]


def launch(service: Service, network: Network, volumes: Volumes) -> Launch:
    port = network.port(service.name, _PORT)
    folder = volumes.folder(f"/var/lib/postgresql/{service.version}")
    return Launch(
        command=[
            *("sh", "-ec", _ENTRYPOINT, "postgres", *(service.command or ["postgres"])),
            *(f"--listen_addresses={LOOPBACK}", "--unix_socket_directories="),
        ],
        environment={
            **service.environment,
            **{name: service.variable(name) for name in _REQUIRED},
            "PATH": programs.search_path(),
            "PGDATA": str(folder / "docker"),
            "PGPORT": str(port),
        },
        ports=[port],
        health_check=service.healthcheck.command,
        stop_signal=signal.SIGINT,
        user=_hand_to_nobody(folder, volumes.root) if programs.AS_ROOT else None,
    )


def _hand_to_nobody(folder: Path, root: Path) -> tuple[int, int]:
    """Let the user `nobody` own the folder and reach it from `root`. Returns that user's ids."""
    nobody = pwd.getpwnam("nobody")
    os.chown(folder, nobody.pw_uid, nobody.pw_gid)
    for parent in folder.relative_to(root).parents:
        (root / parent).chmod(0o711)
    return nobody.pw_uid, nobody.pw_gid
