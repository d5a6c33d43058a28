import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.scripted import EVERYONE

pytestmark = pytest.mark.slow


@pytest.fixture
def received(monkeypatch):
    """The (service, span) pairs that reach the OTLP endpoint."""
    spans = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            for group in ExportTraceServiceRequest.FromString(body).resource_spans:
                tags = {tag.key: tag.value.string_value for tag in group.resource.attributes}
                spans.extend((tags["service.name"], span) for span in group.scope_spans[0].spans)
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever).start()
        yield spans
        server.shutdown()


async def test_a_tickets_whole_life_is_one_tree_with_none_of_its_text(deployment, received):
    async with deployment.running(*EVERYONE) as client:
        ticket = await client.ask("A secret")
        await client.write(ticket, "Another secret")
        await client.review(ticket, "edit", reply="A secret reply")
    spans = [span for _, span in received]
    assert {span.trace_id.hex() for span in spans} == {ticket["trace_id"]}
    assert {span.parent_span_id for span in spans} - {span.span_id for span in spans} == {b""}
    assert [span.name for span in spans if not span.parent_span_id] == ["accept customer_wrote"]
    assert len({service for service, _ in received}) == len(EVERYONE) - len({"orders", "effects"})
    assert "secret" not in str(spans)


async def test_the_standard_sampler_setting_is_followed(deployment, received, monkeypatch):
    monkeypatch.setenv("OTEL_TRACES_SAMPLER", "parentbased_always_off")
    async with deployment.running(*EVERYONE) as client:
        ticket = await client.ask("Hello")
    assert (received, len(ticket["trace_id"])) == ([], 32)
