"""One drill, from an empty stack to a report."""

import asyncio
import secrets
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random

from deploy.native import ServiceFailed, Stack
from deploy.native.compose import REPOSITORY
from drills.api import connect
from drills.checker import check, check_refunds
from drills.customers import Claimant, Customer, demo_questions
from drills.database import read_tickets, record_commits
from drills.faults import FAULTS, REPLICAS, Saboteur
from drills.report import Report
from drills.schedule import Wave, schedule
from drills.shop import Shop
from drills.waiting import Misfire

CLAIMANTS = 10
"""Of each so many customers, two want a refund for the same order."""

_FORGETFUL = [sys.executable, "-m", "drills.forgetful", "serve", "orchestrator", "--port", "{port}"]


def drill(
    *, tickets: int, seed: int, faults: Sequence[str], dedup: bool, folder: Path | None
) -> Report:
    """Prints each fault as it ends. Raises ServiceFailed if the stack does not start."""
    shop = Shop()
    environment = {
        **shop.environment,
        "DESKHAND_API_KEY": secrets.token_hex(),
        "DESKHAND_AUTONOMY": "threshold",  # its reviewers decide at random, and would earn nothing
        "OTEL_TRACES_EXPORTER": "none",
        "DESKHAND_DEMO": "true",
        "PYTHONPATH": str(REPOSITORY),
    }
    commands = {} if dedup else {"orchestrator": _FORGETFUL}
    with Stack(
        environment=environment, commands=commands, replicas=REPLICAS, folder=folder
    ) as stack:
        stack.start()
        record_commits(stack.database_url)
        return asyncio.run(_exercise(stack, shop, tickets, seed, faults))


async def _exercise(
    stack: Stack, shop: Shop, tickets: int, seed: int, faults: Sequence[str]
) -> Report:
    random, questions = Random(seed), demo_questions()
    complaints = []
    key = stack.environment("gateway")["DESKHAND_API_KEY"]
    async with shop.open(), connect(stack.url("gateway"), key) as api:
        customers = [
            Claimant(f"{seed}-{number}", api, f"order-{number // CLAIMANTS}")
            if number % CLAIMANTS < 2
            else Customer(f"{seed}-{number}", api, questions)
            for number in range(tickets)
        ]
        waves = schedule(faults, customers, random)
        try:
            async with asyncio.TaskGroup() as visits:

                def admit(customer: Customer) -> None:
                    visits.create_task(customer.visit())

                def lure() -> None:
                    name = f"lure-{len(customers)}"
                    customers.append(Claimant(name, api, name))
                    admit(customers[-1])

                saboteur = Saboteur(stack, random, shop, lure)
                await _weather(waves, stack, saboteur, admit)
            await saboteur.confirm()
            stack.check_running()
        except* (Misfire, ServiceFailed) as failures:
            complaints += [str(failure) for failure in failures.exceptions]
    told = [customer.told for customer in customers if customer.told]
    stored = read_tickets(stack.database_url)
    return Report(
        told=told,
        stored=stored,
        retries=api.retries,
        refunds=shop.refunds.total(),
        findings=[*check(told, stored), *check_refunds(told, shop.refunds)],
        complaints=complaints + [c.complaint for c in customers if c.complaint],
    )


async def _weather(
    waves: Sequence[Wave], stack: Stack, saboteur: Saboteur, admit: Callable[[Customer], None]
) -> None:
    for wave in waves:
        await wave.build_up(admit)
        stack.check_running()
        load = sum(not customer.served for customer in (*wave.early, *wave.late))
        if not load:
            raise Misfire(f"No ticket was under way for {wave.fault}. Use more tickets.")
        effect = await FAULTS[wave.fault](saboteur)
        print(f"{wave.fault:20} {load:5,} tickets under way: {effect}", flush=True)
