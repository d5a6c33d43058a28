"""Runs one job through an agent, with no bus and no database."""

from types import SimpleNamespace

from deskhand.contracts.cost import Meter
from deskhand.infra.settings import Settings
from deskhand.shell import Job, Later


async def answer(agent_class, task, llm, meter=None):
    agent = agent_class(SimpleNamespace(settings=Settings(llm=llm), database=None))
    [outcome] = await agent.execute([Job("ticket", task, meter=meter or Meter())])
    return await outcome.finish() if isinstance(outcome, Later) else outcome
