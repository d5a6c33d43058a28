"""Reads a customer's message once, on its way in, so that the state machine never has to."""

import asyncio
from collections.abc import Sequence
from functools import partial

from deskhand.contracts.conversation import Message
from deskhand.contracts.facts import INQUIRY_LIMIT
from deskhand.contracts.payloads import CustomerWrote
from deskhand.contracts.text import clean
from deskhand.contracts.vocabulary import Cue
from deskhand.desk.requests import NewMessage
from deskhand.language.cues import cues_in
from deskhand.language.mail import MAX_LINES, Words, own_words

QUICK = 1_000
"""A plain text up to this long is read in less time than a thread takes to start on it."""
NO_WORDS = "(no text)"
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
    is_quick = request.format == "text" and len(request.body) <= QUICK
    return reading() if is_quick else await asyncio.to_thread(reading)


def understand(
    request: NewMessage,
    subject: str | None,
    customer_id: str | None,
    *,
    earlier: Sequence[Message] = (),
) -> CustomerWrote:
    seen = _visible(request)
    own = own_words(seen.text)
    text = str(clean(own.text)) or NO_WORDS
    cues = [Cue.AUTOMATIC]
    if not request.automatic:
        cues = [*cues_in(text[:INQUIRY_LIMIT], None if earlier else subject, follows=bool(earlier))]
    if own.quoted and not _PLEASANTRIES.isdisjoint(cues) and _has_news(own.quoted, earlier):
        cues = [cue for cue in cues if cue not in _PLEASANTRIES]
    if not (seen.whole and own.whole) or len(text) > INQUIRY_LIMIT:
        cues.append(Cue.ABRIDGED)
    return CustomerWrote(
        body=request.body,
        subject=subject,
        customer_id=customer_id,
        cleaned=None if text == request.body else text[:INQUIRY_LIMIT],
        cues=tuple(cues),
        settle=request.settle,
    )


def _visible(request: NewMessage) -> Words:
    if request.format == "text":
        return Words(request.body, whole=True)
    from deskhand.language.markup import from_html  # late: its libraries take 7 MB

    return from_html(request.body)


def _has_news(history: Sequence[str], earlier: Sequence[Message]) -> bool:
    """Whether it has a line that nobody has said before. Mail programs wrap and format anew."""
    said = "".join(_letters(message.text[:INQUIRY_LIMIT]) for message in earlier)
    return len(history) > MAX_LINES or any(_letters(line) not in said for line in history)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
