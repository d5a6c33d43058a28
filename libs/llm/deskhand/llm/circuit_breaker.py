"""Keeps tickets from waiting on a model that is down."""

FAILURES = 3
PAUSE = 30.0


class CircuitBreaker:
    """Stops calls to a failing model.

    After `FAILURES` outages in a row, one caller is let through every `PAUSE` seconds.
    """

    def __init__(self) -> None:
        self._failures = 0
        self._next_trial = 0.0

    def is_open(self, now: float) -> bool:
        return self._failures >= FAILURES and now < self._next_trial

    def admits(self, now: float) -> bool:
        """Return whether a call may be made, and count it as the trial if one is due."""
        if self.is_open(now):
            return False
        self._next_trial = now + PAUSE
        return True

    def failed(self, now: float) -> None:
        self._failures += 1
        self._next_trial = now + PAUSE

    def succeeded(self) -> None:
        self._failures = 0
