"""What people change in a running system, audited alike from the gateway and the console."""

from deskhand.controls.controls import Controls, RolloutReport

__all__ = ["Controls", "RolloutReport"]
