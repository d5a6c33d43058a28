"""Works off one destination's deliveries. Each has its own courier, so none delays another."""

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
from deskhand.infra.bus.cancellation import finish_first, heed_cancellation
from deskhand.infra.settings.retry_policy import RetryPolicy
from deskhand.infra.store import StoreUnavailable
from deskhand.shell.batcher import Batcher

LANES = 32
POLL_SECONDS = 0.25
LONGEST_PAUSE = 3_600
FINISH_SECONDS = 5
LEASE_FACTOR = 1.5
"""How much longer than an attempt may take its lease lasts."""

log = structlog.get_logger()


class SendOutcome(NamedTuple):
    state: DeliveryState
    """`pending` asks for another attempt."""
    detail: str | None = None
    pause: float = 0
    """Seconds that the receiver wants to be left alone."""


class Sender(Protocol):
    calls: int
    """An attempt may take as long as this many calls."""

    async def carry(self, parcel: PendingDelivery) -> SendOutcome:
        """Make one attempt. It may be cancelled at any point, and may have been made before."""


class DeliveryWorker:
    def __init__(
        self, outbox: Outbox, carrier: Sender, patience: RetryPolicy, count: Counter
    ) -> None:
        self._outbox = outbox
        self._carrier = carrier
        self._patience = patience
        self._count = count
        self._limit = carrier.calls * patience.timeout
        self._finish = Batcher(outbox.finish)
        self._busy = 0
        self._freed = asyncio.Event()

    async def run(self) -> NoReturn:
        async with asyncio.TaskGroup() as lanes:
            while True:
                heed_cancellation()
                self._freed.clear()
                for parcel in await self._claim():
                    self._busy += 1
                    lanes.create_task(finish_first(self._deliver(parcel), FINISH_SECONDS))
                with suppress(TimeoutError):
                    async with asyncio.timeout(POLL_SECONDS):
                        await self._freed.wait()

    async def _claim(self) -> list[PendingDelivery]:
        if free := LANES - self._busy:
            with suppress(StoreUnavailable):
                return await self._outbox.claim(free, timedelta(seconds=LEASE_FACTOR * self._limit))
        return []

    async def _deliver(self, parcel: PendingDelivery) -> None:
        result = schedule(parcel, await self._attempt(parcel), self._patience, datetime.now(UTC))
        with suppress(StoreUnavailable):  # its lease runs out, and it is tried again
            await self._finish(result)
        destination = self._outbox.destination
        self._count.labels(destination, result.state).inc()
        if result.state in (DeliveryState.FAILED, DeliveryState.UNKNOWN):
            about = {"destination": destination, "state": result.state, "error": result.detail}
            log.error("delivery given up", conversation_id=parcel.ticket_id, **about)
        self._busy -= 1
        self._freed.set()

    async def _attempt(self, parcel: PendingDelivery) -> SendOutcome:
        try:
            async with asyncio.timeout(self._limit):
                return await self._carrier.carry(parcel)
        except TimeoutError:
            return SendOutcome(DeliveryState.PENDING, f"No answer came in {self._limit:g} s.")
        except StoreUnavailable:
            return SendOutcome(DeliveryState.PENDING, "The database was unavailable.")
        except Exception as error:
            log.exception("delivery failed", conversation_id=parcel.ticket_id)
            return SendOutcome(
                DeliveryState.PENDING, f"Deskhand failed with {type(error).__name__}."
            )


def schedule(
    parcel: PendingDelivery, outcome: SendOutcome, patience: RetryPolicy, now: datetime
) -> DeliveryResult:
    """Pauses vary a little, so that what failed together does not come back together."""
    if outcome.state is not DeliveryState.PENDING:
        return DeliveryResult(parcel, outcome.state, outcome.detail, None)
    if now - parcel.created_at >= timedelta(hours=patience.give_up_hours):
        return DeliveryResult(parcel, DeliveryState.FAILED, outcome.detail, None)
    backoff = min(patience.first_pause * 2 ** min(parcel.attempts - 1, 32), LONGEST_PAUSE)
    pause = max(backoff * random.uniform(0.8, 1), min(outcome.pause, LONGEST_PAUSE))
    return DeliveryResult(parcel, outcome.state, outcome.detail, now + timedelta(seconds=pause))
