"""Zammad with a trigger on every change, written from its manual and source."""

import hmac
from datetime import UTC, datetime

from aiohttp import web

from tests.features.helpdesks.fake import SECRET, TOKEN, Fake

NOBODY, DESKHAND, AGENT = 1, 2, 3


class FakeZammad(Fake):
    name = "zammad"
    own_settings = {"customer_field": "login", "handoff_group": "People"}  # noqa: RUF012

    def conversation(self, customer=None, *, verified=True, **traits):
        """The customer has the ticket's id. Unverified, they came through the public form."""
        extra = {"owner_id": NOBODY, "group": "Users", "draft": None}
        extra["preferences"] = {} if verified else {"form": {"remote_ip": "127.0.0.1"}}
        conversation = self.begin("new", {"login": customer}, extra, **traits)
        conversation.customer |= {"id": conversation.id, "email": f"{conversation.id}@example.com"}
        return conversation

    def with_people(self, conversation):
        return (conversation.status, conversation.extra["group"]) == ("open", "People")

    async def customer_writes(self, conversation, text, *, automatic=False, **fields):
        if conversation.status == "closed":
            conversation.status = "open"
        fields = {"sender": "Customer", "created_by_id": conversation.id, **fields}
        fields["preferences"] = {"is-auto-response": automatic}
        await self.report(conversation, self.add(conversation, body=text, **fields))

    async def agent_writes(self, conversation, text, *, private=False):
        kind = {"type": "note", "internal": True} if private else {}
        event = self.add(conversation, body=text, sender="Agent", created_by_id=AGENT, **kind)
        await self.report(conversation, event)

    async def agent_takes(self, conversation):
        conversation.extra["owner_id"] = AGENT
        await self.report(conversation, {"ticket": self._view(conversation), "article": {}})

    def add(self, conversation, **fields):
        article = {
            "id": next(self.ids),
            "type": "email",
            "internal": False,
            "content_type": "text/plain",
            "created_at": datetime.now(UTC).isoformat(),
            "preferences": {},
            "from": f"A. Buyer <{conversation.customer['email']}>",
            **fields,
        }
        conversation.messages.append(article)
        ticket = {**self._view(conversation), "customer": conversation.customer}
        return {"ticket": ticket, "article": article}

    def sign(self, body):
        return {"X-Hub-Signature": f"sha1={hmac.new(SECRET.encode(), body, 'sha1').hexdigest()}"}

    def authorised(self, headers):
        return headers.get("Authorization") == f"Token token={TOKEN}"

    def routes(self):
        def getter(path, answer):
            async def get(request):
                return web.json_response(answer(self.conversations[int(request.match_info["id"])]))

            return web.get(f"/api/v1{path}", get)

        return [
            getter("/tickets/{id}", self._view),
            getter("/users/{id}", lambda conversation: conversation.customer),
            getter("/ticket_articles/by_ticket/{id}", lambda conversation: conversation.messages),
            getter("/tickets/{id}/shared_draft", self._draft),
            web.post("/api/v1/ticket_articles", self._create),
            web.put("/api/v1/tickets/{id}", self._update),
            web.put("/api/v1/tickets/{id}/shared_draft", self._share),
            web.delete("/api/v1/tickets/{id}/shared_draft", self._share),
        ]

    def _view(self, conversation):
        return {
            "id": conversation.id,
            "title": "Help",
            "state": conversation.status,
            "customer_id": conversation.id,
            "customer": conversation.customer,
            **{name: conversation.extra[name] for name in ("owner_id", "preferences")},
        }

    def _draft(self, conversation):
        draft = conversation.extra["draft"]
        assets = draft and {"TicketSharedDraftZoom": {"1": draft}}
        return {"shared_draft_id": draft and 1, "assets": assets}

    async def _create(self, request):
        sent = await request.json()
        conversation = self.conversations[sent["ticket_id"]]
        if sent["type"] == "email":  # internal or not
            assert sent["to"] == conversation.customer["email"]
        hidden = sent["type"] == "note" and sent["internal"]
        (conversation.notes if hidden else conversation.replies).append(sent["body"])
        event = self.add(conversation, created_by_id=DESKHAND, **sent)
        self.report_later(conversation, event)
        return web.json_response(event["article"], status=201)

    async def _update(self, request):
        conversation, sent = self.conversations[int(request.match_info["id"])], await request.json()
        conversation.status = sent.pop("state")
        conversation.extra |= sent
        self.report_later(conversation, {"ticket": self._view(conversation), "article": {}})
        return web.json_response(self._view(conversation))

    async def _share(self, request):
        conversation = self.conversations[int(request.match_info["id"])]
        conversation.extra["draft"] = await request.json() if request.method == "PUT" else None
        return web.json_response(self._draft(conversation))
