"""How messages travel: a `Transport` moves bytes, and the `Bus` on top moves envelopes."""

from deskhand.infra.bus.message_bus import DEAD_LETTERS, Bus, TracedEnvelope
from deskhand.infra.bus.transport import BusRecord, BusUnavailable, Transport

__all__ = ["DEAD_LETTERS", "Bus", "BusRecord", "BusUnavailable", "TracedEnvelope", "Transport"]
