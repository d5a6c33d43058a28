"""The agent that puts tickets and findings into the review queue.

People's decisions come later, through the console or the API.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import override

from fastapi import FastAPI

from deskhand.contracts.enums import REVIEW
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.ids import derive_id
from deskhand.contracts.payloads import ReviewEnded, ReviewFinding, ReviewQueued, ReviewTicket
from deskhand.features.autonomy.findings import Finding, Findings
from deskhand.features.tickets import TicketService
from deskhand.shell import Agent, Job, Runtime
from deskhand.shell.service import Loop
from deskhand_review.admin.gap_finder import GapFinder
from deskhand_review.console import mount_console
from deskhand_review.queue.storage import ReviewQueue


class ReviewAgent(Agent[ReviewTicket | ReviewFinding]):
    """Queues the tickets that are handed off, and serves the console."""

    name = REVIEW
    tasks = (ReviewTicket, ReviewFinding)

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._queue = ReviewQueue(runtime.database)
        self._findings = Findings(runtime.database)
        self._ticket_service = TicketService(runtime, service=self.name)
        self._gaps = GapFinder(runtime)

    @override
    def mount(self, app: FastAPI) -> None:
        mount_console(app, self.runtime, self._ticket_service, self._gaps)

    @override
    def closing(self) -> None:
        self._ticket_service.lookup.stop_waiting()

    @override
    def loops(self) -> Sequence[Loop]:
        return [*super().loops(), *self._ticket_service.loops(), *self._gaps.loops()]

    @override
    async def execute(
        self, jobs: Sequence[Job[ReviewTicket | ReviewFinding]]
    ) -> list[ReviewQueued]:
        tasks = [(job.conversation_id, job.task) for job in jobs]
        if tickets := [(key, task) for key, task in tasks if isinstance(task, ReviewTicket)]:
            await self._queue.add(tickets)
        if found := [_finding(key, task) for key, task in tasks if isinstance(task, ReviewFinding)]:
            await self._findings.add(found)
        return [ReviewQueued() for _ in jobs]

    @override
    async def notify(self, messages: Sequence[Envelope]) -> None:
        await self._queue.remove(
            [
                (message.conversation_id, message.payload.round)
                for message in messages
                if isinstance(message.payload, ReviewEnded)
            ]
        )


def _finding(ticket_id: str, task: ReviewFinding) -> Finding:
    return Finding(
        id=f"{ticket_id}-{derive_id(*task.reasons)[:8]}",
        ticket_id=ticket_id,
        summary=task.summary,
        reasons=task.reasons,
        found_at=datetime.now(UTC),
    )
