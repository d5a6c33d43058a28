"""Sends one destination's deliveries. Each has its own worker, so none delays another."""

import asyncio
import random
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, NoReturn, Protocol

import structlog
from prometheus_client import Counter

from deskhand.features.deliveries.outbox import (
    DeliveryResult,
    DeliveryState,
    Outbox,
    PendingDelivery,
)
from deskhand.infra.bus.cancellation import raise_if_cancelled, run_with_grace
from deskhand.infra.settings.retry_policy import RetryPolicy
from deskhand.infra.store import StoreUnavailable
from deskhand.shell.batcher import Batcher

MAX_CONCURRENT = 32
POLL_SECONDS = 0.25
LONGEST_PAUSE = 3_600
FINISH_SECONDS = 5
LEASE_FACTOR = 1.5
"""How much longer than an attempt may take its lease lasts."""

log = structlog.get_logger()


class SendOutcome(NamedTuple):
    """The result of one attempt."""

    state: DeliveryState
    """`pending` asks for another attempt."""
    detail: str | None = None
    pause: float = 0
    """Seconds that the receiver wants to be left alone."""


class Sender(Protocol):
    """Makes attempts to reach one webhook or helpdesk."""

    calls: int
    """An attempt may take as long as this many calls."""

    async def send(self, delivery: PendingDelivery) -> SendOutcome:
        """Make one attempt. It may be cancelled at any point, and may have been made before."""


class DeliveryWorker:
    """Claims the deliveries that are due, sends them and records the results."""

    def __init__(
        self, outbox: Outbox, sender: Sender, retry_policy: RetryPolicy, count: Counter
    ) -> None:
        self._outbox = outbox
        self._sender = sender
        self._retry_policy = retry_policy
        self._attempts_metric = count
        self._limit = sender.calls * retry_policy.timeout
        self._finish = Batcher(outbox.finish)
        self._busy = 0
        self._freed = asyncio.Event()

    async def run(self) -> NoReturn:
        async with asyncio.TaskGroup() as attempts:
            while True:
                raise_if_cancelled()
                self._freed.clear()
                for delivery in await self._claim():
                    self._busy += 1
                    attempts.create_task(run_with_grace(self._deliver(delivery), FINISH_SECONDS))
                with suppress(TimeoutError):
                    async with asyncio.timeout(POLL_SECONDS):
                        await self._freed.wait()

    async def _claim(self) -> list[PendingDelivery]:
        if free := MAX_CONCURRENT - self._busy:
            with suppress(StoreUnavailable):
                return await self._outbox.claim(free, timedelta(seconds=LEASE_FACTOR * self._limit))
        return []

    async def _deliver(self, delivery: PendingDelivery) -> None:
        result = schedule(
            delivery, await self._attempt(delivery), self._retry_policy, datetime.now(UTC)
        )
        with suppress(StoreUnavailable):  # its lease runs out, and it is tried again
            await self._finish(result)
        destination = self._outbox.destination
        self._attempts_metric.labels(destination, result.state).inc()
        if result.state in (DeliveryState.FAILED, DeliveryState.UNKNOWN):
            about = {"destination": destination, "state": result.state, "error": result.detail}
            log.error("delivery given up", conversation_id=delivery.ticket_id, **about)
        self._busy -= 1
        self._freed.set()

    async def _attempt(self, delivery: PendingDelivery) -> SendOutcome:
        try:
            async with asyncio.timeout(self._limit):
                return await self._sender.send(delivery)
        except TimeoutError:
            return SendOutcome(DeliveryState.PENDING, f"No answer came in {self._limit:g} s.")
        except StoreUnavailable:
            return SendOutcome(DeliveryState.PENDING, "The database was unavailable.")
        except Exception as error:
            log.exception("delivery failed", conversation_id=delivery.ticket_id)
            return SendOutcome(
                DeliveryState.PENDING, f"Deskhand failed with {type(error).__name__}."
            )


def schedule(
    delivery: PendingDelivery, outcome: SendOutcome, retry_policy: RetryPolicy, now: datetime
) -> DeliveryResult:
    """Return a delivery's new state, and when it is tried again.

    Pauses vary a little, so that what failed together does not come back together.
    """
    if outcome.state is not DeliveryState.PENDING:
        return DeliveryResult(delivery, outcome.state, outcome.detail, None)
    if now - delivery.created_at >= timedelta(hours=retry_policy.give_up_hours):
        return DeliveryResult(delivery, DeliveryState.FAILED, outcome.detail, None)
    backoff = min(retry_policy.first_pause * 2 ** min(delivery.attempts - 1, 32), LONGEST_PAUSE)
    pause = max(backoff * random.uniform(0.8, 1), min(outcome.pause, LONGEST_PAUSE))
    return DeliveryResult(delivery, outcome.state, outcome.detail, now + timedelta(seconds=pause))
