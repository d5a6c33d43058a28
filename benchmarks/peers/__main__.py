"""Serves one peer behind the HTTP front that Deskhand has: FastAPI, uvicorn and uvloop."""

import gc
import importlib
import sys
from typing import Any

import uvicorn
import uvloop
from fastapi import FastAPI

from benchmarks.workload import TrivialWorkload, Workload
from deskhand.features.tickets.requests import NewTicket


async def serve(peer: str, kind: str, backend: str, port: str) -> None:
    workload: Workload = TrivialWorkload()
    if kind == "real":
        from benchmarks.real_workload import RealWorkload

        await (workload := RealWorkload()).load()
    app = FastAPI()
    engine = importlib.import_module(f"benchmarks.peers.{peer}").engine
    async with engine(workload, backend) as one_ticket:

        @app.post("/v1/tickets")
        async def create_ticket(request: NewTicket) -> dict[str, Any]:
            ticket = {"body": request.body, "customer_id": request.customer_id}
            return workload.response(await one_ticket(ticket))

        @app.get("/readyz")
        async def readiness() -> None: ...

        gc.freeze()  # as Deskhand's services do
        gc.set_threshold(50_000)
        config = uvicorn.Config(app, port=int(port), log_level="warning", timeout_keep_alive=75)
        await uvicorn.Server(config).serve()


uvloop.run(serve(*sys.argv[1:]))
