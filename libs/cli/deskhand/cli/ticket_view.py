"""A ticket and its trail, for the terminal."""

from collections.abc import Iterator, Sequence

from deskhand.cli.terminal import Cell, print_table
from deskhand.contracts import payloads
from deskhand.contracts.enums import Stage
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.facts import Hit
from deskhand_gateway.views import PublicTicket, Ticket


def print_ticket(ticket: Ticket | PublicTicket) -> None:
    print_table(f"Ticket {ticket.id}", ("", ""), [row for row in _facts(ticket) if row[1]])
    rows: list[tuple[Cell, Cell]] = [
        ((message.author, f"{message.at:%Y-%m-%d %H:%M}Z"), _lines(message.text))
        for message in ticket.messages
    ]
    if isinstance(ticket, Ticket) and ticket.draft and ticket.stage is Stage.NEEDS_HUMAN:
        rows.append(("draft, not sent", _lines(ticket.draft.text)))
    print_table("Conversation", ("From", "Text"), rows)


def print_trail(trail: Sequence[Envelope]) -> None:
    rows = [
        (
            f"{(message.timestamp - trail[0].timestamp).total_seconds():,.3f}",
            f"{message.sender} → {', '.join(message.receivers) or 'all'}",
            message.payload.kind,
            _summary(message.payload),
        )
        for message in trail
    ]
    print_table("Trail", ("Seconds", "Route", "Message", "Gist"), rows, figures=(0,))


def _facts(ticket: Ticket | PublicTicket) -> Iterator[tuple[str, Cell]]:
    yield "Status", f"{ticket.status}, {ticket.stage}"
    yield "Subject", ticket.subject or ""
    yield "Customer", ticket.customer_id or ""
    if isinstance(ticket, PublicTicket):
        return
    intent = ticket.intent
    yield "Intent", f"{intent.label} ({intent.confidence:.2f})" if intent.label else ""
    yield "Articles", _hits(ticket.articles)
    yield "Similar", _hits(ticket.similar)
    yield "Actions", [f"{effect.action}: {effect.state}" for effect in ticket.actions]
    if ticket.handoff_reason:
        yield "Hand-off", f"{ticket.handoff_reason}: {ticket.handoff_detail}"
    yield "Trace", ticket.trace_id


def _lines(text: str) -> list[str]:
    return [*text.splitlines(), ""]


def _hits(hits: Sequence[Hit]) -> str:
    return ", ".join(f"{hit.id} ({hit.score:.2f})" for hit in hits)


def _summary(payload: payloads.Payload) -> str:
    match payload:
        case payloads.IntentClassified(intent=intent):
            return f"{intent.label or 'no known intent'} ({intent.confidence:.2f})"
        case payloads.Evidence(candidate=found):
            return f"{found.id} ({found.confidence:.2f})" if found else "nothing to cite"
        case payloads.Arbitrated(arbitration=arbitration):
            return arbitration.reason
        case payloads.DraftRejected(reasons=reasons):
            return " ".join(reasons)
        case payloads.ReviewerDecided(decision=decision, by=by):
            return f"{decision}, by {by}" if by else decision
        case payloads.ActionSettled(effect=effect):
            return f"{effect.action}: {effect.state}"
        case payloads.StepRemedied(step=step, cause=cause, remedy=remedy):
            return f"{step}: {cause}, so {remedy}"
        case payloads.TicketRested(stage=stage, handoff=handoff):
            return f"{stage}: {handoff.reason}" if handoff else stage
        case payloads.Failed(code=code, detail=detail):
            return f"{code}: {detail}"
    return ""
