"""Builds the host of a process's services."""

from collections.abc import Sequence

from deskhand.cli.service_loader import BUILT_IN
from deskhand.features.demo.removal import remove_demo
from deskhand.shell import Runtime, Service
from deskhand.shell.host import Host


def new_host(runtime: Runtime, services: Sequence[type[Service]]) -> Host:
    """Return a host that, unless it runs the demo, first removes the demo from the database.

    A candidate or a user's agent only joins a system, and does not decide what that is.
    """
    settings = runtime.settings
    built_in = any(f"{one.__module__}:{one.__name__}" in BUILT_IN.values() for one in services)
    is_real = built_in and not (settings.demo or settings.candidate)
    return Host(runtime, services, after_migration=remove_demo if is_real else None)
