"""The front desk: where people's messages and decisions come in, and tickets are looked up.

The gateway, the review console and the effects service each run one.
"""

from deskhand.desk.desk import Desk
from deskhand.desk.refusals import KeyReused, UnknownTicket

__all__ = ["Desk", "KeyReused", "UnknownTicket"]
