"""Each way to install that the docs show gives a `deskhand` whose demo answers a ticket."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.processes import first_answer, up

REPOSITORY = Path(__file__).parents[2]
UV = (sys.executable, "-m", "uv", "--quiet")

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


def assert_the_demo_answers(command, folder):
    with up("--demo", folder=folder, command=[command]) as server:
        ticket = first_answer(server)
        login = subprocess.check_output(["curl", "-sf", f"{server.url}/console/login"], text=True)
    assert ticket["reply"]["citations"] == ["printer-connection"]
    assert "Welcome to Deskhand" in login


def wheel(folder):
    subprocess.run([*UV, "build", "--out-dir", folder, REPOSITORY], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (shutil.which("git") and (REPOSITORY / ".git").exists()):
        pytest.skip("Installing from a git URL needs git, and a clone rather than an archive.")
    return f"git+{REPOSITORY.as_uri()}"


def test_the_readmes_line_installs_from_a_checkout(tmp_path, embedder):
    checkout = tmp_path / "checkout"
    for name in ("deploy", "libs", "requirements", "services"):
        shutil.copytree(REPOSITORY / name, checkout / name, symlinks=True)
    for name in (".python-version", "LICENSE", "Makefile", "README.md", "pyproject.toml"):
        shutil.copy(REPOSITORY / name, checkout)
    [line] = re.findall(r"(?m)^make install[^#\n]*", (checkout / "README.md").read_text())

    script = f"{line} && command -v deskhand"
    output = subprocess.check_output(script, shell=True, cwd=checkout, text=True)

    command = Path(output.splitlines()[-1])
    assert command.is_relative_to(checkout)
    assert_the_demo_answers(command, tmp_path)


@pytest.mark.parametrize("source", [wheel, git_url])
def test_uv_installs_it_far_from_the_checkout(source, tmp_path, embedder, monkeypatch):
    """The dependencies are resolved afresh."""
    monkeypatch.setenv("UV_TLS_CA_STORE", os.environ.get("UV_TLS_CA_STORE", "system"))
    monkeypatch.setenv("UV_TOOL_DIR", str(tmp_path / "tools"))
    monkeypatch.setenv("UV_TOOL_BIN_DIR", str(tmp_path / "bin"))
    version = (REPOSITORY / ".python-version").read_text().strip()
    install = [*UV, "tool", "install", "--python", version, source(tmp_path)]
    subprocess.run(install, cwd=tmp_path, check=True)

    [packages] = tmp_path.glob("tools/deskhand/lib/*/site-packages")
    record = next(packages.glob("deskhand-*.dist-info")) / "RECORD"
    top_level = {line.partition("/")[0] for line in record.read_text().splitlines()}
    services = {package.name for package in REPOSITORY.glob("services/*/deskhand_*")}
    assert top_level == {"..", "deskhand", *services, record.parent.name}
    assert not list(packages.glob("torch*"))
    assert_the_demo_answers(tmp_path / "bin/deskhand", tmp_path)
