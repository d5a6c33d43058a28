"""The six steps of a ticket: intent, three lookups side by side, reply, compliance.

Each is durable before the next. In the trivial workload a step only digests its input, and the
result shows that all of them ran.
"""

import hashlib
from collections.abc import Mapping
from typing import Any, Protocol

LOOKUPS = ("knowledge", "history", "orders")
NEEDS = {
    "intent": (),
    **dict.fromkeys(LOOKUPS, ("intent",)),
    "reply": LOOKUPS,
    "compliance": ("reply",),
}

type State = Mapping[str, Any]
"""The request under `ticket`, and what each step has returned under its name."""


class Workload(Protocol):
    """What a peer runs. A step returns JSON data."""

    def run(self, step: str, state: State) -> Any: ...

    async def run_async(self, step: str, state: State) -> Any: ...

    def response(self, state: State) -> dict[str, Any]:
        """Return the result, shaped like those parts of Deskhand's ticket that are checked."""


def digest(step: str, text: str) -> str:
    """Return about 500 bytes that depend on the start of `text`."""
    return hashlib.shake_128(f"{step}:{text[:16]}".encode()).hexdigest(250)


class TrivialWorkload:
    def run(self, step: str, state: State) -> str:
        return digest(step, state[NEEDS[step][0]] if NEEDS[step] else state["ticket"]["body"])

    async def run_async(self, step: str, state: State) -> str:
        return self.run(step, state)

    def response(self, state: State) -> dict[str, Any]:
        return {"reply": {"text": state["reply"]}, "similar": [{"title": state["history"]}]}
