"""One span, one log line and one measurement for each message that a service handles."""

import collections
import time
from collections.abc import Iterator
from contextlib import contextmanager

from opentelemetry.trace import Span, SpanKind, StatusCode
from prometheus_client import CollectorRegistry, Counter, Histogram

from deskhand.contracts.cost import ModelCall
from deskhand.contracts.enums import ORCHESTRATOR
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.ids import AFTER_TRIALS
from deskhand.contracts.payloads import Failed, StepRemedied
from deskhand.infra.bus import TracedEnvelope
from deskhand.infra.settings import Settings
from deskhand.infra.telemetry.logs import Level, log_work
from deskhand.infra.telemetry.model_calls import ModelMetrics, trace_call
from deskhand.infra.telemetry.traces import (
    TraceCap,
    Tracer,
    trace_id,
    traceparent_of,
    unsampled_traceparent,
)


class Observer:
    """Makes each service's `Batch`es, and keeps the metrics of a process."""

    def __init__(self, settings: Settings) -> None:
        kafka = settings.kafka
        self.traces = TraceCap(settings.traces_per_second)
        self.registry = CollectorRegistry()
        self.topic_prefix = kafka.topic_prefix
        self.system = "kafka" if kafka.bootstrap_servers else "in_process"
        self.handled = Counter(
            "deskhand_messages",
            "Messages handled.",
            ["service", "kind", "error_code"],
            registry=self.registry,
        )
        self.seconds = Histogram(
            "deskhand_batch_seconds", "Time spent on a batch.", ["service"], registry=self.registry
        )
        self.models = ModelMetrics(self.registry)
        self._tracers: dict[str, Tracer] = {}

    def register(self, service: str) -> None:
        """Set up a service's exporters. Raises SetupError if they are misconfigured."""
        self._tracers[service] = Tracer(service)

    @contextmanager
    def batch(self, service: str) -> Iterator[Batch]:
        """Open a batch.

        The work begun inside ends together, as failed if an exception passes through.
        """
        batch = Batch(self, service, self._tracers[service])
        try:
            yield batch
        except Exception as error:
            for work in batch.works:
                work.error_code = type(error).__name__
            raise
        finally:
            batch.end()

    def close(self) -> None:
        for tracer in self._tracers.values():
            tracer.close()


class Batch:
    """The work on the messages that a service handles together."""

    def __init__(self, observer: Observer, service: str, tracer: Tracer) -> None:
        self.works: list[Work] = []
        self._observer = observer
        self._service = service
        self._tracer = tracer
        self._started = time.perf_counter()

    def process(self, delivery: TracedEnvelope) -> Work:
        """Begin the work on a message from the bus."""
        envelope, parent = delivery
        span = self.span("process", envelope, parent)
        return self._begin(envelope.payload.kind, envelope.conversation_id, parent, span)

    def originate(self, kind: str, conversation_id: str, parent: str) -> Work:
        """Begin work that no message caused. An empty parent starts a new trace.

        Trials come by the hundred, and are not traced.
        """
        span = None
        wanted = self._tracer.records(parent) and conversation_id > AFTER_TRIALS
        if wanted and (parent or self._observer.traces.allows_another()):
            tags = {"messaging.message.conversation_id": conversation_id}
            span = self._tracer.start(kind, SpanKind.INTERNAL, parent, tags)
        return self._begin(kind, conversation_id, parent, span)

    def span(self, operation: str, envelope: Envelope, parent: str) -> Span | None:
        """Start the span for processing or sending a message, unless it is not traced."""
        if not self._tracer.records(parent):
            return None
        address = _address(envelope, self._service if operation == "process" else None)
        topic = f"{self._observer.topic_prefix}.{address}"
        tags = {
            "messaging.system": self._observer.system,
            "messaging.destination.name": topic,
            "messaging.message.id": envelope.msg_id,
            "messaging.message.conversation_id": envelope.conversation_id,
            "deskhand.kind": envelope.payload.kind,
        }
        if operation == "process":
            tags["messaging.consumer.group.name"] = topic
        kind = SpanKind.CONSUMER if operation == "process" else SpanKind.PRODUCER
        return self._tracer.start(f"{operation} {topic}", kind, parent, tags)

    def record(self, call: ModelCall, parent: str) -> None:
        """Count a model call, and trace it."""
        self._observer.models.count(self._service, call)
        if self._tracer.records(parent):
            trace_call(self._tracer, call, parent)

    def end(self) -> None:
        """End all its work, and write its metrics and log lines."""
        seconds = time.perf_counter() - self._started
        self._observer.seconds.labels(self._service).observe(seconds)
        counts = collections.Counter((work.kind, work.error_code or "") for work in self.works)
        for labels, count in counts.items():
            self._observer.handled.labels(self._service, *labels).inc(count)
        log_work(
            [work.end() for work in self.works],
            service=self._service,
            duration_ms=round(seconds * 1000, 2),
            batch=len(self.works),
        )

    def _begin(self, kind: str, conversation_id: str, parent: str, span: Span | None) -> Work:
        traceparent = traceparent_of(span) if span else parent or unsampled_traceparent()
        self.works.append(work := Work(self, kind, conversation_id, traceparent, span))
        return work


class Work:
    """What a service does about one message. Ticket text never enters its span or log line."""

    def __init__(
        self, batch: Batch, kind: str, conversation_id: str, traceparent: str, span: Span | None
    ) -> None:
        self.kind = kind
        self.traceparent = traceparent
        self.error_code: str | None = None
        self._confidence: float | None = None
        self._batch = batch
        self._conversation_id = conversation_id
        self._span = span

    def send(self, envelope: Envelope, *, under: str | None = None) -> TracedEnvelope:
        """Make `envelope` a result of this work, and put it in the trace, by default under it."""
        payload = envelope.payload
        if isinstance(payload, Failed):
            self.error_code = payload.code
        elif isinstance(payload, StepRemedied):
            self.error_code = payload.cause
        elif payload.confidence is not None:
            self._confidence = payload.confidence
        for call in envelope.calls:
            self._batch.record(call, self.traceparent)
        parent = under or self.traceparent
        travels = self._span and envelope.addresses
        if travels and (span := self._batch.span("send", envelope, parent)):
            span.end()
            return TracedEnvelope(envelope, traceparent_of(span))
        return TracedEnvelope(envelope, parent)

    def end(self) -> tuple[Level, dict[str, object]]:
        """End its span, and return its log line."""
        if self._span:
            if self._confidence is not None:
                self._span.set_attribute("deskhand.confidence", self._confidence)
            if self.error_code:
                self._span.set_status(StatusCode.ERROR, self.error_code)
            self._span.end()
        routine: Level = "info" if self._conversation_id > AFTER_TRIALS else "debug"
        return "warning" if self.error_code else routine, {
            "event": self.kind,
            "trace_id": trace_id(self.traceparent),
            "conversation_id": self._conversation_id,
            "confidence": self._confidence,
            "error_code": self.error_code,
        }


def _address(envelope: Envelope, preferred: str | None) -> str:
    """Return the one of a message's addresses to name in its span."""
    addresses = envelope.addresses
    if preferred in addresses:
        return preferred
    return min(addresses - {ORCHESTRATOR} or {ORCHESTRATOR})
