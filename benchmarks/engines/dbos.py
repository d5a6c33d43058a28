"""DBOS, called in process with no queue. Its synchronous API, the faster one, searches in turn."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from dbos import DBOS

from benchmarks.driver import OneTicket
from benchmarks.workload import Result, check, new_ticket, step

_durable_step = DBOS.step()(step)


@DBOS.workflow()
def _workflow(ticket: str) -> Result:
    intent = _durable_step("intent", ticket)
    knowledge, history = _durable_step("knowledge", intent), _durable_step("history", intent)
    reply = _durable_step("reply", knowledge)
    _durable_step("compliance", reply)
    return Result(reply, history)


@asynccontextmanager
async def engine(database_url: str) -> AsyncIterator[OneTicket]:
    DBOS(
        config={
            "name": "tickets",
            "system_database_url": database_url,
            "sys_db_pool_size": 20,
            "executor_id": f"peer-{os.getpid()}",
            "enable_otlp": False,
            "log_level": "ERROR",
        }
    )
    DBOS.launch()

    async def one_ticket() -> None:
        ticket = new_ticket()
        check(ticket, await asyncio.get_running_loop().run_in_executor(None, _workflow, ticket))

    try:
        yield one_ticket
    finally:
        DBOS.destroy()
