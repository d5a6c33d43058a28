"""How `make` comes by the right Python, on machines whose `python3` is another."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

REPOSITORY = Path(__file__).parents[2]
VERSION = (REPOSITORY / ".python-version").read_text().strip()
PYTHON = Path(sys._base_executable)
ANOTHER_PYTHON = "echo Python 3.11.7"
BROKEN_SHIM = "echo 'pyenv: command not found' >&2; exit 127"


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


@pytest.fixture
def make(tmp_path):
    """Runs make beside an old .venv. The PATH has `first`, `second` and no Python."""
    checkout, tools = tmp_path / "a checkout", tmp_path / "tools"
    (checkout / "deploy").mkdir(parents=True)
    for name in ("Makefile", ".python-version", "deploy/make_venv.sh"):
        shutil.copy(REPOSITORY / name, checkout / name)
    program(checkout / ".venv/bin/python", ANOTHER_PYTHON)
    (checkout / ".venv/pyvenv.cfg").touch()
    (checkout / ".venv/runtime.installed").touch()
    tools.mkdir()
    for name in ("make", "sh", "cat", "rm", "mktemp"):
        (tools / name).symlink_to(shutil.which(name))
    inherited = ("PYTHON", "MAKEFLAGS", "VIRTUAL_ENV")
    environment = {name: value for name, value in os.environ.items() if name not in inherited} | {
        "PATH": f"{tmp_path}/first:{tmp_path}/second:{tools}",
        "UV_PYTHON_INSTALL_DIR": str(tmp_path / "uv"),
        "UV_PYTHON_DOWNLOADS": "never",
    }

    def run(*arguments):
        command = ["make", ".venv/pyvenv.cfg", *arguments]
        return subprocess.run(
            command, cwd=checkout, env=environment, capture_output=True, text=True
        )

    run.venv = checkout / ".venv"
    return run


def assert_replaced(make):
    done = make()
    assert done.returncode == 0, done.stderr
    assert f"Python {VERSION}." in subprocess.getoutput(f"'{make.venv}/bin/python' --version")
    assert not (make.venv / "runtime.installed").exists()


@pytest.mark.slow
def test_an_old_venv_is_replaced_once_with_a_python_behind_a_broken_shim(make, tmp_path):
    program(tmp_path / "first/python3", ANOTHER_PYTHON)
    program(tmp_path / f"first/python{VERSION}", BROKEN_SHIM)
    program(tmp_path / f"second/python{VERSION}", f'exec "{PYTHON}" "$@"')

    assert_replaced(make)
    (make.venv / "mine").touch()
    assert make().returncode == 0
    assert (make.venv / "mine").exists()


@pytest.mark.parametrize("has_uv", [True, False], ids=["uv on the PATH", "uv from PyPI"])
@pytest.mark.slow
def test_uv_provides_a_python_that_is_not_on_the_path(has_uv, make, tmp_path):
    listing = [find_uv_bin(), "python", "list", "--only-downloads", f"cpython@{VERSION}"]
    name = subprocess.check_output(listing, text=True).split()[0]
    program(tmp_path / "uv" / name / f"bin/python{VERSION}", f'exec "{PYTHON}" "$@"')
    if has_uv:
        program(tmp_path / "first/uv", f'exec "{find_uv_bin()}" "$@"')
    else:  # as pyenv's, it fails beside a .python-version that it does not have
        only_venv = f'[ ! -e .python-version ] && [ "$2" = venv ] && exec "{PYTHON}" "$@"'
        program(tmp_path / "first/python3", only_venv)

    assert_replaced(make)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [((), f"PYTHON=/path/to/python{VERSION}"), (("PYTHON=python3",), "leave PYTHON unset")],
)
@pytest.mark.slow
def test_without_the_right_python_it_says_what_to_do_and_keeps_the_venv(
    arguments, advice, make, tmp_path
):
    program(tmp_path / "first/python3", ANOTHER_PYTHON)
    program(tmp_path / "first/uv", f'exec "{find_uv_bin()}" "$@"')

    done = make(*arguments)

    assert done.returncode != 0
    assert advice in done.stderr
    assert (make.venv / "runtime.installed").exists()
