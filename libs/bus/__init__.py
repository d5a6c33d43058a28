"""How messages travel: a `Transport` moves bytes, and the `Bus` on top moves envelopes."""

from deskhand.bus.envelopes import DEAD_LETTERS, Bus, Delivery
from deskhand.bus.transport import BusUnavailable, Record, Transport

__all__ = ["DEAD_LETTERS", "Bus", "BusUnavailable", "Delivery", "Record", "Transport"]
