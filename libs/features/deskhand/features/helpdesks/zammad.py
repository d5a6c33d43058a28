"""Zammad, as an agent user that a trigger calls. Replies go out as e-mail."""

import html
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import getaddresses
from typing import Any

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, RootModel, field_validator

from deskhand.features.helpdesks.connector import (
    DELIVERY_ID_ATTRIBUTE,
    ConversationSnapshot,
    HelpdeskEvent,
    IncomingMessage,
    TargetStatus,
    incoming_message,
    is_signed,
    names_only,
)
from deskhand.features.helpdesks.http_client import HelpdeskClient, Refused, TemporaryFailure
from deskhand.infra.settings.helpdesks import ZammadSettings

NOBODY = 1
"""The id of the user who owns unassigned tickets."""
NO_SUBJECT = "-"
"""The title of a ticket whose mail had none."""
STALE = timedelta(days=1)
"""A trigger on a ticket's change may bring an old article along."""


class _User(BaseModel):
    model_config = ConfigDict(extra="allow")

    email: str | None = None


class _Ticket(BaseModel):
    id: int
    customer_id: int
    owner_id: int
    state: str


class _Article(BaseModel):
    id: int
    sender: str
    type: str
    internal: bool
    body: str
    content_type: str
    created_at: AwareDatetime
    created_by_id: int
    from_: str | None = Field(None, alias="from")
    reply_to: str | None = None
    attachments: list[dict[str, Any]] | None = None
    preferences: dict[str, Any] | None = None

    @property
    def delivery_id(self) -> str | None:
        delivery_id = (self.preferences or {}).get(DELIVERY_ID_ATTRIBUTE)
        return delivery_id if self.sender == "Agent" and isinstance(delivery_id, str) else None

    @property
    def has_attachments(self) -> bool:
        """Whether it has a file, apart from a mail's HTML part, which Zammad lists as one."""
        traits = (file.get("preferences") or {} for file in self.attachments or ())
        return any(not trait.get("content-alternative") for trait in traits)

    def is_from(self, address: str | None) -> bool:
        """Return whether `address` is in From and not in Reply-To, which Zammad may copy there."""
        reply_to = {found.lower() for _, found in getaddresses([self.reply_to or ""], strict=False)}
        return names_only(self.from_, address) and (address or "").lower() not in reply_to

    def is_customer_message(self, ticket: _Ticket) -> bool:
        """Return whether the ticket's customer wrote it, in a channel answered by e-mail."""
        theirs = self.sender == "Customer" and self.created_by_id == ticket.customer_id
        return theirs and self.type in ("email", "web") and not self.internal


class _WebhookTicket(_Ticket):
    title: str
    customer: _User
    preferences: dict[str, Any] | None = None


class _WebhookPayload(BaseModel):
    ticket: _WebhookTicket
    article: _Article | None = None

    @field_validator("article", mode="before")
    @classmethod
    def _empty_is_none(cls, article: object) -> object:
        return article or None


class _SharedDraft(BaseModel):
    shared_draft_id: int | None = None
    assets: dict[str, Any] | None = None


class Zammad:
    name = "zammad"
    has_bot_queue = False

    def __init__(self, settings: ZammadSettings, timeout: float) -> None:
        self._settings = settings
        token = {"Authorization": f"Token token={settings.token.get_secret_value()}"}
        self._api = HelpdeskClient(f"{str(settings.url).rstrip('/')}/api/v1", token, timeout)

    def has_valid_signature(self, headers: Mapping[str, str], body: bytes) -> bool:
        return is_signed(self._settings.secret, "sha1", body, headers.get("X-Hub-Signature", ""))

    def parse_event(self, body: bytes) -> HelpdeskEvent | None:
        call = _WebhookPayload.model_validate_json(body)
        ticket, article = call.ticket, call.article
        report = HelpdeskEvent(str(ticket.id), person=_person(ticket, [article] if article else []))
        if article is None or article.created_at < datetime.now(UTC) - STALE:
            return report
        if article.is_customer_message(ticket):
            return report._replace(incoming=self._incoming_message(ticket, article))
        return report._replace(delivery_id=article.delivery_id)

    async def fetch(self, reference: str) -> ConversationSnapshot:
        ticket = await self._api.get(f"/tickets/{reference}?expand=true", _Ticket)
        customer = await self._api.get(f"/users/{ticket.customer_id}", _User)
        path = f"/ticket_articles/by_ticket/{reference}"
        articles = (await self._api.get(path, RootModel[list[_Article]])).root
        incoming_ids = [article.id for article in articles if article.is_customer_message(ticket)]
        return ConversationSnapshot(
            reference,
            person=_person(ticket, articles),
            in_human_queue=False,
            finished=False,
            delivery_ids=frozenset(
                article.delivery_id for article in articles if article.delivery_id
            ),
            whole=True,
            latest=str(max((article.id for article in articles), default="")),
            address=customer.email,
            last_incoming=str(max(incoming_ids)) if incoming_ids else None,
        )

    async def reply(self, snapshot: ConversationSnapshot, text: str, delivery_id: str) -> None:
        """Send an e-mail to the customer's own address, whatever a message's headers said."""
        if not snapshot.address:
            raise Refused("The customer has no e-mail address in Zammad.")
        await self._post(
            snapshot, text, delivery_id, type="email", internal=False, to=snapshot.address
        )

    async def note(self, snapshot: ConversationSnapshot, text: str, delivery_id: str) -> None:
        """Add a note. Only its type keeps it private: Zammad sends even an internal e-mail."""
        await self._post(snapshot, text, delivery_id, type="note", internal=True)

    async def set_status(
        self, snapshot: ConversationSnapshot, target: TargetStatus, draft: str | None = None
    ) -> None:
        settings, changes = self._settings, {}
        if settings.shared_drafts:
            with suppress(
                Refused, TemporaryFailure
            ):  # the group may not allow them; the note has it too
                await self._set_shared_draft(snapshot, draft)
        if target is TargetStatus.WITH_PEOPLE:
            changes = {"state": "open"}
            if settings.handoff_group:
                changes["group"] = settings.handoff_group
        elif target is TargetStatus.CLOSED or (
            target is TargetStatus.ANSWERED and settings.close_answered
        ):
            changes = {"state": "closed"}
        if changes:
            await self._api.call("PUT", f"/tickets/{snapshot.reference}", changes)

    async def _post(
        self, snapshot: ConversationSnapshot, text: str, delivery_id: str, **kind: object
    ) -> None:
        article = {
            "ticket_id": int(snapshot.reference),
            "sender": "Agent",
            "body": text,
            "content_type": "text/plain",
            "preferences": {DELIVERY_ID_ATTRIBUTE: delivery_id},
        }
        await self._api.call("POST", "/ticket_articles", article | kind)

    async def _set_shared_draft(self, snapshot: ConversationSnapshot, draft: str | None) -> None:
        """Replace or withdraw our draft. One that a person has saved is left alone."""
        path = f"/tickets/{snapshot.reference}/shared_draft"
        present = await self._api.get(path, _SharedDraft)
        if present.shared_draft_id and DELIVERY_ID_ATTRIBUTE not in str(present.assets):
            return
        if draft:
            body = html.escape(draft).replace("\n", "<br>")
            article = {"type": "email", "to": snapshot.address, "internal": False, "body": body}
            article |= {"content_type": "text/html", DELIVERY_ID_ATTRIBUTE: True}
            await self._api.call("PUT", path, {"new_article": article, "ticket_attributes": {}})
        elif present.shared_draft_id:
            await self._api.call("DELETE", path)

    def _incoming_message(self, ticket: _WebhookTicket, article: _Article) -> IncomingMessage:
        return incoming_message(
            article.id,
            article.body,
            None if ticket.title == NO_SUBJECT else ticket.title,
            customer_id=self._identity(ticket, article),
            has_attachments=article.has_attachments,
            format="html" if "html" in article.content_type else "text",
            automatic=(article.preferences or {}).get("is-auto-response") is True,
        )

    def _identity(self, ticket: _WebhookTicket, article: _Article) -> str:
        """Return the customer's id if this article proves it, or else one that has no orders.

        A web article's author has signed in, but the public form takes any address on trust.
        """
        field = self._settings.customer_field
        proved = article.type == "web" or article.is_from(ticket.customer.email)
        known = field and proved and "form" not in (ticket.preferences or {})
        value = dict(ticket.customer).get(field or "") if known else None
        return str(value or f"zammad:{ticket.customer_id}")


def _person(ticket: _Ticket, articles: list[_Article]) -> str | None:
    """Return who has the ticket. A third party, a call or a text message counts as someone."""
    if ticket.owner_id != NOBODY:
        return f"Zammad user {ticket.owner_id}"
    for article in articles:
        unseen = article.internal and article.type == "note"
        if not (
            unseen
            or article.delivery_id
            or article.sender == "System"
            or article.is_customer_message(ticket)
        ):
            return f"Zammad user {article.created_by_id}"
    return "A merge" if ticket.state == "merged" else None
