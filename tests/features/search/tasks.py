"""Gives a learning agent its task directly, with no orchestrator."""

from deskhand.contracts.facts import Inquiry
from deskhand.contracts.payloads import Search
from deskhand.shell import Job


async def ask(agent, text):
    kind = agent.tasks[0]
    context = {"intent": None, "language": "en"} if issubclass(kind, Search) else {}
    task = kind(attempt=1, inquiry=Inquiry(text=text, customer_id=None), **context)
    return (await agent.execute([Job("conversation", task)]))[0]
