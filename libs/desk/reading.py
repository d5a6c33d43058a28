"""Reads a customer's message once, on its way in."""

from bs4 import BeautifulSoup

from deskhand.contracts.facts import INQUIRY_LIMIT
from deskhand.contracts.payloads import CustomerWrote
from deskhand.contracts.vocabulary import Cue
from deskhand.desk.requests import NewMessage


async def read(request: NewMessage, subject: str | None, customer_id: str | None) -> CustomerWrote:
    html = request.format == "html"
    text = BeautifulSoup(request.body, "lxml").get_text(" ").strip() if html else ""
    return CustomerWrote(
        body=request.body,
        subject=subject,
        customer_id=customer_id,
        cleaned=text[:INQUIRY_LIMIT] or None,
        cues=(Cue.AUTOMATIC,) if request.automatic else (),
        settle=request.settle,
    )
