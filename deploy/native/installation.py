"""Installs Kafka from Maven Central and the other programs from conda-forge."""

import fcntl
import os
import re
import shutil
import subprocess
from pathlib import Path

from deploy.native import compose, programs

_PACKAGES = {"postgresql=18", "jaeger-all-in-one=1.31", "docker-compose"}
_LLAMA = {"llama.cpp=*=cpu*"}
_OLDEST_JAVA = (25,)
_OLDEST_MAVEN = (3, 10)
_RECEIPT = "installed.txt"
_GET_MICROMAMBA = "install micromamba (https://mamba.readthedocs.io)"
_RUN_INSTALL = "run `python -m deploy.native install`"


class InstallFailed(Exception):
    """A program could not be installed. The message says which, and what to do."""


def missing() -> str | None:
    """Return a sentence on what is not installed and how to get it, or None."""
    if problem := _missing_packages(programs.CONDA, _needed_packages()):
        return problem
    if not programs.kafka_jars(version := _kafka_version()).exists():
        return f"The native stack lacks Kafka {version}, from Maven Central: {_RUN_INSTALL}."
    return None


def missing_llama() -> str | None:
    """Return the same as `missing` for llama.cpp, which only the tests need."""
    return _missing_packages(programs.LLAMA, _LLAMA)


def install() -> None:
    """Install whatever is missing, or raise InstallFailed. Concurrent calls take turns."""
    programs.HOME.mkdir(parents=True, exist_ok=True)
    programs.HOME.chmod(0o755)
    with (programs.HOME / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        _install_packages(programs.CONDA, _needed_packages())
        if not programs.kafka_jars(version := _kafka_version()).exists():
            _install_kafka(version)
        _install_packages(programs.LLAMA, _LLAMA)


def install_temporal() -> None:
    """Install Temporal, or raise InstallFailed."""
    _install_packages(programs.TEMPORAL, {"temporalio-cli"})


def _kafka_version() -> str:
    return compose.read()["kafka"].version


def _needed_packages() -> set[str]:
    has_java = _version("java --version") >= _OLDEST_JAVA
    has_maven = _version("mvn --version --quiet") >= _OLDEST_MAVEN
    return _PACKAGES if has_java and has_maven else _PACKAGES | {"openjdk=25", "maven"}


def _missing_packages(prefix: Path, needed: set[str]) -> str | None:
    receipt = prefix / _RECEIPT
    installed = receipt.read_text().split() if receipt.exists() else []
    if not (packages := needed.difference(installed)):
        return None
    first = "" if shutil.which("micromamba") else f"{_GET_MICROMAMBA}, then "
    return f"The native stack lacks {', '.join(sorted(packages))}: {first}{_RUN_INSTALL}."


def _version(command: str) -> tuple[int, ...]:
    """Return the version that a command prints, or () if it fails."""
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    found = None if done.returncode else re.search(r"\d+(\.\d+)*", done.stdout)
    return tuple(map(int, found[0].split("."))) if found else ()


def _install_packages(prefix: Path, needed: set[str]) -> None:
    if not (problem := _missing_packages(prefix, needed)):
        return
    if not shutil.which("micromamba"):
        raise InstallFailed(problem)
    packages = sorted(needed)
    shutil.rmtree(prefix, ignore_errors=True)
    _run(
        f"{', '.join(packages)} from conda-forge",
        *("micromamba", "create", "--yes", "--quiet", f"--prefix={prefix}"),
        *("--override-channels", "--channel=conda-forge", *packages),
    )
    (prefix / _RECEIPT).write_text("\n".join(packages))


def _install_kafka(version: str) -> None:
    partial = programs.HOME / "partial"
    shutil.rmtree(partial, ignore_errors=True)
    _run(
        f"Kafka {version} from Maven Central",
        *("mvn", "--batch-mode", "--quiet", "--file", str(Path(__file__).with_name("pom.xml"))),
        "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies",
        *(f"-Dkafka.version={version}", "-DincludeScope=runtime", f"-DoutputDirectory={partial}"),
    )
    partial.rename(programs.kafka_jars(version))


def _run(what: str, *command: str) -> None:
    print(f"Installing {what} in {programs.HOME}", flush=True)
    environment = {**os.environ, "PATH": programs.search_path()}
    if subprocess.run(command, env=environment, umask=0o022).returncode:
        raise InstallFailed(
            f"{command[0]} could not install {what}: fix the error above, then {_RUN_INSTALL}."
        )
