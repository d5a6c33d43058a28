"""DBOS with no queue. Its synchronous API, the faster one, does the lookups in turn."""

import asyncio
import os
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import Any

from dbos import DBOS

from benchmarks.peers import OneTicket
from benchmarks.workload import NEEDS, State, Workload


@asynccontextmanager
async def engine(workload: Workload, database_url: str) -> AsyncIterator[OneTicket]:
    @DBOS.step()
    def run(step: str, state: State) -> Any:
        return workload.run(step, state)

    @DBOS.workflow()
    def workflow(ticket: dict[str, Any]) -> State:
        state = {"ticket": ticket}
        for step in NEEDS:
            state[step] = run(step, state)
        return state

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
    await asyncio.to_thread(DBOS.launch)
    with ThreadPoolExecutor(16) as threads:
        yield lambda ticket: asyncio.get_running_loop().run_in_executor(threads, workflow, ticket)
