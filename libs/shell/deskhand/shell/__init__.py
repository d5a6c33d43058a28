"""The base classes and the runtime of every service. To write an agent, subclass `Agent`."""

from deskhand.shell.agent import Agent
from deskhand.shell.jobs import Consult, Job, Later, Propose
from deskhand.shell.lookups import LookupAnswer, LookupTask
from deskhand.shell.runtime import Runtime
from deskhand.shell.service import Service, repeat

__all__ = [
    "Agent",
    "Consult",
    "Job",
    "Later",
    "LookupAnswer",
    "LookupTask",
    "Propose",
    "Runtime",
    "Service",
    "repeat",
]
