"""Looks up the status of a customer's account. Start it in this folder:

deskhand up --demo --agent account_status:AccountAgent
"""

from collections.abc import Sequence
from typing import Literal, override

from pydantic import Field

from deskhand.shell import Agent, Job, LookupAnswer, LookupTask


class Account(LookupAnswer):
    status: Literal["active", "locked", "closed"] = Field(title="Account status")
    plan: str


class FindAccount(LookupTask):
    skill = "account_status"
    answers = (Account,)

    customer_id: str


ACCOUNTS = {  # stands for your own database
    "ann": Account(status="locked", plan="Pro"),
    "bo": Account(status="active", plan="Free"),
}


class AccountAgent(Agent[FindAccount]):
    name = "accounts"
    tasks = (FindAccount,)
    version = "1"

    @override
    async def execute(self, jobs: Sequence[Job[FindAccount]]) -> list[Account | None]:
        return [ACCOUNTS.get(job.task.customer_id) for job in jobs]
