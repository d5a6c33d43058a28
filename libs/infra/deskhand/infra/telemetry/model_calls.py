"""Spans and metrics for the model calls that an answer reports."""

from opentelemetry.trace import SpanKind, StatusCode
from prometheus_client import CollectorRegistry, Counter

from deskhand.contracts.cost import ModelCall
from deskhand.infra.telemetry.traces import Tracer


class ModelMetrics:
    """Counters of model calls, tokens and money."""

    def __init__(self, registry: CollectorRegistry) -> None:
        def counter(name: str, meaning: str, *labels: str) -> Counter:
            labels = ("service", "provider", "model", *labels)
            return Counter(f"deskhand_model_{name}", meaning, labels, registry=registry)

        self._calls = counter("calls", "Requests to language models.", "error")
        self._tokens = counter("tokens", "Tokens that they read and wrote.", "direction")
        self._money = counter("money", "What they cost, at the configured prices.")

    def count(self, service: str, call: ModelCall) -> None:
        labels = (service, call.provider, call.model)
        self._calls.labels(*labels, call.error or "").inc()
        self._tokens.labels(*labels, "input").inc(call.input_tokens)
        self._tokens.labels(*labels, "output").inc(call.output_tokens)
        self._money.labels(*labels).inc(call.money)


def trace_call(tracer: Tracer, call: ModelCall, parent: str) -> None:
    """Record a span for a finished call, with the call's own times."""
    tags: dict[str, str | float] = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": call.provider,
        "gen_ai.request.model": call.model,
        "gen_ai.usage.input_tokens": call.input_tokens,
        "gen_ai.usage.output_tokens": call.output_tokens,
        "deskhand.prompt": call.prompt,
        "deskhand.money": call.money,
    }
    started = int(call.started_at.timestamp() * 1e9)
    span = tracer.start(f"chat {call.model}", SpanKind.CLIENT, parent, tags, at=started)
    if call.error:
        span.set_attribute("error.type", call.error)
        span.set_status(StatusCode.ERROR, call.error)
    span.end(started + int(call.seconds * 1e9))
