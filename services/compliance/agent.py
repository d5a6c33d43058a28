"""Checks drafts."""

import asyncio
from collections.abc import Sequence

from deskhand.contracts.payloads import CheckDraft, DraftAccepted, DraftRejected
from deskhand.services.compliance.rules import reasons_against
from deskhand.shell import Agent, Job
from deskhand.shell.jobs import Outcome


class ComplianceAgent(Agent[CheckDraft]):
    name = "compliance"
    tasks = (CheckDraft,)

    async def execute(self, jobs: Sequence[Job[CheckDraft]]) -> list[Outcome]:
        rules = self.runtime.settings.compliance
        found = await asyncio.to_thread(lambda: [reasons_against(job.task, rules) for job in jobs])
        return [DraftRejected(reasons=reasons) if reasons else DraftAccepted() for reasons in found]
