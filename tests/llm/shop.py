"""A whole system around a language model. Only the searches are scripted."""

from deskhand.contracts import payloads
from deskhand.infra.settings.plan import DEFAULT_PLAN
from tests import builders, scripted
from tests.harness import Deployment

ARTICLES = {
    "parcel": "Parcels arrive 3 to 5 working days after dispatch. "
    "Call 1-800-555-0199 if yours is late.",
    "password": "Open the sign-in page and choose Forgot Password. The link works for 30 minutes.",
}


class Knowledge(scripted.Knowledge):
    def answer(self, job):
        topic = next((word for word in ARTICLES if word in job.task.inquiry.text), "parcel")
        return builders.found(
            payloads.ArticlesFound, builders.candidate(topic, text=ARTICLES[topic])
        )


def shop(folder, llm, *more, timeout=120, **settings):
    """The default plan, with `timeout` for each step."""
    services = [Knowledge if s is scripted.Knowledge else s for s in scripted.EVERYONE]
    plan = [step.model_copy(update={"timeout": timeout}) for step in DEFAULT_PLAN]
    settings = {"data_dir": folder, "plan": plan, "autonomy": "threshold", "llm": llm} | settings
    return Deployment(settings).running(*services, *more, inspection_share=0)


async def said_by(agent, client, ticket):
    return [message for message in await client.trail(ticket) if message["sender"] == agent]
