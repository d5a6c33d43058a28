"""What `deskhand up` runs, with the trivial agents in place of the real ones."""

import os
import sys
from pathlib import Path

from benchmarks.agents import TRIVIAL
from deskhand.cli.commands.async_runner import run
from deskhand.cli.serve import host_services
from deskhand.cli.service_loader import service_class
from deskhand.infra.settings import load_settings
from deskhand.shell import Service

folder, port = sys.argv[1:]
os.dup2(os.open(Path(folder, "log"), os.O_WRONLY | os.O_CREAT), sys.stderr.fileno())
services: list[type[Service]] = [
    *map(service_class, ("gateway", "orchestrator", "effects", "review")),
    *TRIVIAL,
]
run(host_services(load_settings(data_dir=folder), services, "127.0.0.1", int(port), None))
