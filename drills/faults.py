"""What can go wrong. A fault returns once it is over, with a few words on what it did."""

import asyncio
import json
import os
import signal
from collections.abc import Awaitable, Callable
from functools import partial
from random import Random

from deploy.native import Stack
from drills.ambush import EFFECTS, Moment, ambush
from drills.broker import DEAD_LETTERS, Broker, Record
from drills.shop import Shop
from drills.waiting import Misfire, until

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


class Saboteur:
    """Applies faults to a stack, one at a time. `lure` sends in a customer who wants a refund."""

    def __init__(
        self, stack: Stack, random: Random, shop: Shop, lure: Callable[[], object]
    ) -> None:
        self._shop, self._lure = shop, lure
        self._stack, self._random = stack, random
        self._broker = Broker(stack.kafka_servers)
        self._invalid: list[Record] = []

    async def kill(self, name: str) -> str:
        await self._restart(name, self._stack.kill)
        return "SIGKILL, then started again"

    async def kill_in_a_call(self, moment: Moment) -> str:
        await ambush(self._stack, self._shop, moment, self._lure)
        await asyncio.to_thread(self._stack.start, EFFECTS)
        return f"SIGKILL {moment} a refund, then started again"

    async def stop(self, name: str) -> str:
        await self._restart(name, self._stack.stop)
        return "shut down, then started again"

    async def freeze(self, name: str) -> str:
        """Raises Misfire unless Kafka expels a member of the service's group meanwhile."""
        os.kill(self._stack.pid(name), signal.SIGSTOP)
        try:
            members = await self._broker.members(name)
            await asyncio.sleep(FROZEN_SECONDS)
            if members <= await self._broker.members(name):
                raise Misfire(f"The frozen {name} kept its place in its consumer group.")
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

    async def confirm(self) -> None:
        """Wait until all that was injected has been consumed, and all that is invalid is buried.

        Raises Misfire otherwise. Broadcasts are exempt: a listener may miss them.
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
            raise Misfire(f"{len(missing)} invalid records did not reach {DEAD_LETTERS}.")

    async def _restart(self, name: str, end: Callable[[str], None]) -> None:
        await asyncio.to_thread(end, name)
        await asyncio.sleep(DOWN_SECONDS)
        await asyncio.to_thread(self._stack.start, name)

    async def _real_records(self) -> list[Record]:
        """The oldest, whose tickets are at rest, and the newest, whose tickets are under way."""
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
            raise Misfire("The topics hold no records to copy.")
        await self._broker.write(records)
        return f"{len(records):,} records into {len({record.topic for record in records})} topics"


FAULTS: dict[str, Callable[[Saboteur], Awaitable[str]]] = {
    **{f"kill-{name}": partial(Saboteur.kill, name=name) for name in SERVICES},
    **{f"kill-effects-{when}": partial(Saboteur.kill_in_a_call, moment=when) for when in Moment},
    "restart-kafka": partial(Saboteur.kill, name="kafka"),
    "restart-postgres": partial(Saboteur.stop, name="postgres"),
    "freeze-orchestrator": partial(Saboteur.freeze, name="orchestrator"),
    "duplicate": Saboteur.duplicate,
    "reorder": Saboteur.reorder,
    "corrupt": Saboteur.corrupt,
}
