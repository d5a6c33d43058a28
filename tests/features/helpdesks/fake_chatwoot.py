"""Chatwoot as an agent bot meets it, written from its source. A bot cannot list messages."""

import hmac
import re
import time

from aiohttp import web

from tests.features.helpdesks.fake import SECRET, TOKEN, Fake

BOT = {"id": 1, "name": "Deskhand", "type": "agent_bot"}
AGENT = {"id": 2, "name": "Agent Two", "type": "user"}
TYPES = ["incoming", "outgoing"]


class FakeChatwoot(Fake):
    name = "chatwoot"
    own_settings = {"account_id": 7, "settle": 0}  # noqa: RUF012

    def conversation(self, customer=None, *, verified=True, **traits):
        contact = {"id": next(self.ids), "identifier": customer, "email": f"{customer}@example.com"}
        return self.begin("pending", contact, {"verified": bool(customer and verified)}, **traits)

    def with_people(self, conversation):
        return conversation.status == "open"

    async def customer_writes(self, conversation, text, *, automatic=False):
        if conversation.status == "resolved":
            conversation.status = "pending"
        attributes = {"email": {"auto_reply": True}} if automatic else {}
        sender = conversation.customer
        await self.report(
            conversation, self.add(conversation, "incoming", text, sender, attributes)
        )

    async def agent_writes(self, conversation, text, *, private=False):
        if not private:
            conversation.extra.setdefault("first_reply", int(time.time()))
        await self.report(
            conversation, self.add(conversation, "outgoing", text, AGENT, {}, private)
        )

    async def agent_takes(self, conversation, status="open"):
        await self.report(conversation, self._set(conversation, status))

    def add(self, conversation, kind, text, sender, attributes, private=False):
        message = {
            "id": next(self.ids),
            "content": text,
            "message_type": kind,
            "private": private,
            "sender": sender,
            "content_attributes": attributes,
            "additional_attributes": {},
        }
        conversation.messages.append(message)
        about = {"conversation": self._view(conversation), "account": {"id": 7, "name": "Shop"}}
        return {"event": "message_created", **message, **about}

    def sign(self, body, at=None):
        stamp = str(at or int(time.time()))
        digest = hmac.new(SECRET.encode(), f"{stamp}.".encode() + body, "sha256").hexdigest()
        return {"X-Chatwoot-Timestamp": stamp, "X-Chatwoot-Signature": f"sha256={digest}"}

    def authorised(self, headers):
        return headers.get("api_access_token") == TOKEN

    def routes(self):
        path = "/api/v1/accounts/7/conversations/{id}"
        return [
            web.get(path, self._show),
            web.post(f"{path}/messages", self._create),
            web.post(f"{path}/toggle_status", self._toggle),
        ]

    def _view(self, conversation):
        return {
            "id": conversation.id,
            "status": conversation.status,
            "channel": "Channel::WebWidget",
            "additional_attributes": {},
            "meta": {
                "sender": {**conversation.customer, "type": "contact"},
                "hmac_verified": conversation.extra["verified"],
            },
        }

    def _set(self, conversation, status):
        conversation.status = status
        event = {"open": "opened", "resolved": "resolved"}.get(status, "status_changed")
        return {"event": f"conversation_{event}", **self._view(conversation)}

    async def _show(self, request):
        conversation = self.conversations[int(request.match_info["id"])]
        last = conversation.messages[-1]
        last = {**last, "message_type": TYPES.index(last["message_type"])}
        shown = {
            "last_non_activity_message": last,
            "first_reply_created_at": conversation.extra.get("first_reply", 0),
        }
        return web.json_response(self._view(conversation) | shown)

    async def _create(self, request):
        conversation, sent = self.conversations[int(request.match_info["id"])], await request.json()
        text = re.sub(r"\{\{.*?}}|\{%.*?%}", "RENDERED", sent["content"])
        (conversation.notes if sent["private"] else conversation.replies).append(text)
        attributes = sent["content_attributes"]
        event = self.add(conversation, sent["message_type"], text, BOT, attributes, sent["private"])
        self.report_later(conversation, event)
        return web.json_response({"id": event["id"]})

    async def _toggle(self, request):
        conversation = self.conversations[int(request.match_info["id"])]
        self.report_later(conversation, self._set(conversation, (await request.json())["status"]))
        return web.json_response({"payload": {"success": True}})
