"""Valid contracts with little typing."""

from datetime import UTC, datetime, timedelta

from deskhand.contracts import payloads
from deskhand.contracts.after_sales import Action, Claim, Effect
from deskhand.contracts.documents import Order
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.facts import Candidate, Draft, Hit, Inquiry, Intent, Passage
from deskhand.contracts.ids import derive_id, new_id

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


def wrote(body="Where is my parcel?", subject=None, customer_id=None):
    return payloads.CustomerWrote(body=body, subject=subject, customer_id=customer_id)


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


def drafted(citation="tracking", language="en", action=None):
    draft = Draft(text=f"See {citation}.", citations=(citation,), language=language, action=action)
    return payloads.ReplyDrafted(draft=draft, quotation_digest=derive_id(draft.text))


def order(id="A-1042", item="Aria earbuds", *, age=5, today=NOON, **fields):
    day = today.date() - timedelta(age)
    defaults = {"customer_id": "ann", "amount": "79.00", "currency": "USD", "status": "delivered"}
    return Order(
        **{"id": id, "items": item, "ordered_at": day, "delivered_at": day} | defaults | fields
    )


def refund(of):
    return Action(
        kind="refund",
        order_id=of.id,
        customer_id=of.customer_id,
        amount=of.amount,
        currency=of.currency,
    )


def claimed(of=None, **fields):
    of = of or order()
    defaults = {"wish": "refund", "confidence": 0.98, "granted": True, "action": refund(of)}
    defaults |= {"statement": "It is within the period for a refund.", "language": "en"}
    claim = Claim(order=of, **defaults | fields)
    return payloads.OrderFound(claim=claim)


def settled(state, action=None):
    effect = Effect(action=action or refund(order()), state=state, detail="As the shop says.")
    return payloads.ActionSettled(effect=effect)
