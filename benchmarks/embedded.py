"""What `deskhand up` runs, with the trivial agents in place of the real ones."""

import os
import sys
from pathlib import Path

import uvloop

from benchmarks.agents import TRIVIAL
from deskhand.cli.serving import host_services
from deskhand.settings import load_settings

folder, port = sys.argv[1:]
os.dup2(os.open(Path(folder, "log"), os.O_WRONLY | os.O_CREAT), sys.stderr.fileno())
names = ["gateway", "orchestrator", "effects", "review"]
names += [f"{agent.__module__}:{agent.__name__}" for agent in TRIVIAL]
uvloop.run(host_services(load_settings(data_dir=folder), names, "127.0.0.1", int(port), None))
