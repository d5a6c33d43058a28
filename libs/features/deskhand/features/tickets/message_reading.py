"""Reads a customer's message once, on its way in, so that the state machine never has to."""

import asyncio
from collections.abc import Sequence
from functools import partial

from deskhand.contracts.conversation import Message
from deskhand.contracts.enums import Cue
from deskhand.contracts.facts import INQUIRY_LIMIT
from deskhand.contracts.payloads import CustomerWrote
from deskhand.contracts.text import clean
from deskhand.features.tickets.requests import NO_TEXT, NewMessage
from deskhand.language.consent import is_plain_yes
from deskhand.language.cues import cues_in
from deskhand.language.mail.autoresponders import sounds_automatic
from deskhand.language.mail.body import MailText, own_words
from deskhand.language.mail.earlier_text import EarlierText

QUICK = 1_000
"""A plain text up to this long is read in less time than a thread takes to start on it."""
REMEMBERED = 40
"""How many of the latest messages a quotation is looked for in."""
_PLEASANTRIES = {Cue.SOLVED, Cue.THANKS, Cue.ACKNOWLEDGES}


async def read(
    request: NewMessage,
    subject: str | None,
    customer_id: str | None,
    *,
    earlier: Sequence[Message] = (),
) -> CustomerWrote:
    """`subject`, `customer_id` and the `earlier` messages are the ticket's."""
    reading = partial(understand, request, subject, customer_id, earlier=earlier)
    may_quote = earlier and "\n" in request.body
    is_quick = request.format == "text" and len(request.body) <= QUICK and not may_quote
    return reading() if is_quick else await asyncio.to_thread(reading)


def understand(
    request: NewMessage,
    subject: str | None,
    customer_id: str | None,
    *,
    earlier: Sequence[Message] = (),
) -> CustomerWrote:
    own_subject = None if earlier else subject
    seen = _visible(request)
    said = EarlierText(message.text for message in earlier[-REMEMBERED:]) if earlier else None
    own = own_words(seen.text, own_subject, said)
    text = str(clean(own.text))
    if not text:
        shows_something = request.has_attachments or "<img" in request.body.lower()
        text = own_subject if own_subject and not shows_something else NO_TEXT
    abridged = not (seen.whole and own.whole) or len(text) > INQUIRY_LIMIT
    holds_more = bool(own.unread) or own.forwarded or request.has_attachments or not seen.whole

    if request.automatic:
        cues = [Cue.AUTOMATIC]
    elif text == NO_TEXT:
        cues = [Cue.NO_TEXT]
    elif not holds_more and _consents(text, earlier):
        cues = [Cue.CONSENTS]
    elif sounds_automatic(text[:INQUIRY_LIMIT], own_subject, whole=seen.text[:INQUIRY_LIMIT]):
        cues = [Cue.SOUNDS_AUTOMATIC]
    else:
        cues = [*cues_in(text[:INQUIRY_LIMIT], follows=bool(earlier))]
    if holds_more:
        cues = [cue for cue in cues if cue not in _PLEASANTRIES]
    if own.forwarded:
        cues.append(Cue.FORWARDED)
    if abridged or own.forwarded or request.has_attachments:
        cues.append(Cue.ABRIDGED)
    return CustomerWrote(
        body=request.body,
        subject=subject,
        customer_id=customer_id,
        cleaned=None if text == request.body else text[:INQUIRY_LIMIT],
        cues=tuple(cues),
        settle=request.settle,
    )


def _consents(text: str, earlier: Sequence[Message]) -> bool:
    """Return whether the last word was an offer of ours, and `text` is a plain yes to it."""
    offer = next((message.offer for message in reversed(earlier) if not message.aside), None)
    return offer is not None and is_plain_yes(text, offer)


def _visible(request: NewMessage) -> MailText:
    if request.format == "text":
        return MailText(request.body, whole=True)
    from deskhand.language.mail.html import from_html  # late: its libraries take 7 MB

    return from_html(request.body)
