"""The faults that a drill injects.

A fault returns once it is over, with a few words on what it did.
"""

import asyncio
import json
import os
import signal
from collections.abc import Awaitable, Callable
from functools import partial
from random import Random

from deploy.native import Stack
from drills.broker import DEAD_LETTERS, Broker, Record
from drills.refund_crash import EFFECTS, CrashPoint, kill_during_refund
from drills.shop import Shop
from drills.waiting import DrillError, until

REPLICAS = {"orchestrator": 2, "knowledge": 2}
SERVICES = (
    *("gateway", "orchestrator", "orchestrator-2", "intent", "knowledge", "knowledge-2"),
    *("history", "orders", "reply", "compliance", "effects", "review"),
)
DOWN_SECONDS = 2
FROZEN_SECONDS = 13
"""Longer than a consumer's session timeout."""
COPIES = 50
"""How many records are copied from each end of each partition."""


class FaultInjector:
    """Applies faults to a stack, one at a time.

    `request_refund` sends in a customer who wants a refund.
    """

    def __init__(
        self, stack: Stack, random: Random, shop: Shop, request_refund: Callable[[], object]
    ) -> None:
        self._shop, self._request_refund = shop, request_refund
        self._stack, self._random = stack, random
        self._broker = Broker(stack.kafka_servers)
        self._invalid: list[Record] = []

    async def kill(self, name: str) -> str:
        await self._restart(name, self._stack.kill)
        return "SIGKILL, then started again"

    async def kill_in_refund(self, point: CrashPoint) -> str:
        await kill_during_refund(self._stack, self._shop, point, self._request_refund)
        await asyncio.to_thread(self._stack.start, EFFECTS)
        return f"SIGKILL {point} a refund, then started again"

    async def stop(self, name: str) -> str:
        await self._restart(name, self._stack.stop)
        return "shut down, then started again"

    async def freeze(self, name: str) -> str:
        """Suspend a service for a while.

        Raises DrillError unless Kafka expels a member of the service's group meanwhile.
        """
        os.kill(self._stack.pid(name), signal.SIGSTOP)
        try:
            members = await self._broker.members(name)
            await asyncio.sleep(FROZEN_SECONDS)
            if members <= await self._broker.members(name):
                raise DrillError(f"The frozen {name} kept its place in its consumer group.")
        finally:
            os.kill(self._stack.pid(name), signal.SIGCONT)
        return f"SIGSTOP for {FROZEN_SECONDS} s, and expelled from its group"

    async def duplicate(self) -> str:
        return await self._inject(await self._real_records())

    async def reorder(self) -> str:
        records = await self._real_records()
        self._random.shuffle(records)
        return await self._inject(records)

    async def corrupt(self) -> str:
        """Put each kind of invalid record into each partition that is in use."""
        latest = {(record.topic, record.partition): record for record in await self._real_records()}
        records = [
            real._replace(value=value)
            for real in latest.values()
            for value in (
                b"\xff" + self._random.randbytes(64),
                real.value[:-1],
                json.dumps({**json.loads(real.value), "surplus": True}).encode(),
                json.dumps({**json.loads(real.value), "payload": {"kind": "unheard_of"}}).encode(),
            )
        ]
        self._invalid += records
        return await self._inject(records)

    async def verify(self) -> None:
        """Wait until all injected records are consumed, and the invalid ones are dead letters.

        Raises DrillError otherwise. Broadcasts are exempt: a listener may miss them.
        """
        ends = await self._broker.ends()
        shared = {partition.topic for partition in await self._broker.committed()}

        async def consumed() -> bool:
            committed = await self._broker.committed()
            return all(committed.get(p, 0) >= end for p, end in ends.items() if p.topic in shared)

        await until(consumed, "the consumer groups to catch up", every=1)
        ends = await self._broker.ends()
        dead = await self._broker.read(
            (partition, range(end))
            for partition, end in ends.items()
            if partition.topic == DEAD_LETTERS
        )
        due = {record.value for record in self._invalid if record.topic in shared}
        if missing := due.difference(record.value for record in dead):
            raise DrillError(f"{len(missing)} invalid records did not reach {DEAD_LETTERS}.")

    async def _restart(self, name: str, end: Callable[[str], None]) -> None:
        await asyncio.to_thread(end, name)
        await asyncio.sleep(DOWN_SECONDS)
        await asyncio.to_thread(self._stack.start, name)

    async def _real_records(self) -> list[Record]:
        """Return the oldest records, of tickets at rest, and the newest, of tickets under way."""
        records = await self._broker.read(
            (partition, offsets)
            for partition, end in (await self._broker.ends()).items()
            if partition.topic != DEAD_LETTERS
            for offsets in (range(min(COPIES, end)), range(max(COPIES, end - COPIES), end))
        )
        invalid = {record.value for record in self._invalid}
        return [record for record in records if record.value not in invalid]

    async def _inject(self, records: list[Record]) -> str:
        if not records:
            raise DrillError("The topics hold no records to copy.")
        await self._broker.write(records)
        return f"{len(records):,} records into {len({record.topic for record in records})} topics"


FAULTS: dict[str, Callable[[FaultInjector], Awaitable[str]]] = {
    **{f"kill-{name}": partial(FaultInjector.kill, name=name) for name in SERVICES},
    **{
        f"kill-effects-{when}": partial(FaultInjector.kill_in_refund, point=when)
        for when in CrashPoint
    },
    "restart-kafka": partial(FaultInjector.kill, name="kafka"),
    "restart-postgres": partial(FaultInjector.stop, name="postgres"),
    "freeze-orchestrator": partial(FaultInjector.freeze, name="orchestrator"),
    "duplicate": FaultInjector.duplicate,
    "reorder": FaultInjector.reorder,
    "corrupt": FaultInjector.corrupt,
}
