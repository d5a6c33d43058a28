"""Reads a customer's message once, on its way in, so that the state machine never has to."""

import asyncio

from deskhand.contracts.facts import INQUIRY_LIMIT
from deskhand.contracts.payloads import CustomerWrote
from deskhand.contracts.text import clean
from deskhand.contracts.ticket import TicketState
from deskhand.contracts.vocabulary import Cue
from deskhand.desk.requests import NewMessage, NewTicket
from deskhand.language.cues import cues_in
from deskhand.language.mail import Words, from_html, own_words

QUICK = 1_000
"""A plain text up to this long is read in less time than a thread takes to start on it."""
NO_WORDS = "(no text)"


async def read(request: NewMessage, ticket: TicketState | None = None) -> CustomerWrote:
    """`ticket` is the one that it follows up."""
    if request.format == "text" and len(request.body) <= QUICK:
        return understand(request, ticket)
    return await asyncio.to_thread(understand, request, ticket)


def understand(request: NewMessage, ticket: TicketState | None = None) -> CustomerWrote:
    seen = from_html(request.body) if request.format == "html" else Words(request.body, whole=True)
    own = own_words(seen.text)
    text = str(clean(own.text)) or NO_WORDS
    about = request if isinstance(request, NewTicket) else ticket
    subject = about.subject if about else None
    cues = [Cue.AUTOMATIC]
    if not request.automatic:
        follows = about is not request
        cues = [*cues_in(text[:INQUIRY_LIMIT], None if follows else subject, follows=follows)]
    if not (seen.whole and own.whole) or len(text) > INQUIRY_LIMIT:
        cues.append(Cue.ABRIDGED)
    return CustomerWrote(
        body=request.body,
        subject=subject,
        customer_id=about.customer_id if about else None,
        cleaned=None if text == request.body else text[:INQUIRY_LIMIT],
        cues=tuple(cues),
        settle=request.settle,
    )
