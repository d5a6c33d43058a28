"""Runs one drill, from an empty stack to a report."""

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
from drills.customers import Customer, RefundCustomer, demo_questions
from drills.database import read_tickets, record_commits
from drills.faults import FAULTS, REPLICAS, FaultInjector
from drills.report import Report
from drills.schedule import Wave, schedule
from drills.shop import Shop
from drills.waiting import DrillError

CUSTOMERS_PER_REFUND = 10
"""Of each so many customers, two want a refund for the same order."""

_NO_DEDUP_COMMAND = [
    sys.executable,
    "-m",
    "drills.no_dedup",
    "serve",
    "orchestrator",
    "--port",
    "{port}",
]


def drill(
    *, tickets: int, seed: int, faults: Sequence[str], dedup: bool, folder: Path | None
) -> Report:
    """Run a drill, and print each fault as it ends.

    Raises ServiceFailed if the stack does not start.
    """
    shop = Shop()
    environment = {
        **shop.environment,
        "DESKHAND_API_KEY": secrets.token_hex(),
        "DESKHAND_AUTONOMY": "threshold",  # its reviewers decide at random, and would earn nothing
        "OTEL_TRACES_EXPORTER": "none",
        "DESKHAND_DEMO": "true",
        "PYTHONPATH": str(REPOSITORY),
    }
    commands = {} if dedup else {"orchestrator": _NO_DEDUP_COMMAND}
    with Stack(
        environment=environment, commands=commands, replicas=REPLICAS, folder=folder
    ) as stack:
        stack.start()
        record_commits(stack.database_url)
        return asyncio.run(_run(stack, shop, tickets, seed, faults))


async def _run(stack: Stack, shop: Shop, tickets: int, seed: int, faults: Sequence[str]) -> Report:
    random, questions = Random(seed), demo_questions()
    errors = []
    key = stack.environment("gateway")["DESKHAND_API_KEY"]
    async with shop.open(), connect(stack.url("gateway"), key) as api:
        customers = [
            RefundCustomer(f"{seed}-{number}", api, f"order-{number // CUSTOMERS_PER_REFUND}")
            if number % CUSTOMERS_PER_REFUND < 2
            else Customer(f"{seed}-{number}", api, questions)
            for number in range(tickets)
        ]
        waves = schedule(faults, customers, random)
        try:
            async with asyncio.TaskGroup() as visits:

                def admit(customer: Customer) -> None:
                    visits.create_task(customer.visit())

                def request_refund() -> None:
                    name = f"refund-{len(customers)}"
                    customers.append(RefundCustomer(name, api, name))
                    admit(customers[-1])

                injector = FaultInjector(stack, random, shop, request_refund)
                await _inject_faults(waves, stack, injector, admit)
            await injector.verify()
            stack.check_running()
        except* (DrillError, ServiceFailed) as failures:
            errors += [str(failure) for failure in failures.exceptions]
    observed = [customer.observed for customer in customers if customer.observed]
    stored = read_tickets(stack.database_url)
    return Report(
        observed=observed,
        stored=stored,
        retries=api.retries,
        refunds=shop.refunds.total(),
        findings=[*check(observed, stored), *check_refunds(observed, shop.refunds)],
        errors=errors + [c.error for c in customers if c.error],
    )


async def _inject_faults(
    waves: Sequence[Wave], stack: Stack, injector: FaultInjector, admit: Callable[[Customer], None]
) -> None:
    for wave in waves:
        await wave.start(admit)
        stack.check_running()
        load = sum(not customer.served for customer in (*wave.early, *wave.late))
        if not load:
            raise DrillError(f"No ticket was under way for {wave.fault}. Use more tickets.")
        effect = await FAULTS[wave.fault](injector)
        print(f"{wave.fault:20} {load:5,} tickets under way: {effect}", flush=True)
