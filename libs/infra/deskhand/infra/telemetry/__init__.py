"""Traces, logs and metrics. One unit of `Work` feeds all three."""

from deskhand.infra.telemetry.logs import configure_logs
from deskhand.infra.telemetry.observer import Batch, Observer, Work
from deskhand.infra.telemetry.traces import trace_id

__all__ = ["Batch", "Observer", "Work", "configure_logs", "trace_id"]
