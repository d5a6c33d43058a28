"""The Dockerfile's install steps, run without Docker."""

import os
import re
import shutil
import subprocess
import venv
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
DOCKERFILE = (REPOSITORY / "deploy/Dockerfile").read_text().replace("\\\n", "")


def last_stage(*instructions):
    """The final stage's lines with these instructions, as (instruction, arguments), in order."""
    stage = DOCKERFILE.rpartition("\nFROM ")[2]
    return re.findall(rf"^({'|'.join(instructions)}) (.+)$", stage, flags=re.MULTILINE)


def copy(arguments, workdir):
    *sources, destination = arguments.split()
    (workdir / destination).mkdir(parents=True, exist_ok=True)
    for source in sources:
        if (REPOSITORY / source).is_dir():
            shutil.copytree(
                REPOSITORY / source, workdir / destination, symlinks=True, dirs_exist_ok=True
            )
        else:
            shutil.copy(REPOSITORY / source, workdir / destination)


def test_the_base_image_is_a_pinned_release_of_the_projects_python():
    version = (REPOSITORY / ".python-version").read_text().strip()

    assert re.match(rf"FROM python:{re.escape(version)}\.\d+-slim", DOCKERFILE)


def test_the_image_does_not_run_as_root():
    [(_, user)] = last_stage("USER")

    assert int(user) != 0


def test_the_build_context_holds_what_is_copied_and_nothing_else():
    copied = {source for _, line in last_stage("COPY") for source in line.split()[:-1]}
    first, *rules = (REPOSITORY / ".dockerignore").read_text().split()

    assert first == "*"
    assert {rule[1:] for rule in rules if rule.startswith("!")} == copied


@pytest.mark.timeout(900)
@pytest.mark.slow
def test_the_install_steps_give_a_working_command(tmp_path):
    workdir = tmp_path / "app"
    venv.create(tmp_path / "python", with_pip=True, symlinks=True)
    environment = {
        **os.environ,
        "PATH": os.pathsep.join([str(tmp_path / "python/bin"), os.defpath]),
        "PYTHONPATH": "",
        "PIP_COMPILE": "false",
    }

    for instruction, arguments in last_stage("COPY", "RUN"):
        if instruction == "COPY":
            copy(arguments, workdir)
        else:
            subprocess.run(arguments, shell=True, cwd=workdir, env=environment, check=True)
    shutil.rmtree(workdir)
    usage = subprocess.check_output(["deskhand", "--help"], cwd=tmp_path, env=environment)

    assert b"serve" in usage
