import json
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from deskhand.contracts import payloads
from deskhand.contracts.base import describe_errors
from deskhand.contracts.envelope import BROADCAST, Envelope
from deskhand.contracts.facts import Embedding
from deskhand.features.tickets.requests import NewTicket
from tests.builders import NOON, classified, envelope, inquiry, wrote


def complaint(change):
    document = envelope(classified(), sender="intent").model_dump(mode="json")
    change(document)
    with pytest.raises(ValidationError) as refusal:
        Envelope.model_validate_json(json.dumps(document))
    return describe_errors(refusal.value.errors())


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda d: d["payload"]["intent"].update(confidence=93), "intent.confidence"),
        (lambda d: d["payload"]["intent"].pop("label"), "intent.label"),
        (lambda d: d["payload"].update(lang="en"), "lang"),
        (lambda d: d["payload"].update(kind="gossip"), "gossip"),
        (lambda d: d.update(performative="ask"), "performative"),
        (lambda d: d.update(payload=wrote().model_dump(), performative="ask"), "may not send"),
        (lambda d: d.update(payload={"kind": "review_ended", "round": 1}), "may not send"),
        (lambda d: d.update(schema_version=2), "schema_version"),
        (lambda d: d.update(timestamp="2027-01-01T12:00:00"), "timestamp"),
    ],
)
def test_a_receiver_names_the_field_that_does_not_fit(change, named):
    assert named in complaint(change)


def test_a_sender_cannot_slip_an_unvalidated_payload_into_an_envelope():
    with pytest.raises(ValidationError, match="language"):
        envelope(classified().model_copy(update={"language": "English"}))


@pytest.mark.parametrize(
    ("sender", "to", "addresses"),
    [
        ("orchestrator", "intent", {"intent"}),
        ("orchestrator", "orchestrator", set()),
        ("orchestrator", None, {BROADCAST}),
        ("knowledge", "history", {"history", "orchestrator"}),
    ],
)
def test_the_orchestrator_gets_all_that_others_say(sender, to, addresses):
    assert envelope(classified(), sender=sender, to=to).addresses == addresses


def test_an_answer_follows_its_task_on_a_slow_clock_and_keeps_its_id():
    task = envelope(payloads.ClassifyIntent(inquiry=inquiry()), sender="orchestrator", to="intent")
    first = task.answer(classified(), sender="intent", now=NOON - timedelta(hours=1))
    again = task.answer(classified("other"), sender="intent", now=NOON + timedelta(hours=1))
    assert first.timestamp > task.timestamp
    assert first.msg_id == again.msg_id


def test_a_vector_travels_but_is_not_stored():
    vector = Embedding(model="m", vector=b"\0\xff")
    sent = envelope(classified().model_copy(update={"embedding": vector}))
    assert Envelope.model_validate_json(sent.model_dump_json()).payload.embedding == vector
    assert Envelope.model_validate_json(sent.for_storage()).payload.embedding is None


@given(st.text(st.characters() | st.sampled_from("\0\ud800\udfff")))
def test_any_text_that_is_accepted_survives_the_journey(text):
    body = NewTicket(body=f"a{text}z").body
    sent = envelope(wrote(body))
    assert "\0" not in body
    assert Envelope.model_validate_json(sent.model_dump_json()) == sent
