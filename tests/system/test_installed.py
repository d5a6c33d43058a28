"""Deskhand works when installed far from the checkout, with freshly resolved dependencies."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.processes import first_answer, up

REPOSITORY = Path(__file__).parents[2]
UV = (sys.executable, "-m", "uv", "--quiet")


def wheel(folder):
    subprocess.run([*UV, "build", "--out-dir", folder, REPOSITORY], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (shutil.which("git") and (REPOSITORY / ".git").exists()):
        pytest.skip("Installing from a git URL needs git, and a clone rather than an archive.")
    return f"git+{REPOSITORY.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_installed_demo_answers_a_ticket(source, tmp_path, embedder):
    venv = tmp_path / "venv"
    subprocess.run([*UV, "venv", "--python", sys.executable, venv], check=True)
    subprocess.run([*UV, "pip", "install", "--python", venv, source(tmp_path)], check=True)
    [packages] = venv.glob("lib/*/site-packages")
    record = next(packages.glob("deskhand-*.dist-info")) / "RECORD"
    top_level = {line.partition("/")[0] for line in record.read_text().splitlines()}
    assert top_level == {"..", "deskhand", record.parent.name}
    assert not list(packages.glob("torch*"))

    with up("--demo", folder=tmp_path, command=[venv / "bin/deskhand"]) as server:
        ticket = first_answer(server)
        login = subprocess.check_output(["curl", "-sf", f"{server.url}/console/login"], text=True)
    assert ticket["reply"]["citations"] == ["printer-connection"]
    assert "Welcome to Deskhand" in login
