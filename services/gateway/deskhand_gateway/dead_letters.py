"""Moves dead letters from their topic to the database, and back to the bus when asked."""

from collections.abc import Sequence
from datetime import UTC, datetime

from prometheus_client import Gauge

from deskhand.contracts.ids import derive_id
from deskhand.contracts.text import clean
from deskhand.features.controls.dead_letter_store import DeadLetter, DeadLetters
from deskhand.infra.bus import BusRecord
from deskhand.shell import Runtime, repeat
from deskhand.shell.service import Loop

REDRIVE_SECONDS = 1


class DeadLetterRelay:
    """Stores dead letters from their topic, and publishes those that are marked for redrive."""

    def __init__(self, runtime: Runtime) -> None:
        self._bus = runtime.bus
        self._letters = DeadLetters(runtime.database)
        self._gauge = Gauge(
            "deskhand_dead_letters", "Dead letters listed.", registry=runtime.observer.registry
        )

    def loops(self) -> Sequence[Loop]:
        return [
            self._bus.receive_dead_letters(self._list),
            repeat(self._redrive, every=REDRIVE_SECONDS),
        ]

    async def _list(self, records: Sequence[BusRecord]) -> None:
        await self._letters.add([_dead_letter(record) for record in records])

    async def _redrive(self) -> None:
        self._gauge.set(listed := await self._letters.count())
        while listed and (letters := await self._letters.page(limit=100, only_redriving=True)):
            await self._bus.transport.publish(
                [
                    BusRecord(
                        letter.address,
                        letter.key,
                        letter.value,
                        {"traceparent": letter.traceparent},
                    )
                    for letter in letters
                ]
            )
            await self._letters.remove([letter.id for letter in letters], only_redriving=True)


def _dead_letter(record: BusRecord) -> DeadLetter:
    def header(name: str, default: str = "") -> str:
        return str(clean(record.headers.get(name, default)))

    address = header("address", record.address)
    return DeadLetter(
        id=derive_id(address, record.key, record.value),
        buried_at=datetime.now(UTC),
        address=address,
        key=str(clean(record.key)),
        value=record.value,
        traceparent=header("traceparent"),
        error=header("error", "It was written straight to the dead letters."),
    )
