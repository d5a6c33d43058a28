"""Brings a ticket's state, as an earlier version stored it, to today's form."""

from typing import Any


def from_0_1(state: dict[str, Any]) -> dict[str, Any]:
    """Return the state with its waits converted. The held reply used to stand beside them."""
    held = state.pop("held", None)
    for wait in state.get("pending", ()):
        if wait["step"].startswith(":"):
            wait.pop("given_up", None)
        if wait["step"] == ":settling":
            wait["step"] = ":pause"
        if wait["step"] == ":action":
            wait["held"] = held
    return state
