"""Checks drafts: by rules, and then by a language model if there is one."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import override

from deskhand.contracts.payloads import CheckDraft, DraftAccepted, DraftRejected, Payload
from deskhand.llm import Llm, NoAnswer, OverBudget
from deskhand.shell import Agent, Job, Later, Runtime
from deskhand.shell.jobs import Outcome
from deskhand_compliance.model_check import model_faults
from deskhand_compliance.rules import reasons_against


class ComplianceAgent(Agent[CheckDraft]):
    """Accepts or rejects each draft."""

    name = "compliance"
    tasks = (CheckDraft,)

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._llm = Llm.for_agent(self.name, runtime.settings.llm, runtime.database)

    @override
    async def execute(self, jobs: Sequence[Job[CheckDraft]]) -> list[Outcome]:
        """Check the drafts.

        A model never sees a draft that broke a rule, and so cannot overrule one.
        """
        rules = self.runtime.settings.compliance
        found = await asyncio.to_thread(lambda: [reasons_against(job.task, rules) for job in jobs])
        return [
            Later(partial(_check_with_model, self._llm, job))
            if self._llm and not reasons
            else _verdict(reasons)
            for job, reasons in zip(jobs, found, strict=True)
        ]


async def _check_with_model(llm: Llm, job: Job[CheckDraft]) -> Payload:
    try:
        return _verdict(await model_faults(llm, job.task, job.meter))
    except NoAnswer:
        return DraftAccepted()
    except OverBudget as spent:
        return spent.failure


def _verdict(reasons: tuple[str, ...]) -> Payload:
    return DraftRejected(reasons=reasons) if reasons else DraftAccepted()
