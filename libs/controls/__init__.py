"""Steering a running system. The gateway and the console both work through `Controls`."""

from deskhand.controls.comparison import Comparison
from deskhand.controls.controls import Controls, RolloutReport

__all__ = ["Comparison", "Controls", "RolloutReport"]
