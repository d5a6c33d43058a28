"""One drill, from an empty stack to a report."""

import asyncio
import secrets
import sys
from collections.abc import Sequence
from pathlib import Path
from random import Random

from deploy.native import ServiceFailed, Stack
from deploy.native.compose import REPOSITORY
from drills.api import connect
from drills.checker import check
from drills.customers import Customer, demo_questions
from drills.database import read_tickets, record_commits
from drills.faults import FAULTS, REPLICAS, Saboteur
from drills.report import Report
from drills.schedule import Wave, schedule
from drills.waiting import Misfire

_FORGETFUL = [sys.executable, "-m", "drills.forgetful", "serve", "orchestrator", "--port", "{port}"]


def drill(
    *, tickets: int, seed: int, faults: Sequence[str], dedup: bool, folder: Path | None
) -> Report:
    """Prints each fault as it ends. Raises ServiceFailed if the stack does not start."""
    environment = {
        "DESKHAND_API_KEY": secrets.token_hex(),
        "OTEL_TRACES_EXPORTER": "none",
        "PYTHONPATH": str(REPOSITORY),
    }
    commands = {} if dedup else {"orchestrator": _FORGETFUL}
    with Stack(
        environment=environment, commands=commands, replicas=REPLICAS, folder=folder
    ) as stack:
        stack.start()
        record_commits(stack.database_url)
        return asyncio.run(_exercise(stack, tickets, seed, faults))


async def _exercise(stack: Stack, tickets: int, seed: int, faults: Sequence[str]) -> Report:
    random, questions = Random(seed), demo_questions()
    complaints = []
    key = stack.environment("gateway")["DESKHAND_API_KEY"]
    async with connect(stack.url("gateway"), key) as api:
        customers = [Customer(f"{seed}-{number}", api, questions) for number in range(tickets)]
        waves, saboteur = schedule(faults, customers, random), Saboteur(stack, random)
        try:
            await _weather(waves, stack, saboteur)
        except* (Misfire, ServiceFailed) as failures:
            complaints += [str(failure) for failure in failures.exceptions]
    told = [customer.told for customer in customers if customer.told]
    stored = read_tickets(stack.database_url)
    return Report(
        told=told,
        stored=stored,
        retries=api.retries,
        findings=check(told, stored),
        complaints=complaints + [c.complaint for c in customers if c.complaint],
    )


async def _weather(waves: Sequence[Wave], stack: Stack, saboteur: Saboteur) -> None:
    """Return when every fault has struck and every customer has left."""
    async with asyncio.TaskGroup() as visits:
        for wave in waves:
            await wave.build_up(lambda customer: visits.create_task(customer.visit()))
            stack.check_running()
            load = sum(not customer.served for customer in (*wave.early, *wave.late))
            if not load:
                raise Misfire(f"No ticket was under way for {wave.fault}. Use more tickets.")
            effect = await FAULTS[wave.fault](saboteur)
            print(f"{wave.fault:20} {load:5,} tickets under way: {effect}", flush=True)
    await saboteur.confirm()
    stack.check_running()
