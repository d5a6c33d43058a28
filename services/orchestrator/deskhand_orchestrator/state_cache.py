"""Caches the tickets in flight, which saves reading them for each step."""

from collections.abc import Iterable

from deskhand.infra.store.tickets import VersionedTicket


class StateCache:
    """Holds tickets as this replica last wrote them.

    Another replica, or an erasure, may have changed any of them since.

    So whoever takes one must write it back, changed or not: the version then tells. What is taken
    is forgotten, so after a failed commit it is read from the database.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._tickets: dict[str, VersionedTicket] = {}

    def take(self, ids: Iterable[str]) -> dict[str, VersionedTicket]:
        """Return and forget those of the tickets that are cached."""
        return {key: self._tickets.pop(key) for key in ids if key in self._tickets}

    def keep(self, written: Iterable[VersionedTicket]) -> None:
        """Cache the tickets that are still in flight. `written` has the versions that were read."""
        if len(self._tickets) > self._limit:  # those that went on in another replica
            self._tickets.clear()
        for ticket, version in written:
            if ticket.pending:
                self._tickets[ticket.id] = VersionedTicket(ticket, version + 1)
