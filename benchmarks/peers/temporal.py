"""Temporal's development server on SQLite, with eager starts and no workflow sandbox."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any

from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from benchmarks.peers import OneTicket
from benchmarks.workload import LOOKUPS, Workload

QUEUE = "tickets"
SERVER_OPTIONS = (
    *("--headless", "--ip=127.0.0.1", "--log-level=error"),
    *("--sqlite-pragma=journal_mode=WAL", "--sqlite-pragma=synchronous=FULL"),
    "--dynamic-config-value=history.transferProcessorMaxPollRPS=1000",
    "--dynamic-config-value=system.enableActivityEagerExecution=true",
)


@workflow.defn
class Ticket:
    @workflow.run
    async def run(self, ticket: dict[str, Any]) -> dict[str, Any]:
        state = {"ticket": ticket}

        async def do(step: str) -> None:
            state[step] = await workflow.execute_activity(
                "step", args=[step, state], start_to_close_timeout=timedelta(seconds=30)
            )

        for steps in (["intent"], LOOKUPS, ["reply"], ["compliance"]):
            await asyncio.gather(*map(do, steps))
        return state


@asynccontextmanager
async def engine(workload: Workload, address: str) -> AsyncIterator[OneTicket]:
    @activity.defn(name="step")
    async def run(step: str, state: dict[str, Any]) -> Any:
        return await workload.run_async(step, state)

    client = await Client.connect(address)
    async with Worker(
        client,
        task_queue=QUEUE,
        workflows=[Ticket],
        activities=[run],
        workflow_runner=UnsandboxedWorkflowRunner(),
    ):
        yield lambda ticket: client.execute_workflow(
            Ticket.run, ticket, id=secrets.token_hex(16), task_queue=QUEUE, request_eager_start=True
        )
