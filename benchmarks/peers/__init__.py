"""One module per peer. Its `engine` gives a call that takes one ticket through a workload."""

from collections.abc import Awaitable, Callable
from typing import Any

from benchmarks.workload import State

type OneTicket = Callable[[dict[str, Any]], Awaitable[State]]
