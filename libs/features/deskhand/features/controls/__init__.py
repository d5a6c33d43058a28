"""What people change in a running system, audited alike from the gateway and the console."""

from deskhand.features.controls.operator_controls import Controls, RolloutReport

__all__ = ["Controls", "RolloutReport"]
