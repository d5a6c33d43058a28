"""Spans whose parents are named by W3C `traceparent` strings.

A batch mixes many tickets, so there is no current span. Passing strings also means that a ticket
which is not sampled costs nothing after its first span.
"""

import math
import os
import secrets
import time
from importlib.metadata import entry_points

from opentelemetry.context import Context
from opentelemetry.sdk.resources import SERVICE_NAME, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter
from opentelemetry.trace import Span, SpanKind
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator
from opentelemetry.util.types import Attributes

from deskhand.infra.settings import SetupError

BURST_SECONDS = 20
"""The traces that went unused in this time may all begin at once."""
_PROPAGATOR = TraceContextTextMapPropagator()


def trace_id(traceparent: str) -> str:
    return traceparent[3:35]


class TraceCap:
    """Lets every ticket be traced at ordinary rates, and only some of a flood."""

    def __init__(self, per_second: float) -> None:
        self._spacing = 1 / per_second
        self._next_at = -math.inf

    def allows_another(self) -> bool:
        now = time.monotonic()
        if self._next_at > now:
            return False
        self._next_at = max(self._next_at, now - BURST_SECONDS) + self._spacing
        return True


class Tracer:
    """One service's spans, exported as the standard `OTEL_*` variables say."""

    def __init__(self, service: str) -> None:
        name = f"{os.environ.get('OTEL_SERVICE_NAME') or 'deskhand'}-{service}"
        self._provider = TracerProvider(resource=Resource.create({SERVICE_NAME: name}))
        self._tracer = self._provider.get_tracer("deskhand")
        exporters = [_exporter(name) for name in _exporter_names()]
        self._enabled = bool(exporters)
        for exporter in exporters:
            self._provider.add_span_processor(BatchSpanProcessor(exporter))

    def records(self, parent: str) -> bool:
        """Return whether a span under `parent` could be exported.

        An empty parent starts a trace.
        """
        return self._enabled and (not parent or parent[-1] in "13579bdf")

    def start(
        self, name: str, kind: SpanKind, parent: str, tags: Attributes, *, at: int | None = None
    ) -> Span:
        """Start a span. `at` is in nanoseconds since the epoch, and is now by default."""
        context = _PROPAGATOR.extract({"traceparent": parent}, Context())
        return self._tracer.start_span(name, context, kind, tags, start_time=at)

    def close(self) -> None:
        """Block until the finished spans are exported."""
        self._provider.shutdown()


def traceparent_of(span: Span) -> str:
    context = span.get_span_context()
    return f"00-{context.trace_id:032x}-{context.span_id:016x}-{context.trace_flags:02x}"


def unsampled_traceparent() -> str:
    """Return a trace that is only an id, which still ties a ticket's log lines together."""
    return f"00-{secrets.token_hex(16)}-{secrets.token_hex(8)}-00"


def _exporter_names() -> list[str]:
    setting = os.environ.get
    if setting("OTEL_SDK_DISABLED", "").lower() == "true":
        return []
    endpoint = setting("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") or setting(
        "OTEL_EXPORTER_OTLP_ENDPOINT"
    )
    protocol = setting("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL") or setting(
        "OTEL_EXPORTER_OTLP_PROTOCOL"
    )
    otlp = "otlp_proto_grpc" if protocol == "grpc" else "otlp_proto_http"
    names = (setting("OTEL_TRACES_EXPORTER") or ("otlp" if endpoint else "none")).split(",")
    return [otlp if name == "otlp" else name for name in map(str.strip, names) if name != "none"]


def _exporter(name: str) -> SpanExporter:
    for entry in entry_points(group="opentelemetry_traces_exporter", name=name):
        exporter: SpanExporter = entry.load()()
        return exporter
    raise SetupError(
        f"The trace exporter {name!r} is not installed. Install its opentelemetry-exporter "
        "package, or use OTLP over HTTP, which is built in."
    )
