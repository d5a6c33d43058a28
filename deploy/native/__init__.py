"""The system in the Compose file, run as native processes on loopback, without a Docker engine."""

from deploy.native.compose import ComposeMistake
from deploy.native.installation import missing
from deploy.native.process import ServiceFailed
from deploy.native.stack import Stack

__all__ = ["ComposeMistake", "ServiceFailed", "Stack", "missing"]
