"""The front desk: where people's messages and decisions come in, and tickets are looked up.

The gateway, the review console and the effects service each run one.
"""

from deskhand.features.tickets.errors import KeyReused, UnknownTicket
from deskhand.features.tickets.service import TicketService

__all__ = ["KeyReused", "TicketService", "UnknownTicket"]
