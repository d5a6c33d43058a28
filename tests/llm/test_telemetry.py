import json
import subprocess
import sys

import pytest
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from deskhand.contracts.cost import ModelCall
from deskhand.infra.settings import Settings
from deskhand.infra.telemetry import Observer, traces
from tests.builders import NOON, drafted, envelope

CALL = ModelCall(
    provider="llm.example",
    model="small",
    prompt="reply.v1",
    started_at=NOON,
    seconds=2,
    input_tokens=100,
    output_tokens=20,
    estimated=False,
    money=0.25,
    error=None,
)
LOGGING = """
import logging, structlog
from deskhand.infra.telemetry import configure_logs

configure_logs("info")
try:
    raise ValueError("no such user:\\nann@example.com")
except ValueError as error:
    structlog.get_logger().exception("raised", cause=error, more={"texts": ["a\\n13800138000"]})
    logging.getLogger("library").exception("card %s", 4111111111111111)
"""


def test_each_reported_call_is_a_span_and_is_counted(monkeypatch):
    exporter = InMemorySpanExporter()
    monkeypatch.setenv("OTEL_TRACES_EXPORTER", "memory")
    monkeypatch.setattr(traces, "_exporter", lambda name: exporter)
    observer = Observer(Settings())
    observer.register("reply")
    calls = (CALL.model_copy(update={"error": "cut_off"}), CALL)
    with observer.batch("reply") as batch:
        batch.originate("finish", "ticket", "").send(
            envelope(drafted(), sender="reply", calls=calls)
        )
    observer.close()

    failed, used, _, work = exporter.get_finished_spans()
    assert (used.name, used.parent.span_id) == ("chat small", work.context.span_id)
    assert (used.start_time, used.end_time - used.start_time) == (NOON.timestamp() * 1e9, 2e9)
    assert (used.attributes["gen_ai.usage.input_tokens"], used.status.is_ok) == (100, True)
    assert (failed.attributes["error.type"], failed.status.is_ok) == ("cut_off", False)

    def counted(name, **labels):
        labels |= {"service": "reply", "provider": "llm.example", "model": "small"}
        return observer.registry.get_sample_value(f"deskhand_model_{name}_total", labels)

    assert (counted("calls", error="cut_off"), counted("calls", error="")) == (1, 1)
    assert (counted("tokens", direction="output"), counted("money")) == (40, 0.5)


@pytest.mark.slow
def test_personal_details_in_an_exception_stay_out_of_the_log():
    log = subprocess.run([sys.executable, "-c", LOGGING], capture_output=True, text=True).stderr
    ours, theirs = map(json.loads, log.splitlines())
    assert (ours["more"], theirs["event"]) == ({"texts": ["a\n[PHONE]"]}, "card [CARD]")
    assert ("ann@" in log, ours["exception"].endswith("no such user:\n[EMAIL]")) == (False, True)
