"""LangGraph, called in process, with a Postgres checkpoint written before each next step."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, TypedDict

from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.graph import END, START, StateGraph
from psycopg.rows import dict_row
from psycopg_pool import AsyncConnectionPool

from benchmarks.driver import OneTicket
from benchmarks.workload import Result, check, new_ticket, step


class State(TypedDict, total=False):
    ticket: str
    intent: str
    knowledge: str
    history: str
    reply: str
    compliance: str


def _node(name: str, source: str) -> Any:
    async def run(state: Any) -> dict[str, str]:
        return {name: step(name, state[source])}

    return run


@asynccontextmanager
async def engine(database_url: str) -> AsyncIterator[OneTicket]:
    builder: Any = StateGraph(State)
    sources = {"intent": "ticket", "knowledge": "intent", "history": "intent", "reply": "knowledge"}
    for name, source in (sources | {"compliance": "reply"}).items():
        builder.add_node(name, _node(name, source))
    builder.add_edge(START, "intent").add_edge("intent", "knowledge").add_edge("intent", "history")
    builder.add_edge(["knowledge", "history"], "reply").add_edge("reply", "compliance")
    builder.add_edge("compliance", END)

    options = {"autocommit": True, "prepare_threshold": 0, "row_factory": dict_row}
    pool: Any = AsyncConnectionPool(database_url, min_size=10, kwargs=options, open=False)
    async with pool:
        saver = AsyncPostgresSaver(pool)
        await saver.setup()
        graph = builder.compile(checkpointer=saver)

        async def one_ticket() -> None:
            config = {"configurable": {"thread_id": (ticket := new_ticket())[:32]}}
            state = await graph.ainvoke({"ticket": ticket}, config, durability="sync")
            check(ticket, Result(state["reply"], state["history"]))

        yield one_ticket
