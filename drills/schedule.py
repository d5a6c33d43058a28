"""Schedules each fault in the middle of a wave of tickets, however fast the machine is."""

from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from drills.customers import Customer
from drills.waiting import until


class Wave(NamedTuple):
    """The customers who are being served when one fault is injected."""

    fault: str
    early: Sequence[Customer]
    late: Sequence[Customer]
    threshold: int
    """How many of the early must be served before the late arrive."""

    async def start(self, admit: Callable[[Customer], object]) -> None:
        """Send in the customers, and return when some are served and more just accepted.

        Raises DrillError.
        """
        for customer in self.early:
            admit(customer)
        await until(
            lambda: sum(customer.served for customer in self.early) >= self.threshold,
            f"tickets to be served before {self.fault}",
        )
        for customer in self.late:
            admit(customer)
        await until(
            lambda: any(customer.observed for customer in self.late),
            f"a ticket to be accepted before {self.fault}",
        )


def schedule(faults: Sequence[str], customers: Sequence[Customer], random: Random) -> list[Wave]:
    """Return one wave for each fault, in random order. Needs two customers for each."""
    waves = []
    for number, fault in enumerate(random.sample(faults, len(faults))):
        share = customers[number :: len(faults)]
        early, late = share[::2], share[1::2]
        waves.append(Wave(fault, early, late, random.randint(1, 1 + len(early) // 2)))
    return waves
