"""The stored switches and rollouts."""

from typing import Literal

from sqlalchemy import select

from deskhand.contracts.controls import Rollout, Switches
from deskhand.infra.settings import Autonomy, Policy
from deskhand.infra.store.database import Database
from deskhand.infra.store.tables.controls import rollouts, switches

SwitchKind = Literal["autonomy_off", "steps", "intents"]


async def load_switches(database: Database) -> Switches:
    async with database.read() as connection:
        rows = (await connection.execute(select(switches))).all()
    return Switches(
        autonomy_off=any(row.kind == "autonomy_off" for row in rows),
        steps=frozenset(row.name for row in rows if row.kind == "steps"),
        intents=frozenset(row.name for row in rows if row.kind == "intents"),
    )


async def load_rollouts(database: Database) -> list[Rollout]:
    async with database.read() as connection:
        texts = await connection.scalars(select(rollouts.c.rollout).order_by(rollouts.c.agent))
    return [Rollout.model_validate_json(text) for text in texts]


def apply_switches[P: Policy](policy: P, switches: Switches) -> P:
    """Return the configured policy, with the switches on top."""
    return policy.model_copy(
        update={
            "autonomy": Autonomy.OFF if switches.autonomy_off else policy.autonomy,
            "ask_on_steps": policy.ask_on_steps | switches.steps,
            "ask_on_intents": policy.ask_on_intents | switches.intents,
        }
    )
