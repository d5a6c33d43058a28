"""Accepts customers' messages and reviewers' decisions, and looks tickets up.

The gateway, the review console and the effects service each run one.
"""

from deskhand.features.tickets.errors import KeyReused, UnknownTicket
from deskhand.features.tickets.service import TicketService

__all__ = ["KeyReused", "TicketService", "UnknownTicket"]
