"""Puts the API's routes behind the API keys."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NoReturn, override

from fastapi import APIRouter, Depends, FastAPI
from prometheus_client import Gauge

from deskhand.contracts.documents import Article, Case, Order, PastTicket
from deskhand.contracts.enums import GATEWAY
from deskhand.features.accounts import ApiKeys
from deskhand.features.autonomy.verdict_store import VerdictStore
from deskhand.features.demo.loading import accept_additions, load_demo
from deskhand.features.tickets import TicketService
from deskhand.infra.store import StoreUnavailable
from deskhand.shell import Runtime, Service, repeat
from deskhand.shell.http_errors import PROBLEM_RESPONSES
from deskhand.shell.service import Loop
from deskhand_gateway.access import ApiKeyAuth
from deskhand_gateway.accounts import account_routes
from deskhand_gateway.autonomy import autonomy_routes
from deskhand_gateway.bulk import bulk_routes
from deskhand_gateway.case_runner import CaseRunner
from deskhand_gateway.controls import control_routes
from deskhand_gateway.data_care import DataCare
from deskhand_gateway.dead_letters import DeadLetterRelay
from deskhand_gateway.documents import document_routes
from deskhand_gateway.events import event_routes
from deskhand_gateway.helpdesks import delivery_routes, hook_routes
from deskhand_gateway.operations import operation_routes
from deskhand_gateway.tickets import customer_routes, reviewer_routes

WARM_UP_SECONDS = 20
DEMO_SECONDS = 1


class Gateway(Service):
    """The service that serves the REST API."""

    name = GATEWAY

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._keys = ApiKeys(runtime.database, runtime.settings)
        self._ticket_service = TicketService(runtime, service=self.name)
        self._dead_letter_relay = DeadLetterRelay(runtime)
        self._data_care = DataCare(runtime)
        self._record = VerdictStore(runtime.database, runtime.settings.max_error)
        self._examiner = CaseRunner(runtime, self._ticket_service, self._record)
        Gauge(
            "deskhand_backlog",
            "Accepted messages that wait to be let in.",
            registry=runtime.observer.registry,
        ).set_function(lambda: self._ticket_service.intake.backlog)

    @override
    def mount(self, app: FastAPI) -> None:
        api = APIRouter(
            prefix="/v1",
            dependencies=[Depends(ApiKeyAuth(self._keys))],
            responses=PROBLEM_RESPONSES,
        )
        for routes in (customer_routes, bulk_routes, event_routes, reviewer_routes):
            api.include_router(routes(self._ticket_service))
        for kind in (Article, PastTicket, Case, Order):
            api.include_router(document_routes(self.runtime.database, kind))
        api.include_router(operation_routes(self.runtime.database))
        api.include_router(
            autonomy_routes(self.runtime.database, self.runtime.settings, self._record)
        )
        api.include_router(account_routes(self.runtime.database, self._keys))
        api.include_router(control_routes(self.runtime))
        api.include_router(delivery_routes(self.runtime))
        api.include_router(self._data_care.routes())
        app.include_router(api)
        app.include_router(hook_routes(self.runtime, self._ticket_service))

    @override
    async def prepare(self) -> None:
        if self.runtime.settings.demo:
            await load_demo(self.runtime.database)
        if key := await self._keys.generate():
            print(f"New API key: {key} (kept in {self._keys.path})", flush=True)

    @override
    async def warm_up(self) -> None:
        """Run the trials early if every agent is in this process, so the first ticket gains."""
        if not self.runtime.bus.transport.durable:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._examiner.run_trials(), WARM_UP_SECONDS)

    @override
    def closing(self) -> None:
        self._ticket_service.lookup.stop_waiting()

    @override
    def loops(self) -> Sequence[Loop]:
        trials_loop = repeat(self._examiner.run_trials, every=self.runtime.settings.load.heartbeat)
        loops = [
            *self._ticket_service.loops(),
            *self._dead_letter_relay.loops(),
            *self._data_care.loops(),
            trials_loop,
        ]
        return [*loops, self._accept_additions()] if self.runtime.settings.demo else loops

    async def _accept_additions(self) -> NoReturn:
        accept = partial(accept_additions, self.runtime.database)
        try:
            await repeat(accept, every=DEMO_SECONDS)
        finally:  # also what was added in the last moment
            with suppress(StoreUnavailable, TimeoutError):
                await asyncio.wait_for(accept(), DEMO_SECONDS)
