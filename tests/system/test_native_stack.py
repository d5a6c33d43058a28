"""The Compose file's services, each a process, on real Kafka, Postgres and Jaeger."""

import re
from pathlib import Path

import httpx
import psutil
import pytest

from deploy.native import Stack
from deskhand.cli.service_loader import BUILT_IN
from tests.harness import Client, eventually

QUESTION = "My printer will not connect and shows 0x80004005"


@pytest.fixture(scope="module")
def stack(native, embedder):
    """Under earned autonomy, any of these tickets could be drawn for an audit."""
    with Stack(environment={"DESKHAND_DEMO": "true", "DESKHAND_AUTONOMY": "threshold"}) as stack:
        stack.start()
        yield stack


@pytest.fixture
async def client(stack):
    key = re.search(r"New API key: (\S+)", stack.log("gateway").read_text())[1]
    async with Client(stack.url("gateway"), key) as client:
        client.key = key

        async def demo_is_learnt():
            return (await client.ask(QUESTION))["reply"]

        await eventually(demo_is_learnt)
        yield client


async def test_a_ticket_is_answered_and_is_one_connected_trace_in_jaeger(stack, client):
    ticket = await client.ask(QUESTION)
    assert ticket["reply"]["citations"] == ["printer-connection"]

    async def whole_trace():
        async with httpx.AsyncClient() as jaeger:
            found = await jaeger.get(f"{stack.url('jaeger')}/api/traces/{ticket['trace_id']}")
        spans = found.json()["data"][0]["spans"] if found.is_success else []
        parents = {reference["spanID"] for span in spans for reference in span["references"]}
        answers = sum(span["operationName"] == "process deskhand.orchestrator" for span in spans)
        return answers >= 5 and parents <= {span["spanID"] for span in spans} and found.json()

    [trace] = (await eventually(whole_trace))["data"]
    spans = {span["spanID"]: span for span in trace["spans"]}

    def services_above(span):
        service = trace["processes"][span["processID"]]["serviceName"].removeprefix("deskhand-")
        parents = [spans[reference["spanID"]] for reference in span["references"]]
        path = services_above(parents[0]) if parents else []
        return path if path[-1:] == [service] else [*path, service]

    paths = {" ".join(services_above(span)) for span in spans.values()}
    assert sum(not span["references"] for span in spans.values()) == 1
    for agent in ("intent", "knowledge", "history", "reply", "compliance"):
        assert f"gateway orchestrator {agent} orchestrator" in paths


async def test_the_console_in_its_own_process_decides_what_the_gateway_shows(stack, client):
    ticket = await client.ask("What is the best recipe for lasagne?")
    path = f"/console/tickets/{ticket['id']}"
    async with httpx.AsyncClient(base_url=stack.url("review"), timeout=30) as console:
        admin = {"key": client.key, "name": "admin", "password": "correct horse battery"}
        await console.post("/console/login", data=admin)
        token = re.search(r'name="form_token" value="(\w+)"', (await console.get(path)).text)[1]
        form = {"form_token": token, "round": 1, "action": "send", "reply": "We sell no food."}
        assert (await console.post(path, data=form)).status_code == 303
    assert (await client.ticket(ticket, wait=30))["reply"]["text"] == "We sell no food."


@pytest.mark.parametrize("service", ["gateway", "orchestrator", "reply", "review"])
def test_a_service_with_no_model_loads_no_model_library(stack, service):
    loaded = {
        Path(region.path).parent for region in psutil.Process(stack.pid(service)).memory_maps()
    }
    assert not [path for path in loaded if {"onnxruntime", "sklearn", "scipy"} & set(path.parts)]


async def test_tickets_are_accepted_while_kafka_is_down_and_answered_when_it_is_back(stack, client):
    stack.kill("kafka")
    tickets = [await client.ask(QUESTION, wait=0) for _ in range(5)]
    stack.start("kafka")
    for ticket in tickets:
        messages = (await client.ticket(ticket, wait=60))["messages"]
        assert [message["author"] for message in messages] == ["customer", "deskhand"]


async def test_without_postgres_a_ticket_is_refused_and_afterwards_all_carry_on(stack, client):
    stack.stop("postgres")
    refused = await client.post("/v1/tickets", json={"body": QUESTION})
    assert (refused.status_code, "Retry-After" in refused.headers) == (503, True)
    stack.start("postgres")

    async def answered():
        response = await client.post("/v1/tickets?wait=30", json={"body": QUESTION})
        return response.is_success and response.json()["reply"]

    await eventually(answered)
    assert all(psutil.Process(stack.pid(name)).status() != "zombie" for name in BUILT_IN)
