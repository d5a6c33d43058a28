import uuid

import pytest

from deskhand.features.tickets.intake import Intake
from deskhand.infra.store import StoreUnavailable
from tests.gateway.test_tickets import with_key
from tests.harness import Deployment

pytestmark = pytest.mark.slow


def send(api, tickets, **headers):
    return api.json("POST", "/v1/tickets/bulk?wait=30", json={"tickets": tickets}, headers=headers)


def ids(answer):
    return [result["ticket"] and result["ticket"]["id"] for result in answer["results"]]


async def test_each_ticket_stands_or_falls_alone_and_is_told_why(api):
    key = uuid.uuid4().hex
    single = (await with_key(api, key)).json()
    answer = await send(
        api,
        [
            {"body": "One", "customer_id": 7},
            {"customer_id": "No text"},
            "text",
            {"body": "Hello", "idempotency_key": key},
            {"body": "Other", "idempotency_key": key},
        ],
    )
    good, empty, text, repeated, reused = answer["results"]
    assert (answer["accepted"], answer["refused"]) == (2, 3)
    assert (good["status"], good["ticket"]["status"], good["error"]) == (201, "resolved", None)
    assert (empty["status"], empty["ticket"], "is empty" in empty["error"]) == (422, None, True)
    assert (text["status"], "valid dictionary" in text["error"]) == (422, True)
    assert repeated["ticket"] == single
    assert (reused["status"], "different request" in reused["error"]) == (422, True)


async def test_a_repeated_call_makes_only_what_the_first_could_not(api, monkeypatch):
    tickets, key = [{"body": "Same"}, {"body": "Same"}, {"body": "Late"}], uuid.uuid4().hex
    accept = Intake.accept

    async def failing(intake, submission):
        if submission.delivery.envelope.payload.body == "Late":
            raise StoreUnavailable
        return await accept(intake, submission)

    with monkeypatch.context() as patch:
        patch.setattr(Intake, "accept", failing)
        first = await send(api, tickets, **{"Idempotency-Key": key})
    assert [result["status"] for result in first["results"]] == [201, 201, 503]
    again = await send(api, tickets, **{"Idempotency-Key": key})
    assert (ids(again)[:2], again["accepted"], len(set(ids(again)))) == (ids(first)[:2], 3, 3)


async def test_too_many_are_refused_together(api):
    customer = uuid.uuid4().hex
    tickets = [{"body": "Hello", "customer_id": customer}] * 501
    response = await api.post("/v1/tickets/bulk", json={"tickets": tickets})
    assert (response.status_code, "at most 500" in response.json()["detail"]) == (422, True)
    assert (await api.json("GET", f"/v1/tickets?customer_id={customer}"))["items"] == []


async def test_past_the_backlog_the_rest_are_told_to_come_back(tmp_path):
    deployment = Deployment({"data_dir": tmp_path})
    async with deployment.running("gateway", load={"max_backlog": 3}) as api:
        answer = await api.json("POST", "/v1/tickets/bulk", json={"tickets": [{"body": "Hi"}] * 5})
    assert sorted(result["status"] for result in answer["results"]) == [201] * 3 + [429] * 2
