"""Chatwoot, as an agent bot. A conversation is the bot's while its status is "pending"."""

import logging
import re
import time
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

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
from deskhand.features.helpdesks.http_client import HelpdeskClient
from deskhand.infra.settings.helpdesks import ChatwootSettings

TOLERANCE_SECONDS = 300

_LIQUID = re.compile(r"\{(?=[{%])")
_STATUSES = {
    TargetStatus.ASKED: "pending",
    TargetStatus.ANSWERED: "pending",
    TargetStatus.WITH_PEOPLE: "open",
    TargetStatus.CLOSED: "resolved",
}


class _Party(BaseModel):
    id: int
    type: str | None = None
    name: str | None = None
    email: str | None = None
    identifier: str | None = None


class _Message(BaseModel):
    id: int
    message_type: str | int
    """A word in events, and a number in the API."""
    private: bool
    content: str | None = None
    content_attributes: dict[str, Any] | None = None
    additional_attributes: dict[str, Any] | None = None
    sender: _Party | None = None
    content_type: str | None = None
    attachments: list[Any] | None = None

    @property
    def outgoing(self) -> bool:
        return self.message_type in ("outgoing", 1)

    @property
    def delivery_id(self) -> str | None:
        delivery_id = (self.content_attributes or {}).get(DELIVERY_ID_ATTRIBUTE)
        return delivery_id if self.outgoing and isinstance(delivery_id, str) else None

    @property
    def person(self) -> str | None:
        """The agent who wrote this to the customer. A campaign only borrows an agent's name."""
        campaign = (self.additional_attributes or {}).get("campaign_id")
        if self.private or self.delivery_id or campaign or not self.outgoing:
            return None
        sender = self.sender
        return (sender.name or "An agent") if sender and sender.type == "user" else None


class _Meta(BaseModel):
    sender: _Party
    hmac_verified: bool | None = None


class _Conversation(BaseModel):
    id: int
    status: str
    meta: _Meta
    channel: str | None = None
    additional_attributes: dict[str, Any] | None = None

    @property
    def in_human_queue(self) -> bool:
        return self.status in ("open", "snoozed")

    @property
    def finished(self) -> bool:
        return self.status == "resolved"


class _ApiConversation(_Conversation):
    """A conversation as the API returns it. Events write their times in another way."""

    last_non_activity_message: _Message | None = None
    first_reply_created_at: int | None = None
    """Of a person's. Those of bots, campaigns and automation rules do not count."""


class _Event(BaseModel):
    event: str
    account: _Party | None = None


class _MessageCreated(_Message):
    conversation: _Conversation


class Chatwoot:
    name = "chatwoot"
    has_bot_queue = True

    def __init__(self, settings: ChatwootSettings, timeout: float) -> None:
        self._settings = settings
        if settings.trust_email and not settings.sender_header:
            logging.getLogger("deskhand").warning(
                "helpdesks.chatwoot.trust_email has no effect without sender_header: Chatwoot "
                "does not report a mail's From. See docs/guides/helpdesks.md."
            )
        base = f"{str(settings.url).rstrip('/')}/api/v1/accounts/{settings.account_id}"
        self._api = HelpdeskClient(
            base, {"api_access_token": settings.token.get_secret_value()}, timeout
        )

    def has_valid_signature(self, headers: Mapping[str, str], body: bytes) -> bool:
        stamp = headers.get("X-Chatwoot-Timestamp", "")
        if not stamp.isdecimal() or abs(time.time() - float(stamp)) > TOLERANCE_SECONDS:
            return False
        signature = headers.get("X-Chatwoot-Signature", "")
        return is_signed(self._settings.secret, "sha256", f"{stamp}.".encode() + body, signature)

    def parse_event(self, body: bytes) -> HelpdeskEvent | None:
        event = _Event.model_validate_json(body)
        if event.account and event.account.id != self._settings.account_id:
            raise ValueError("It is from another account than helpdesks.chatwoot.account_id.")
        if event.event in ("conversation_opened", "conversation_resolved"):
            return _event_for(_Conversation.model_validate_json(body))
        if event.event != "message_created":
            return None
        message = _MessageCreated.model_validate_json(body)
        if message.message_type == "incoming" and not message.private:
            return _event_for(message.conversation)._replace(
                incoming=self._incoming_message(message)
            )
        return HelpdeskEvent(
            str(message.conversation.id), delivery_id=message.delivery_id, person=message.person
        )

    async def fetch(self, reference: str) -> ConversationSnapshot:
        """Fetch the conversation. A bot sees only its latest message and first human reply time."""
        conversation = await self._api.get(f"/conversations/{reference}", _ApiConversation)
        latest = conversation.last_non_activity_message
        return ConversationSnapshot(
            reference,
            person=latest.person if latest else None,
            in_human_queue=conversation.in_human_queue,
            finished=conversation.finished,
            delivery_ids=frozenset([latest.delivery_id] if latest and latest.delivery_id else []),
            whole=False,
            latest=str(latest.id) if latest else "",
            first_answered_at=conversation.first_reply_created_at or 0,
        )

    async def reply(self, snapshot: ConversationSnapshot, text: str, delivery_id: str) -> None:
        await self._post(snapshot, text, delivery_id, private=False)

    async def note(self, snapshot: ConversationSnapshot, text: str, delivery_id: str) -> None:
        await self._post(snapshot, text, delivery_id, private=True)

    async def set_status(
        self, snapshot: ConversationSnapshot, target: TargetStatus, draft: str | None = None
    ) -> None:
        status = _STATUSES[target]
        if status != ("open" if snapshot.in_human_queue else "pending"):
            path = f"/conversations/{snapshot.reference}/toggle_status"
            await self._api.call("POST", path, {"status": status})

    async def _post(
        self, snapshot: ConversationSnapshot, text: str, delivery_id: str, *, private: bool
    ) -> None:
        message = {
            "content": without_liquid(text),
            "message_type": "outgoing",
            "private": private,
            "content_attributes": {DELIVERY_ID_ATTRIBUTE: delivery_id},
        }
        await self._api.call("POST", f"/conversations/{snapshot.reference}/messages", message)

    def _incoming_message(self, message: _MessageCreated) -> IncomingMessage:
        conversation = message.conversation
        email = (message.content_attributes or {}).get("email") or {}
        # Of a mail with no plain part, `content` lacks whatever is quoted or forwarded.
        html = None if email.get("text_content") else (email.get("html_content") or {}).get("full")
        return incoming_message(
            message.id,
            html or message.content,
            (conversation.additional_attributes or {}).get("mail_subject"),
            customer_id=self._identity(message, email),
            format="html" if html else "text",
            has_attachments=bool(message.attachments or email.get("number_of_attachments")),
            automatic=email.get("auto_reply") is True,
            settle=0 if email else self._settings.settle,
        )

    def _identity(self, message: _MessageCreated, email: Mapping[str, Any]) -> str:
        """Return the customer's id if this message proves it, or else one that has no orders.

        Anyone can type an address or claim an identifier in the widget: only the site's signature
        proves one. That says nothing about a mail that joins the conversation later.
        """
        conversation = message.conversation
        contact = conversation.meta.sender
        in_mail_inbox = conversation.channel == "Channel::Email"
        proved = contact.identifier if conversation.meta.hmac_verified else None
        if email or in_mail_inbox or message.content_type == "incoming_email":
            known_as = proved or (contact.email if in_mail_inbox else None)
            proved = known_as if self._is_from(contact.email, email) else None
        return proved or f"chatwoot:{contact.id}"

    def _is_from(self, address: str | None, email: Mapping[str, Any]) -> bool:
        """Return whether a mail is from `address`. Chatwoot's "from" may be only the Reply-To.

        The real sender shows only in a header that the operator's mail server has set.
        """
        header = self._settings.sender_header
        if not (self._settings.trust_email and header and address):
            return False
        sender = (email.get("headers") or {}).get(header.lower())
        return names_only(sender, address) and email.get("from") == [address.lower()]


def without_liquid(text: str) -> str:
    """Disarm Liquid tags, which Chatwoot renders. Liquid's own escapes fail in backticks."""
    return _LIQUID.sub("{ ", text)


def _event_for(conversation: _Conversation) -> HelpdeskEvent:
    return HelpdeskEvent(
        str(conversation.id),
        in_human_queue=conversation.in_human_queue,
        finished=conversation.finished,
    )
