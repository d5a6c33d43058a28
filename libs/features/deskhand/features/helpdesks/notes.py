"""Words the private notes for a helpdesk's staff."""

from deskhand.contracts.enums import EffectState
from deskhand.contracts.events import EventData


def handed_off(ticket: EventData) -> str:
    """Return the note that says why a person is needed, with any draft."""
    parts = [f"Deskhand needs a person. {ticket.handoff.detail if ticket.handoff else ''}"]
    if draft := ticket.draft:
        if draft.action:
            parts.append(
                f"The {draft.action} is made only if you approve the draft in Deskhand's console. "
                "Sending the text from here does not make it."
            )
        parts += ["Draft:", draft.text, f"Sources: {', '.join(draft.citations)}"]
    return _signed(ticket, *parts)


def undelivered(ticket: EventData, text: str, *, certain: bool) -> str:
    """Return the note for a reply that was not sent or, unless `certain`, may not have been."""
    lead = (
        "Deskhand could not send this reply. Please answer the customer."
        if certain
        else "Deskhand cannot tell if this reply was sent. Please send it, unless it is above."
    )
    return _signed(ticket, lead, text)


def actions_warning(ticket: EventData) -> str | None:
    """Return a note on the money that has moved, or may have, for whoever takes over."""
    lines = [
        f"Deskhand {'has' if effect.state is EffectState.DONE else 'may have'} made a "
        f"{effect.action}. Check the shop before you make another."
        for effect in ticket.actions
        if effect.state is not EffectState.REFUSED
    ]
    return _signed(ticket, *lines) if lines else None


def _signed(ticket: EventData, *parts: str) -> str:
    return "\n\n".join((*parts, f"Deskhand ticket {ticket.id}"))
