"""Where the programs that stand in for the images are kept."""

import os
from pathlib import Path

AS_ROOT = os.geteuid() == 0

# Postgres refuses to run as root, and the user who runs it instead cannot read root's home.
_CACHES = "/var/cache" if AS_ROOT else os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"

HOME = Path(_CACHES, "deskhand-native")
CONDA = HOME / "conda"
LLAMA = HOME / "llama"
"""llama.cpp, for the tests. It is apart so that the stack can do without it."""
TEMPORAL = HOME / "temporal"
"""For the benchmarks."""


def kafka_jars(version: str) -> Path:
    """Return the folder of one Kafka version's jars. It exists only once it is complete."""
    return HOME / f"kafka-{version}"


def search_path() -> str:
    """Return a PATH on which the installed programs come before the machine's own."""
    return os.pathsep.join([str(CONDA / "bin"), *os.get_exec_path()])
