"""The repository can be cloned on any system."""

import shutil
import subprocess

import pytest

from deploy.native.compose import REPOSITORY

SYMLINK_MODE = "120000"


def test_no_symbolic_link_is_tracked():
    """Git's index is read, because with `core.symlinks=false` a link is checked out as a file."""
    if not (shutil.which("git") and (REPOSITORY / ".git").exists()):
        pytest.skip("This needs git, and a clone rather than an archive.")
    index = subprocess.check_output(["git", "ls-files", "--stage"], cwd=REPOSITORY, text=True)
    assert [line for line in index.splitlines() if line.startswith(SYMLINK_MODE)] == []
