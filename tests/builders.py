"""Valid contracts with little typing."""

from datetime import UTC, datetime

from deskhand.contracts import payloads
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.facts import Candidate, Draft, Hit, Inquiry, Intent, Passage
from deskhand.contracts.ids import new_id

NOON = datetime(2027, 1, 1, 12, tzinfo=UTC)
TRACEPARENT = f"00-{'a' * 32}-{'b' * 16}-00"


def envelope(payload, *, sender="gateway", to="orchestrator", **fields):
    defaults = {"msg_id": new_id(), "conversation_id": new_id(), "timestamp": NOON}
    return Envelope(
        sender=sender,
        receivers=(to,) if to else (),
        performative=payload.performative,
        payload=payload,
        **defaults | fields,
    )


def wrote(body="Where is my parcel?", subject=None):
    return payloads.CustomerWrote(body=body, subject=subject, customer_id=None)


def inquiry(text="Where is my parcel?", customer_id=None):
    return Inquiry(text=text, customer_id=customer_id)


def candidate(
    id="tracking", confidence=0.9, *, source="article", text="Follow the link.", **fields
):
    defaults = {"title": id, "url": None, "language": "en", "intents": ()}
    return Candidate(
        source=source,
        id=id,
        confidence=confidence,
        **{"passages": (Passage(heading=None, text=text),)} | defaults | fields,
    )


def classified(label="delivery", confidence=0.9, language="en"):
    intent = Intent(label=label, confidence=confidence)
    return payloads.IntentClassified(intent=intent, language=language)


def found(kind, candidate):
    hits = (Hit(id=candidate.id, title="", score=candidate.confidence),) if candidate else ()
    return kind(hits=hits, candidate=candidate)


def drafted(citation="tracking", language="en"):
    draft = Draft(text=f"See {citation}.", citations=(citation,), language=language)
    return payloads.ReplyDrafted(draft=draft)
