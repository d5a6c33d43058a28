"""LangGraph, with a Postgres checkpoint written before each next step."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, TypedDict

from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.graph import START, StateGraph
from psycopg.rows import dict_row
from psycopg_pool import AsyncConnectionPool

from benchmarks.peers import OneTicket
from benchmarks.workload import NEEDS, Workload


class Channels(TypedDict, total=False):
    ticket: dict[str, Any]
    intent: Any
    knowledge: Any
    history: Any
    orders: Any
    reply: Any
    compliance: Any


@asynccontextmanager
async def engine(workload: Workload, database_url: str) -> AsyncIterator[OneTicket]:
    async def run(step: str, state: Channels) -> dict[str, Any]:
        return {step: await workload.run_async(step, state)}

    builder: Any = StateGraph(Channels)
    for step, needs in NEEDS.items():
        builder.add_node(step, partial(run, step))
        builder.add_edge(list(needs) if len(needs) > 1 else needs[0] if needs else START, step)

    options = {"autocommit": True, "prepare_threshold": 0, "row_factory": dict_row}
    pool: Any = AsyncConnectionPool(database_url, min_size=10, kwargs=options, open=False)
    async with pool:
        saver = AsyncPostgresSaver(pool)
        await saver.setup()
        graph = builder.compile(checkpointer=saver)
        yield lambda ticket: graph.ainvoke(
            {"ticket": ticket},
            {"configurable": {"thread_id": secrets.token_hex(16)}},
            durability="sync",
        )
