"""The ticket state machine. It does no I/O. Start at `advance`."""
