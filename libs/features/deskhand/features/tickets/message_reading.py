"""Reads a customer's message once, on its way in, so that the state machine never has to."""

import asyncio
from collections.abc import Sequence
from functools import partial

from deskhand.contracts.conversation import Message
from deskhand.contracts.enums import PLEASANTRIES, Author, Cue, Source
from deskhand.contracts.facts import INQUIRY_LIMIT
from deskhand.contracts.payloads import CustomerWrote
from deskhand.contracts.text import clean
from deskhand.contracts.ticket import TicketState
from deskhand.features.tickets.requests import NO_TEXT, NewMessage
from deskhand.language.consent import is_plain_yes, says_yes
from deskhand.language.cues import cues_in
from deskhand.language.mail.autoresponders import sounds_automatic
from deskhand.language.mail.body import MailText, extract_text
from deskhand.language.mail.earlier_text import EarlierText
from deskhand.language.mail.signature import cut_bare_signature
from deskhand.language.offers import invites_a_yes, makes_offer

INLINE_CHARACTERS = 1_000
"""A plain text up to this long is read in less time than a thread takes to start on it."""
QUOTABLE_MESSAGES = 40
"""How many of the latest messages a quotation is looked for in."""


async def read_message(
    request: NewMessage,
    subject: str | None,
    customer_id: str | None,
    *,
    ticket: TicketState | None = None,
) -> CustomerWrote:
    """Call `parse_message`, in a thread if that may take long."""
    parse = partial(parse_message, request, subject, customer_id, ticket=ticket)
    may_quote = ticket and "\n" in request.body
    is_quick = request.format == "text" and len(request.body) <= INLINE_CHARACTERS and not may_quote
    return parse() if is_quick else await asyncio.to_thread(parse)


def parse_message(
    request: NewMessage,
    subject: str | None,
    customer_id: str | None,
    *,
    ticket: TicketState | None = None,
) -> CustomerWrote:
    """Return a message with the text that agents read and its cues. A first one has no `ticket`."""
    earlier = _conversation(ticket) if ticket else ()
    reply = next((m for m in reversed(earlier) if m.author is not Author.CUSTOMER), None)
    own_subject = None if ticket else subject
    seen = _visible(request)
    earlier_text = (
        EarlierText(message.text for message in earlier[-QUOTABLE_MESSAGES:]) if earlier else None
    )
    own = extract_text(seen.text, own_subject, earlier_text)
    text = str(clean(own.text))
    if not text:
        shows_something = request.has_attachments or "<img" in request.body.lower()
        text = own_subject if own_subject and not shows_something else NO_TEXT
    abridged = not (seen.whole and own.whole) or len(text) > INQUIRY_LIMIT
    has_unread_parts = (
        bool(own.unread) or own.forwarded or request.has_attachments or not seen.whole
    )
    unsigned = _without_bare_signature(text[:INQUIRY_LIMIT]) if reply else text[:INQUIRY_LIMIT]
    has_unread_parts |= len(text) > INQUIRY_LIMIT

    if request.automatic:
        cues = [Cue.AUTOMATIC]
    elif text == NO_TEXT:
        cues = [Cue.NO_TEXT]
    elif not has_unread_parts and _consents(unsigned, earlier):
        cues = [Cue.CONSENTS]
    elif sounds_automatic(text[:INQUIRY_LIMIT], own_subject, whole=seen.text[:INQUIRY_LIMIT]):
        cues = [Cue.SOUNDS_AUTOMATIC]
    else:
        cues = [*cues_in(unsigned, follows=bool(earlier))]
    follows_offer = bool(ticket and reply and _follows_offer(unsigned, cues, reply, ticket))
    if has_unread_parts or follows_offer:
        cues = [cue for cue in cues if cue not in PLEASANTRIES]
    marks = {
        Cue.FOLLOWS_OFFER: follows_offer,
        Cue.FORWARDED: own.forwarded,
        Cue.FOREIGN_SUBJECT: own.foreign_subject,
        Cue.ABRIDGED: abridged or own.forwarded or request.has_attachments,
        Cue.UNCLEAR_FOOTER: own.unclear_footer,
    }
    return CustomerWrote(
        body=request.body,
        subject=subject,
        customer_id=customer_id,
        cleaned=None if text == request.body else text[:INQUIRY_LIMIT],
        cues=(*cues, *(cue for cue, holds in marks.items() if holds)),
        responds_to=reply.at if reply else None,
        settle=request.settle,
    )


def _conversation(ticket: TicketState) -> Sequence[Message]:
    """Return the ticket's messages, with the last answer among those that were compacted away."""
    if not (ticket.earlier and ticket.earlier.answer):
        return ticket.messages
    return (ticket.messages[0], ticket.earlier.answer, *ticket.messages[1:])


def _without_bare_signature(text: str) -> str:
    lines = [line for raw in text.split("\n") if (line := raw.strip())]
    return "\n".join(cut_bare_signature(lines))


def _consents(text: str, earlier: Sequence[Message]) -> bool:
    """Return whether the last word was an offer of ours, and `text` is a plain yes to it."""
    offer = next((message.offer for message in reversed(earlier) if not message.aside), None)
    return offer is not None and is_plain_yes(text, offer)


def _follows_offer(text: str, cues: Sequence[Cue], reply: Message, ticket: TicketState) -> bool:
    """Return whether `text` is the first response to an answer that it may be saying yes to.

    A quoted article's questions are put to nobody, unless the customer says yes to them.
    """
    if not reply.is_answer or ticket.exchange:
        return False
    article = "" if says_yes(text) else _quoted_article(ticket)
    return (makes_offer if Cue.SOLVED in cues else invites_a_yes)(reply, article)


def _quoted_article(ticket: TicketState) -> str:
    """Return the passages of the article that the last answer was drafted from, if any."""
    evidence = ticket.context.winner.candidate if ticket.context.arbitration else None
    if not evidence or evidence.source is not Source.ARTICLE:
        return ""
    parts = (part for passage in evidence.passages for part in (passage.heading, passage.text))
    return "\n".join(filter(None, (evidence.title, *parts)))


def _visible(request: NewMessage) -> MailText:
    if request.format == "text":
        return MailText(request.body, whole=True)
    from deskhand.language.mail.html import from_html  # late: its libraries take 7 MB

    return from_html(request.body)
