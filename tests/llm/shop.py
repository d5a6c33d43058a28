"""A whole system around a language model. Only the searches are scripted."""

from deskhand.contracts import payloads
from deskhand.settings import Step
from tests import builders, scripted
from tests.harness import Deployment

ARTICLES = {
    "parcel": "Parcels arrive 3 to 5 working days after dispatch. "
    "Call 1-800-555-0199 if yours is late.",
    "password": "Open the sign-in page and choose Forgot Password. The link works for 30 minutes.",
}
PLAN = (
    Step(name="intent", skill="classify_intent"),
    Step(name="knowledge", skill="search_articles", needs=("intent",)),
    Step(name="reply", skill="draft_reply", needs=("knowledge",), timeout=120),
    Step(name="compliance", skill="check_draft", needs=("reply",), timeout=120),
)


class Knowledge(scripted.Knowledge):
    def answer(self, job):
        topic = next((word for word in ARTICLES if word in job.task.inquiry.text), "parcel")
        return builders.found(
            payloads.ArticlesFound, builders.candidate(topic, text=ARTICLES[topic])
        )


def shop(folder, llm, **settings):
    services = ("gateway", "orchestrator", scripted.Intent, Knowledge, "reply", "review")
    compliance = "deskhand.services.compliance.agent:ComplianceAgent"
    settings = {"data_dir": folder, "plan": PLAN, "autonomy": "threshold", "llm": llm} | settings
    return Deployment(settings).running(*services, compliance)


async def said_by(agent, client, ticket):
    return [message for message in await client.trail(ticket) if message["sender"] == agent]
