import json

import pytest
from rich.progress import Progress

from deskhand.cli.service_loader import BUILT_IN, service_class


@pytest.fixture
def services(embedder):
    return [service_class(name) for name in BUILT_IN]


@pytest.fixture
def progress():
    return Progress(disable=True)


@pytest.fixture
def folder(tmp_path):
    """Writes a data set, from rows by collection."""

    def write(**collections):
        (path := tmp_path / "set").mkdir(exist_ok=True)
        for name, rows in collections.items():
            (path / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    return write
